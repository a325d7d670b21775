/* Minima, maxima and integer sums over all ranks, of words in device memory. They are work in a
 * stream, like an exchange, and go over the same links. */
#pragma once

#include "parallel/links.h"

/* Collective, in the main stream. Call it in TIMER_COMPUTE. */
void allreduce(const struct reduction *reduction);

/* For an exchange that has a reduction go with it: do all of it in `stream` but for a last round
 * that kernels alone can do. Returns whether it has left one in *last. */
bool allreduce_all_but(const struct reduction *reduction, enum stream stream,
                       struct reduction_round *last);

/* Whether there is anybody to agree with, if only by loopback. */
bool allreduce_has_links(void);

/* How ranks that share a GPU wait for each other's messages. A kernel that polled would hold the
 * GPU for its whole time slice, so their streams wait for counters in the node's memory instead. */
#pragma once

#include "parallel/link.h"

/* Collective. Returns NULL, or on all ranks the cause of a failure. */
const char *doorbells_open(void);
void doorbells_close(void);
bool doorbells_are_open(void);

/* Both are work in the stream, and return at once. */
void doorbells_ring(const struct pair *pair, enum channel channel, enum stream stream);
void doorbells_await(const struct pair *pair, enum channel channel, enum stream stream);

/* Choosing the cells of a space, and sharing them out among ranks. */
#pragma once

#include "parallel/decomposition.h"
#include "physics/space.h"

/* Complete a space whose box, periodic axes and range are set. A periodic axis must be at least one
 * range long. In 2-D, z needs some positive length. */
void cells_choose(struct space *space, int dims, int64_t particles);

/* The grid of ranks that [parallel] decomposition asks for. Refuses one that would leave a rank
 * thinner than the range, which the message calls `range_name`. The axis `spared`, unless it is -1,
 * is cut only on request or where the others are too short. */
void cells_choose_ranks(const struct space *space, int dims, const struct input *input,
                        const char *range_name, int spared, int count, int64_t ranks[3]);

/* A rank's cells with their ghost layer. */
struct box cells_held(const struct space *space, struct box owned);

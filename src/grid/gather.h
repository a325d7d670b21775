/* Gives every rank the whole of a small grid, of which each has computed one box. */
#pragma once

#include "grid/halo.h"

/* A list of exchanges. One of all zeros does nothing. */
struct gather {
    struct halo **stages;
    int count;
};

/* `whole` is a grid of one rank. Boxes of `parts` may be empty. */
struct gather gather_create(const struct grid *whole, const struct decomposition *parts, int rank);
void gather_destroy(struct gather *gather);

/* As halo_refresh(). Collective. */
void gather_run(const struct gather *gather, void *const arrays[], int count, int value_bytes,
                struct gate gate);

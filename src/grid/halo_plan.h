/* Which cells go where in a halo exchange. Nothing here communicates.
 *
 * Every ghost cell comes straight from the rank that owns it, in one round of messages: corners,
 * mirror images, periodic images, and cells from beyond a neighbour thinner than the halo. */
#pragma once

#include "grid/grid.h"

/* A box of cells: the offset of the first, and the steps along each axis, which may be negative. */
struct halo_piece {
    int neighbour; /* that it goes to or comes from */
    int64_t first, size[3], stride[3];
};

/* Sorted by neighbour. What one rank sends to another is in the order in which that one receives
 * it. */
struct halo_pieces {
    struct halo_piece *items; /* the caller's to free */
    int count;
};

struct halo_pieces halo_plan_sends(const struct grid *grid);
struct halo_pieces halo_plan_receives(const struct grid *grid);

/* With an exchange in so many steps. */
struct halo_traffic halo_plan_traffic(const struct grid *grid, int steps);

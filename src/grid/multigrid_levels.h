/* The grids of a multigrid cycle, as one rank has them. Nothing here communicates or uses the
 * device. */
#pragma once

#include "grid/grid.h"

struct level_plan {
    struct decomposition parts; /* who computes which cells from the finer level */
    struct decomposition whole; /* of one rank */
    struct grid grid;           /* on one of those two */
    bool gathers;               /* it is the first that lies whole on every rank */
    bool is_small;              /* one kernel does it and all below it */
    int axis;                   /* that the next level halves */
    bool smooths;
};

struct level_plans {
    struct level_plan *levels; /* the finest first; the last has one cell */
    int count;
};

struct level_plans level_plans_create(const struct grid *finest, const double spacing[3]);
void level_plans_destroy(struct level_plans *plans);

/* The grids of a multigrid cycle, as one rank has them. Nothing here communicates or uses the
 * device. */
#pragma once

#include "grid/grid.h"

struct level_plan {
    struct decomposition parts; /* who computes which cells from the finer level */
    struct decomposition whole; /* of one rank */
    struct grid grid;           /* on one of those two */
    bool gathers;               /* it is the first that lies whole on every rank */
    bool is_divided;            /* its grid, among the ranks */
    bool is_small;              /* one kernel does it and all below it */
    double spacing[3];
    int axis; /* that the next level halves */
    bool smooths;
};

struct level_plans {
    struct level_plan *levels; /* the finest first; the last has one cell */
    int count;
};

/* At first each level halves the shortest side of its cells. */
struct level_plans level_plans_create(const struct grid *finest, const double spacing[3]);
void level_plans_destroy(struct level_plans *plans);

/* Have one level halve this axis, and plan those below it anew. */
void level_plans_halve(const struct level_plans *plans, int index, int axis);

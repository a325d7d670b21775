/* Kernels of the multigrid cycle in grid/multigrid.h. They work in the main stream, on owned cells,
 * and read ghost cells, which must be fresh. */
#pragma once

#include "cell_launch.h"

/* Restriction reads this far. */
enum { MULTIGRID_DEPTH = 2 };

/* The equations leak[i] x[i] + sum over neighbours j of link[i, j] (x[i] - x[j]) = b[i].
 * All arrays have the grid's layout, and 0 beyond a face that is not periodic.
 *
 * A preconditioner's matrix need not be exact, so floats hold it. In this form their rounding
 * cannot make it indefinite. */
struct multigrid_level {
    struct grid_layout grid;
    bool periodic[3];
    float *link[3]; /* to the next cell along each axis */
    float *leak;    /* a cell with neither links nor a leak has x = 0 */
    float *wall[3]; /* the part of the leak that crosses the cell's faces along each axis */
    double *b, *x;

    /* Cell i of the next level is cell 2 i of this one, along `axis`. */
    int axis;
    bool smooths;

    /* The finer level's cell between cells i and i + 1 of this one takes these shares of them. */
    float *share[2];
};

/* Two steps make the next level's equations for a box of its cells: its shares, and the rest. */
C_LINKAGE void multigrid_find_shares(const struct multigrid_level *fine,
                                     const struct multigrid_level *coarse, struct box box);
C_LINKAGE void multigrid_coarsen(const struct multigrid_level *fine,
                                 const struct multigrid_level *coarse, struct box box);

/* Add, for each cell, the root of how many times weaker it is tied along one axis than along its
 * strongest. */
C_LINKAGE void multigrid_add_weakness(const struct multigrid_level *level, int axis,
                                      struct tally *sum);

/* Gauss-Seidel: for the red cells from x = 0, and for one colour from the present x. */
C_LINKAGE void multigrid_relax_first(const struct multigrid_level *level, struct gate gate);
C_LINKAGE void multigrid_relax(const struct multigrid_level *level, enum colour colour,
                               struct gate gate);

/* The coarse b in a box: from the fine b, or if that level smooths, from the residual that its
 * first red and black sweeps have left. */
C_LINKAGE void multigrid_restrict(const struct multigrid_level *fine,
                                  const struct multigrid_level *coarse, struct box box,
                                  struct gate gate);

/* Interpolate the coarse x into the fine x, or add it if that level smooths. */
C_LINKAGE void multigrid_prolong(const struct multigrid_level *fine,
                                 const struct multigrid_level *coarse, struct gate gate);

/* The whole cycle in one launch, for levels that are small, all smooth, and lie whole on this rank.
 * `levels` is in device memory. The ghost cells of x are fresh afterwards. */
C_LINKAGE void multigrid_small_cycle(const struct multigrid_level *levels, int count,
                                     struct gate gate);

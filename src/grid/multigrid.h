/* A multigrid V-cycle for diffusion with any coefficients: a preconditioner for conjugate
 * gradients.
 *
 * Each level halves one axis of the global grid, so no result depends on the decomposition. */
#pragma once

#include "grid/halo.h"
#include "multigrid_kernels.h"

/* The grid is borrowed. It has doubles, no mirrors, and ghost layers MULTIGRID_DEPTH deep. */
struct multigrid *multigrid_create(const struct grid *grid, const double spacing[3]);
void multigrid_destroy(struct multigrid *multigrid);

/* What it would take on a rank, and what that rank would receive in one cycle. */
struct multigrid_cost {
    int64_t device_bytes;
    double cells, smoothed_cells; /* of all levels of the global grid */
    struct halo_traffic traffic;
};

struct multigrid_cost multigrid_cost(const struct grid *grid, const double spacing[3]);

/* The caller fills in its links, leaks and walls, and for each cycle its b. Between cycles it may
 * use the owned cells of x as it likes. */
const struct multigrid_level *multigrid_finest(const struct multigrid *multigrid);

/* These are collective work in the main stream. Call them in TIMER_COMPUTE. */

/* Make the coarser levels, whose shapes suit the finest one's equations. Call it once, first. */
void multigrid_build(struct multigrid *multigrid);

/* Give them new equations, after those of the finest have changed. */
void multigrid_update(const struct multigrid *multigrid);

/* From b to x, by an operator that is linear, symmetric and positive. */
void multigrid_cycle(const struct multigrid *multigrid, struct gate gate);

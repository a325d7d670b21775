/* Conjugate gradients with a multigrid preconditioner. Its dot products are integer sums and its
 * levels belong to the global grid, so any number of ranks gets the same bits and iterations. */
#pragma once

#include "grid/halo.h"
#include "solve_kernels.h"

enum { SOLVER_MAX_ITERATIONS = 5000 };

struct solver_settings {
    double theta, tolerance;
    int64_t max_iterations;
    double stiffness; /* about the largest diagonal of the matrix */
};

/* Residuals are 2-norms over that of the right side. All zeros stand for no solve. */
struct solve_outcome {
    int64_t iterations;
    double residual;      /* as the iterations updated it */
    double true_residual; /* less what rounding can explain */
    double right_side;    /* its 2-norm */
    double hottest;       /* the largest size of a temperature */
    double tolerance;
};

/* Rounding makes the two residuals drift apart. */
static inline double solve_true_limit(const struct solve_outcome *outcome)
{
    return 2 * outcome->tolerance;
}

static inline bool solve_is_sound(const struct solve_outcome *outcome)
{
    return outcome->residual <= outcome->tolerance &&
           outcome->true_residual <= solve_true_limit(outcome);
}

/* The grid and its halo are borrowed. */
struct solver *solver_create(const struct grid *grid, const struct halo *halo,
                             const double spacing[3], struct solver_settings settings);
void solver_destroy(struct solver *solver);

/* Each of the latest solve's iterations leaves its residual here, in device memory. */
struct buffer *solver_residuals(struct solver *solver);

/* The rest is collective. Call it in TIMER_COMPUTE. */

/* Make the preconditioner once, and update it whenever a conductance has changed. */
void solver_build(struct solver *solver, const struct volume_model *model);
void solver_update(struct solver *solver, const struct volume_model *model);

/* Step from `u`, whose ghost cells are fresh, to `next`, with its ghost cells. */
struct solve_outcome solver_run(struct solver *solver, const struct volume_model *before,
                                const struct volume_model *after, const double *u, double *next);

/* The same with one iteration, which leaves the residuals alone. */
void solver_warm_up(struct solver *solver, const struct volume_model *model, const double *u,
                    double *next);

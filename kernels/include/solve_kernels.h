/* Kernels of conjugate gradients for one implicit step, or for a steady state. All pointers are to
 * device memory, and all work is in the main stream.
 *
 * The unknown is the change of temperature. With the heating F(u) at both ends of the step,
 *
 *     inertia * change = theta * F_after(u + change) + (1 - theta) * F_before(u). */
#pragma once

#include "multigrid_kernels.h"
#include "volume_kernels.h"

/* What the method decides as it goes. The matrix and the residual are scaled by powers of two to a
 * size of about 1, so that no choice of units overflows a float or a product. */
struct solve_control {
    uint64_t halt;
    struct tally sum; /* that is being taken */
    double largest;   /* of the right side */
    double unit;      /* the residual's factor */
    double first_rr, rr, true_rr, rz, alpha, beta;
    int64_t iterations;
    double hottest; /* the largest size of a temperature, before the step and after */
};

struct solve {
    struct volume_model before, after;
    double theta, tolerance;
    double scale; /* the matrix's factor */
    const double *u;
    double *next; /* the scaled change, until SOLVE_FINISH */
    double *r, *z, *p;
    double *q; /* may be z */
    struct solve_control *control;
    double *residuals; /* relative, after each iteration */
};

/* Give the preconditioner its equations. */
C_LINKAGE void solve_describe(const struct solve *solve, const struct multigrid_level *level);

/* The parts of a solve, in their order. Each leaves a sum in the control block, which
 * must be added up over the ranks, and then given to solve_decide(). */
enum solve_part {
    SOLVE_RIGHT_SIDE, /* r, from u and its ghosts */
    SOLVE_START,      /* scale r; r.r */
    SOLVE_RZ,         /* r.z */
    SOLVE_MULTIPLY,   /* q = A p, from p and its ghosts; p.q */
    SOLVE_MOVE,       /* along p; r.r. Its decision closes the next gate if that is small enough */
    SOLVE_FINISH,     /* next = u + change */
    SOLVE_VERIFY      /* from `next` and its ghosts: the true r.r, less what rounding can explain */
};

C_LINKAGE void solve_sum(const struct solve *solve, enum solve_part part, struct gate gate);
C_LINKAGE void solve_decide(const struct solve *solve, enum solve_part part, struct gate gate);

/* p = z + beta p */
C_LINKAGE void solve_turn(const struct solve *solve, struct gate gate);

/* Of the hottest temperature: how far rounding may take a solution from the one that the iterations
 * account for. Each of them rounds it anew. */
SHARED_INLINE double solve_rounding(int64_t iterations)
{
    return (16 + (double)iterations) * 0x1p-52;
}

/* Heating below this counts as none, as when a field has decayed to the end of a double's range. */
#define SOLVE_NEGLIGIBLE 0x1p-900

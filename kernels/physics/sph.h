/* The kernel function and the equation of state. Densities are an `excess`, density / rest density
 * - 1, and a `head` is a pressure over (rest density * sound speed^2). */
#pragma once

#include "precision.h"
#include "sph_kernels.h"

/* Wendland's C2 kernel is W = peak * shape. With closeness = 1 - r / 2h, which is 0 beyond 2h,
 * its gradient is -5 peak / h^2 * closeness^3 times the vector r. */
SHARED_INLINE double wendland_peak(const struct sph_physics *physics)
{
    const double h = physics->smoothing;
    return physics->dims == 2 ? 7 / (4 * M_PI * h * h) : 21 / (16 * M_PI * h * h * h);
}

SHARED_INLINE real wendland_closeness(real r, real per_support)
{
    return real_fraction(real_fma(-r, per_support, 1));
}

SHARED_INLINE real wendland_shape(real closeness)
{
    const real squared = closeness * closeness;
    return squared * squared * real_fma(-4, closeness, 5);
}

/* Tait's ((1 + excess)^7 - 1) / 7, multiplied out so that a small excess keeps its digits. */
SHARED_INLINE real tait_head(real excess)
{
    real sum = real_fma(excess, (real)(1.0 / 7), 1);
    sum = real_fma(sum, excess, 3);
    sum = real_fma(sum, excess, 5);
    sum = real_fma(sum, excess, 5);
    sum = real_fma(sum, excess, 3);
    return real_fma(sum, excess, 1) * excess;
}

/* The head at a place `apart` from a fluid particle, if the fluid between is at rest. `pull` is the
 * acceleration of a free particle over sound speed^2. */
KERNEL_INLINE real head_carried(real excess, const real pull[3], const real apart[3])
{
    return real_fma(1 + excess, real_dot(pull, apart), tait_head(excess));
}

/* Under a free surface a wall feels no suction, which would make the fluid stick to it. */
SHARED_INLINE double head_at_wall(const struct sph_physics *physics, double head)
{
    return fmax(head, physics->free_surface ? 0 : -0.14);
}

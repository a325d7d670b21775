/* The precision of pairs of particles: double, unless the file is compiled with MIXED_PRECISION. */
#pragma once

#include "each.h"
#include "particle_kernels.h"

#ifndef MIXED_PRECISION

/* From the positions. */
#define IN_PRECISION(name) name##_double
typedef double real;
#define real_fma(a, b, c) fma((real)(a), (real)(b), (real)(c))
#define real_max larger_double
#define real_fraction(x) larger_double(x, 0)
#define real_sqrt sqrt
#define real_reciprocal reciprocal_double
#define real_inverse_root inverse_root_double
#define REAL(function) function /* of <math.h> */

/* Where a particle is, and with `typed` of which type. */
typedef struct {
    double at[3];
    int32_t type;
} site;

KERNEL_INLINE site site_of(const struct particle_view *view, int32_t i, bool typed)
{
    const site particle = {{view->position[0][i], view->position[1][i], view->position[2][i]},
                           typed ? view->point[i].type : 0};
    return particle;
}

KERNEL_INLINE bool sites_have_texture(const struct particle_view *view)
{
    return IS_TEXTURE(view->z_texture);
}

/* Where they have, this is site_of() with some of its loads sent there. */
KERNEL_INLINE site site_by_texture(const struct particle_view *view, int32_t i, bool typed)
{
    site particle = site_of(view, i, typed);
    particle.at[2] = READ_BY_TEXTURE(view->z_texture, view->position[2], i);
    return particle;
}

#define SITE_UNIT(space) 1.0

KERNEL_INLINE real units_apart(const site *a, const site *b, int axis)
{
    return a->at[axis] - b->at[axis];
}

#else

/* In single precision, from the points: one 16-byte load per neighbour. */
#define IN_PRECISION(name) name##_mixed
typedef float real;
#define real_fma fmaf
#define real_max larger_float
#define real_fraction fraction_float
#define real_sqrt root_float
#define real_reciprocal reciprocal_float
#define real_inverse_root inverse_root_float
#define REAL(function) function##f

typedef struct point site;

KERNEL_INLINE site site_of(const struct particle_view *view, int32_t i, bool typed)
{
    (void)typed;
    return view->point[i];
}

KERNEL_INLINE bool sites_have_texture(const struct particle_view *view)
{
    return IS_TEXTURE(view->point_texture);
}

KERNEL_INLINE site site_by_texture(const struct particle_view *view, int32_t i, bool typed)
{
    (void)typed;
    return READ_BY_TEXTURE(view->point_texture, view->point, i);
}

#define SITE_UNIT(space) ((space)->tick)
#define units_apart point_ticks_apart

#endif

/* SITE_UNIT is a power of two, so a loop may work in it and scale its sums, with the same bits. */
KERNEL_INLINE real separation(const struct particle_view *view, const site *a, const site *b,
                              int axis)
{
    (void)view;
    return units_apart(a, b, axis) * (real)SITE_UNIT(&view->space);
}

KERNEL_INLINE real real_dot(const real a[3], const real b[3])
{
    return real_fma(a[2], b[2], real_fma(a[1], b[1], a[0] * b[0]));
}

struct length {
    real value, inverse;
};

/* Not finite for 0. */
KERNEL_INLINE struct length length_of(real squared)
{
#ifdef __CUDA_ARCH__
    const struct length length = {squared * real_inverse_root(squared), real_inverse_root(squared)};
#else
    const struct length length = {real_sqrt(squared), real_reciprocal(real_sqrt(squared))};
#endif
    return length;
}

/* `apart` points from b to a. Returns its squared length. */
KERNEL_INLINE real separate(const struct particle_view *view, const site *a, const site *b,
                            real apart[3])
{
    for (int axis = 0; axis < 3; axis++)
        apart[axis] = separation(view, a, b, axis);
    return real_dot(apart, apart);
}

/* Pairs in single precision, from the points: one 16-byte load per neighbour. */
#pragma once

#include "each.h"
#include "particle_kernels.h"

typedef float real;
#define real_fma fmaf
#define real_max larger_float
#define real_sqrt root_float
#define real_reciprocal reciprocal_float

typedef struct point site;

KERNEL_INLINE site site_of(const struct particle_view *view, int32_t i, bool typed)
{
    (void)typed;
    return view->point[i];
}

KERNEL_INLINE real separation(const struct particle_view *view, const site *a, const site *b,
                              int axis)
{
    return point_ticks_apart(a, b, axis) * (float)view->space.tick;
}

#include "pairs.h"

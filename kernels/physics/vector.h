/* Vectors of a particle, which lie in three columns. */
#pragma once

#include "portable.h"

#include <math.h>

SHARED_INLINE double vector_dot(const double a[3], const double b[3])
{
    return fma(a[2], b[2], fma(a[1], b[1], a[0] * b[0]));
}

SHARED_INLINE double length_squared(const double v[3])
{
    return vector_dot(v, v);
}

SHARED_INLINE void vector_load(double v[3], double *const columns[3], int32_t i)
{
    for (int axis = 0; axis < 3; axis++)
        v[axis] = columns[axis][i];
}

SHARED_INLINE void vector_store(double *const columns[3], int32_t i, const double v[3])
{
    for (int axis = 0; axis < 3; axis++)
        columns[axis][i] = v[axis];
}

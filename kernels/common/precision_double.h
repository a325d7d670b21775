/* Pairs in double precision, from the positions. Include this or precision_mixed.h. */
#pragma once

#include "each.h"
#include "particle_kernels.h"

typedef double real;
#define real_fma(a, b, c) fma((real)(a), (real)(b), (real)(c))
#define real_max larger_double
#define real_sqrt sqrt
#define real_reciprocal reciprocal_double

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

KERNEL_INLINE real separation(const struct particle_view *view, const site *a, const site *b,
                              int axis)
{
    (void)view;
    return a->at[axis] - b->at[axis];
}

#include "pairs.h"

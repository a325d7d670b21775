/* How a core tests a run of particles. */
#pragma once

#include "common/neighbour_search.h"

/* A bit for each neighbour among 1 to RUN_LENGTH particles. The loop is vectorised. */
KERNEL_INLINE uint32_t near_in_run(const struct seeker *seeker, int32_t first, int count)
{
    const struct point *candidates = seeker->points + first;
    uint32_t near = 0;
    for (int k = 0; k < count; k++)
        near |= near_bit(seeker, candidates[k]) << k;
    if ((uint32_t)(seeker->i - first) < RUN_LENGTH)
        near &= ~(1U << (seeker->i - first));
    return near;
}

KERNEL_INLINE int near_count(uint32_t near)
{
    return __builtin_popcount(near);
}

/* Clear the bit of the first neighbour, and return its place in the run. There must be one. */
KERNEL_INLINE int near_take(uint32_t *near)
{
    const int place = __builtin_ctz(*near);
    *near &= *near - 1;
    return place;
}

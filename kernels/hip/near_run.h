/* How a GPU thread tests a run of particles. cpu/near_run.h has the contracts. */
#pragma once

#include "common/neighbour_search.h"

/* The first particle of a run has it. */
constexpr uint32_t TOP_BIT = 1U << (RUN_LENGTH - 1);

/* It tests whole quads, which may reach past the last particle, so that no thread waits for
 * another's remainder. */
KERNEL_INLINE uint32_t near_in_run(const struct seeker *seeker, int32_t first, int count)
{
    const point *candidates = seeker->points + first;
    uint32_t near = 0;
    int done = 0;
#pragma unroll 1
    for (; done < count; done += QUAD)
#pragma unroll
        for (int k = 0; k < QUAD; k++)
            near = near << 1 | near_bit(seeker, candidates[done + k]);
    near = near >> (done - count) << (RUN_LENGTH - count);
    if ((uint32_t)(seeker->i - first) < RUN_LENGTH)
        near &= ~(TOP_BIT >> (seeker->i - first));
    return near;
}

KERNEL_INLINE int near_count(uint32_t near)
{
    return (int)__popc(near);
}

KERNEL_INLINE int near_take(uint32_t *near)
{
    const int place = (int)__clz((int)*near);
    *near ^= TOP_BIT >> place;
    return place;
}

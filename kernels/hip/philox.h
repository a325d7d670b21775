/* Philox from hipRAND. See physics/random.h. */
#pragma once

#include "physics/random.h"

#include <hiprand/hiprand_kernel.h>

DEVICE_INLINE random_words random_draw(uint32_t seed, random_purpose purpose, uint64_t id,
                                       uint64_t step)
{
    hiprandStatePhilox4_32_10_t state;
    hiprand_init((uint64_t)purpose << 32 | seed, id, 4 * step, &state);
    const uint4 drawn = hiprand4(&state);
    return {{drawn.x, drawn.y, drawn.z, drawn.w}};
}

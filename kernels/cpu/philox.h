/* Philox from Random123. See physics/random.h. */
#pragma once

#include "physics/random.h"

#include <Random123/philox.h>

static inline struct random_words random_draw(uint32_t seed, enum random_purpose purpose,
                                              uint64_t id, uint64_t step)
{
    const philox4x32_ctr_t counter = {
        {(uint32_t)step, (uint32_t)(step >> 32), (uint32_t)id, (uint32_t)(id >> 32)}};
    const philox4x32_key_t key = {{seed, purpose}};
    const philox4x32_ctr_t drawn = philox4x32(counter, key);
    return (struct random_words){{drawn.v[0], drawn.v[1], drawn.v[2], drawn.v[3]}};
}

/* Counter-based random numbers. A draw depends on the seed, its purpose, the cell or particle and
 * the step alone, so there is no generator state to share between ranks or to save. */
#pragma once

#include "portable.h"

#include <math.h>

/* The values are part of the Philox key: changing one changes results. */
enum random_purpose {
    RANDOM_HEAT_NOISE = 0,
    RANDOM_MD_VELOCITY = 1,
    RANDOM_MD_LANGEVIN = 2,
    RANDOM_PIPELINE_EDGE = 3,
    RANDOM_SGEMM_ENTRY = 4
};

struct random_words {
    uint32_t word[4];
};

/* Each back end's philox.h has random_draw(seed, purpose, id, step): Philox4x32-10 with the
 * counter (step, id) and the key (seed, purpose). Both give the same words. */

/* Uniform in [0, 1), from the first two words. */
SHARED_INLINE double random_uniform(struct random_words words)
{
    return (double)(((uint64_t)words.word[0] << 32 | words.word[1]) >> 11) * 0x1p-53;
}

/* Three independent normal numbers, by the Box-Muller transform. */
SHARED_INLINE void random_normals(struct random_words words, double normal[3])
{
    const double turn = 6.283185307179586 * 0x1p-32;
    const double first = sqrt(-2 * log((words.word[0] + 0.5) * 0x1p-32));
    const double second = sqrt(-2 * log((words.word[2] + 0.5) * 0x1p-32));
    normal[0] = first * cos(turn * words.word[1]);
    normal[1] = first * sin(turn * words.word[1]);
    normal[2] = second * cos(turn * words.word[3]);
}

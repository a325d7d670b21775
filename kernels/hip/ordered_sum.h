/* A sum over the neighbours k = 0, 1, ... in the order of the tuned Lennard-Jones kernel of a GPU:
 * each quad in `real`, and the quads in double. */
#pragma once

#include "physics/precision.h"

struct ordered_sum {
    double of_earlier;
    real of_quad;
    int quad;
};

#define NO_TERMS                                                                                   \
    {                                                                                              \
        0, 0, 0                                                                                    \
    }

KERNEL_INLINE double ordered_total(const ordered_sum *sum)
{
    return sum->of_earlier + sum->of_quad;
}

/* Add a * b. */
KERNEL_INLINE void ordered_add(ordered_sum *sum, int k, real a, real b)
{
    if (k / QUAD != sum->quad)
        *sum = {ordered_total(sum), 0, k / QUAD};
    sum->of_quad = real_fma(a, b, sum->of_quad);
}

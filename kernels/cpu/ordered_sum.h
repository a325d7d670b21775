/* A sum over the neighbours k = 0, 1, ... in the order of the tuned Lennard-Jones kernel of a CPU:
 * a sum for each of four vector lanes. */
#pragma once

#include "physics/precision.h"

struct ordered_sum {
    double lane[QUAD];
};

#define NO_TERMS                                                                                   \
    {                                                                                              \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

KERNEL_INLINE double ordered_total(const struct ordered_sum *sum)
{
    return sum->lane[0] + sum->lane[1] + sum->lane[2] + sum->lane[3];
}

/* Add a * b. */
KERNEL_INLINE void ordered_add(struct ordered_sum *sum, int k, real a, real b)
{
    sum->lane[k % QUAD] = fma(a, b, sum->lane[k % QUAD]);
}

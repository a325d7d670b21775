/* The rounding of C = alpha A B + beta C. An entry's sum starts as zero, and takes its terms in
 * ascending k. */
#pragma once

#include "portable.h"

#include <math.h>

SHARED_INLINE float sgemm_add_term(float sum, float a, float b)
{
    return fmaf(a, b, sum);
}

SHARED_INLINE float sgemm_entry(float alpha, float sum, float beta, float c)
{
    return fmaf(alpha, sum, beta * c);
}

/* The rounding of C = alpha A B + beta C.
 *
 * An entry starts as beta c. Then, for k in ascending order, it takes one fused multiply-add of
 * (alpha a) and b. A product that goes on with beta = 1 where another ended gives the same bits as
 * a single one. */
#pragma once

#include "portable.h"

#include <math.h>

SHARED_INLINE float sgemm_add_term(float sum, float alpha_a, float b)
{
    return fmaf(alpha_a, b, sum);
}

/* Sums that do not depend on the order of their terms.
 *
 * Each term is scaled to a 63-bit integer and split into three 21-bit limbs. Integer addition is
 * associative, and 2^42 terms cannot overflow a limb. */
#pragma once

#include "portable.h"

#include <math.h>

enum { EXACT_SUM_LIMBS = 3, EXACT_SUM_LIMB_BITS = 21 };
#define EXACT_SUM_MAX_TERMS (INT64_C(1) << 42)

struct exact_sum {
    int64_t limb[EXACT_SUM_LIMBS];
};

/* The power of two that suits terms of at most `bound` in size, with a factor of four to spare. */
SHARED_INLINE double exact_sum_scale(double bound)
{
    int exponent;
    (void)frexp(fmin(fmax(bound, 0x1p-900), 0x1p1023), &exponent);
    return ldexp(1.0, 60 - exponent);
}

/* False for a term far beyond the bound, or one that is not finite. */
SHARED_INLINE bool exact_sum_takes(double term, double scale)
{
    return fabs(term * scale) < 0x1p62;
}

/* A term that the sum does not take is left out. reduce_summaries() then fails the run. */
SHARED_INLINE int64_t exact_sum_integer(double term, double scale)
{
    return (int64_t)(exact_sum_takes(term, scale) ? term * scale : 0);
}

/* The last limb has the sign. */
SHARED_INLINE int64_t exact_sum_limb(int64_t integer, int limb)
{
    const int64_t shifted = integer >> limb * EXACT_SUM_LIMB_BITS;
    return limb + 1 < EXACT_SUM_LIMBS ? shifted & ((INT64_C(1) << EXACT_SUM_LIMB_BITS) - 1)
                                      : shifted;
}

SHARED_INLINE void exact_sum_add(struct exact_sum *sum, double term, double scale)
{
    const int64_t integer = exact_sum_integer(term, scale);
    for (int limb = 0; limb < EXACT_SUM_LIMBS; limb++)
        sum->limb[limb] += exact_sum_limb(integer, limb);
}

SHARED_INLINE void exact_sum_merge(struct exact_sum *sum, const struct exact_sum *other)
{
    for (int limb = 0; limb < EXACT_SUM_LIMBS; limb++)
        sum->limb[limb] += other->limb[limb];
}

SHARED_INLINE double exact_sum_total(const struct exact_sum *sum, double scale)
{
    double total = 0.0;
    for (int limb = EXACT_SUM_LIMBS - 1; limb >= 0; limb--)
        total = ldexp(total, EXACT_SUM_LIMB_BITS) + (double)sum->limb[limb];
    return total / scale;
}

/* Finite even where the total would not be. */
static inline double exact_sum_mean(const struct exact_sum *sum, double scale, int64_t terms)
{
    return exact_sum_total(sum, 1) / (double)terms / scale;
}

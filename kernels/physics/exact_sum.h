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
static inline double exact_sum_scale(double bound)
{
    int exponent;
    (void)frexp(fmin(fmax(bound, 0x1p-900), 0x1p1023), &exponent);
    return ldexp(1.0, 60 - exponent);
}

/* A term far beyond the bound, or one that is not finite, is left out: callers check the range. */
SHARED_INLINE void exact_sum_add(struct exact_sum *sum, double term, double scale)
{
    const double scaled = term * scale;
    const int64_t whole = fabs(scaled) < 0x1p62 ? (int64_t)scaled : 0;
    const int64_t mask = (INT64_C(1) << EXACT_SUM_LIMB_BITS) - 1;
    sum->limb[0] += whole & mask;
    sum->limb[1] += (whole >> EXACT_SUM_LIMB_BITS) & mask;
    sum->limb[2] += whole >> (2 * EXACT_SUM_LIMB_BITS);
}

SHARED_INLINE void exact_sum_merge(struct exact_sum *sum, const struct exact_sum *other)
{
    for (int limb = 0; limb < EXACT_SUM_LIMBS; limb++)
        sum->limb[limb] += other->limb[limb];
}

static inline double exact_sum_total(const struct exact_sum *sum, double scale)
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

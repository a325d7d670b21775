/* A sum that does not depend on the order of its terms, for when their size is known only roughly,
 * as in a solver's dot products. It is fixed-point: from 2^-70 to 2^59 times an estimate.
 *
 * Adding a huge constant rounds a term to one limb, whose integer is then in the low bits of the
 * result. Unlike exact_sum.h's conversion, that suits vector units. */
#pragma once

#include "exact_sum.h"
#include "hash.h"

enum { TALLY_LIMBS = 5, TALLY_LIMB_BITS = 26 };
#define TALLY_MAX_TERMS (INT64_C(1) << 37)

struct tally {
    uint64_t largest; /* the bits of the largest size of a term, which order as the sizes do */
    uint64_t limb[TALLY_LIMBS]; /* signed, in two's complement */
    double scale;
};

/* The power of two that takes a size to just under 1. */
SHARED_INLINE double scale_to_one(double size)
{
    return exact_sum_scale(size) * 0x1p-60;
}

SHARED_INLINE struct tally tally_empty(double estimate)
{
    const struct tally empty = {0, {0}, scale_to_one(estimate) * 0x1p70};
    return empty;
}

/* Take one limb off a scaled term. Call it for each, from the highest down. */
SHARED_INLINE uint64_t tally_take_limb(double *rest, int limb)
{
    const double huge = limb == 4   ? 0x1.8p156
                        : limb == 3 ? 0x1.8p130
                        : limb == 2 ? 0x1.8p104
                        : limb == 1 ? 0x1.8p78
                                    : 0x1.8p52;
    const double rounded = *rest + huge;
    *rest -= rounded - huge;
    return hash_double_bits(rounded) - hash_double_bits(huge);
}

SHARED_INLINE double tally_largest(const struct tally *tally)
{
    double size;
    memcpy(&size, &tally->largest, sizeof size);
    return size;
}

/* Make room for TALLY_MAX_TERMS more terms, and leave the sum as it is. */
SHARED_INLINE void tally_carry(struct tally *tally)
{
    for (int limb = 0; limb + 1 < TALLY_LIMBS; limb++) {
        const uint64_t carry = (uint64_t)((int64_t)tally->limb[limb] >> TALLY_LIMB_BITS);
        tally->limb[limb] -= carry << TALLY_LIMB_BITS;
        tally->limb[limb + 1] += carry;
    }
}

/* NaN if a term was beyond the range, or not finite. */
SHARED_INLINE double tally_total(struct tally tally)
{
    tally_carry(&tally);
    double total = 0;
    for (int limb = TALLY_LIMBS - 1; limb >= 0; limb--)
        total = total * (1 << TALLY_LIMB_BITS) + (double)(int64_t)tally.limb[limb];
    return tally_largest(&tally) * tally.scale < 0x1p129 ? total / tally.scale : NAN;
}

/* The hash under digests and checksums. It is part of the file format (docs/output.md). */
#pragma once

#include "portable.h"

#include <string.h>

/* The output function of SplitMix64 (Steele, Lea and Flood): every input bit moves every output
 * bit, and no two inputs give the same output. */
SHARED_INLINE uint64_t hash_mix(uint64_t word)
{
    word = (word ^ (word >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ (word >> 27)) * UINT64_C(0x94d049bb133111eb);
    return word ^ (word >> 31);
}

/* A digest is the sum of these modulo 2^64, so it does not depend on who adds which. */
SHARED_INLINE uint64_t hash_entry(uint64_t index, uint64_t bits)
{
    return hash_mix(hash_mix(index + UINT64_C(0x9e3779b97f4a7c15)) ^ bits);
}

SHARED_INLINE uint64_t hash_double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The bits of values[at], for an array of floats or doubles. */
SHARED_INLINE uint64_t hash_bits(const void *values, int value_bytes, int64_t at)
{
    if (value_bytes == sizeof(uint64_t))
        return hash_double_bits(((const double *)values)[at]);
    uint32_t narrow;
    const float value = ((const float *)values)[at];
    memcpy(&narrow, &value, sizeof narrow);
    return narrow;
}

/* Eight entries of a neighbour list in the 16 bytes of a quad.
 *
 * Neighbours come in rising order, in a few stretches of nearby indices. So a pack has two bases,
 * and then a byte for each entry: an offset from the first base, one from the second, or the
 * particle itself. That fills up a pack which would need a third base. */
#pragma once

#include "particle_kernels.h"

enum { PACK_SECOND = 128, PACK_SELF = 255 };

/* A pack in the making. */
struct packer {
    int32_t base[2];
    uint32_t codes[2];
    bool has_second;
};

SHARED_INLINE struct packer pack_begin(int32_t first)
{
    const struct packer packer = {{first, 0}, {0, 0}, false};
    return packer;
}

/* Offer `index` as entry k. If it does not fit, or is `self`, the entry is the particle itself, and
 * this returns false. */
SHARED_INLINE bool pack_offer(struct packer *packer, int k, int32_t index, int32_t self)
{
    if (!packer->has_second && index - packer->base[0] >= PACK_SECOND) {
        packer->has_second = true;
        packer->base[1] = index - PACK_SECOND;
    }
    const int32_t code = index - (packer->has_second ? packer->base[1] : packer->base[0]);
    const bool fits = index != self && code < PACK_SELF;
    packer->codes[k / QUAD] |= (uint32_t)(fits ? code : (int32_t)PACK_SELF) << 8 * (k % QUAD);
    return fits;
}

SHARED_INLINE struct quad pack_end(const struct packer *packer)
{
    const struct quad pack = {
        {packer->base[0], packer->base[1], (int32_t)packer->codes[0], (int32_t)packer->codes[1]}};
    return pack;
}

/* The first four entries, or the second. */
SHARED_INLINE struct quad pack_half(struct quad pack, bool second, int32_t self)
{
    const uint32_t codes = (uint32_t)(second ? pack.index[3] : pack.index[2]);
    struct quad quad;
    for (int k = 0; k < QUAD; k++) {
        const int32_t code = (int32_t)(codes >> 8 * k & 255);
        quad.index[k] =
            code == PACK_SELF ? self : code + (code < PACK_SECOND ? pack.index[0] : pack.index[1]);
    }
    return quad;
}

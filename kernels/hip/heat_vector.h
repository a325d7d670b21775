/* 16-byte accesses to the cells of a pass. */
#pragma once

#include "heat_pass.h"

/* The widest access that a thread can make. */
template <typename real>
struct alignas(16) vector {
    static constexpr int CELLS = 16 / sizeof(real);
    real cell[CELLS];
};

/* Bit c is set if `cells` spans x + c, for c < COUNT. */
template <int COUNT>
__device__ static inline unsigned column_mask(const local_box &cells, int x)
{
    unsigned mask = 0;
#pragma unroll
    for (int c = 0; c < COUNT; c++)
        mask |= (unsigned)box_spans(cells, 0, x + c) << c;
    return mask;
}

/* Which cells of the vector at x are this tile's to write. */
template <typename real>
__device__ static inline unsigned vector_mask(const heat_pass<real> &pass, const local_box &tile,
                                              int x)
{
    return column_mask<vector<real>::CELLS>(tile, x) &
           column_mask<vector<real>::CELLS>(pass.cells, x);
}

/* Store the cells that have a bit in `mask`. WHOLE promises that this is all of them or none. */
template <bool WHOLE, typename real>
__device__ static inline void vector_store(real *to, vector<real> values, unsigned mask)
{
    if (WHOLE ? mask != 0 : mask == (1U << vector<real>::CELLS) - 1) {
        *(vector<real> *)to = values;
    } else if (!WHOLE && mask != 0) {
#pragma unroll
        for (int c = 0; c < vector<real>::CELLS; c++)
            if (mask >> c & 1)
                to[c] = values.cell[c];
    }
}

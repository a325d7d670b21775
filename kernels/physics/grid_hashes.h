/* What one cell adds to the hashes of a field. */
#pragma once

#include "grid_kernels.h"
#include "hash.h"

/* For the value in `cell`, as if it stood in `original`. */
SHARED_INLINE uint64_t grid_hash(const struct grid_layout *grid, const void *field,
                                 const int64_t cell[3], const int64_t original[3])
{
    return hash_entry(
        (uint64_t)cell_number(grid->shape, original[0], original[1], original[2]),
        hash_bits(field, grid->real_bytes, grid_offset(grid, cell[0], cell[1], cell[2])));
}

SHARED_INLINE uint64_t grid_ghost_term(const struct grid_layout *grid, const void *field,
                                       const struct grid_copies *copies, const int64_t cell[3])
{
    int64_t original[3];
    uint64_t places = 1; /* that hold an owned cell's value */
    bool ghost = false;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t from_low = cell[axis] - grid->owned.lo[axis];
        const int64_t from_high = grid->owned.hi[axis] - 1 - cell[axis];
        const int end = from_high < from_low;
        const int64_t inside = min64(from_low, from_high);
        original[axis] = inside < 0 ? copies->original[axis][end][-1 - inside] : cell[axis];
        if (original[axis] < 0)
            return 0;
        ghost = ghost || inside < 0;
        if (inside >= 0 && inside < copies->depth)
            places *= 1 + (uint64_t)copies->copies[axis][end][inside];
    }
    return (ghost ? 1 : 1 - places) * grid_hash(grid, field, cell, original);
}

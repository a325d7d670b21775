/* What the kernels that take several steps per pass share.
 *
 * These kernels stream a tile along the slowest axis and keep the two latest rows or planes of
 * every time level in registers. Each level is valid one cell further inside than the one before,
 * so tiles overlap by a margin, whose results are thrown away. */
#pragma once

#include "heat_vector.h"

/* Threads that trade x neighbours by shuffle. The shuffles name this width, so a group may be a
 * whole warp or half of a 64-wide wavefront. */
constexpr int GROUP_LANES = 32;

/* The margin on each side of a tile in x, which keeps vectors aligned. */
template <typename real>
__host__ __device__ constexpr int margin_x(int steps)
{
    return (steps + vector<real>::CELLS - 1) / vector<real>::CELLS * vector<real>::CELLS;
}

/* Where a thread loads the vector at x. Past the last cell that the pass depends on it repeats the
 * last useful vector: those values are never used, but the address must be valid. */
template <typename real>
__device__ static inline int vector_load_x(const heat_pass<real> &pass, int x)
{
    return min(x, (pass.cells.hi[0] + pass.steps - 1) & -vector<real>::CELLS);
}

/* A bit for each cell of a patch of one vector by some rows. */
struct patch_masks {
    unsigned live, written;
};

template <int ROWS, typename real>
__device__ static inline patch_masks masks_of_patch(const heat_pass<real> &pass,
                                                    const local_box &tile, int x, int y)
{
    constexpr int CELLS = vector<real>::CELLS;
    patch_masks masks = {};
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        masks.live |= (box_spans(pass.live, 1, y + r) ? column_mask<CELLS>(pass.live, x) : 0)
                      << r * CELLS;
        masks.written |= (box_spans(tile, 1, y + r) ? vector_mask(pass, tile, x) : 0) << r * CELLS;
    }
    return masks;
}

/* How long to make tiles along the streaming axis.
 *
 * Every tile spends `idle_rows` on filling its pipeline, which favours long tiles. But the GPU runs
 * them in waves of `resident`, a last wave that is nearly empty costs as much as a full one, and it
 * ends with its slowest tile. So try a few wave counts, and take the one that finishes first. */
static inline int best_tile_length(int64_t length, int64_t tiles_across, int64_t resident,
                                   int idle_rows)
{
    constexpr int MOST_WAVES = 16;
    constexpr double SLOWEST_TILE_EXTRA = 0.05;
    int64_t best = length;
    double best_time = INFINITY;
    for (int target = 1; target <= MOST_WAVES; target++) {
        const int64_t tiles_along = target * resident / max64(tiles_across, 1);
        const int64_t rows = divide_up(length, max64(tiles_along, 1));
        const int64_t waves = divide_up(divide_up(length, rows) * tiles_across, resident);
        const double time = ((double)waves + SLOWEST_TILE_EXTRA) * (double)(rows + idle_rows);
        if (time < best_time) {
            best = rows;
            best_time = time;
        }
    }
    return (int)best;
}

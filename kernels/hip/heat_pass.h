/* What the heat kernels share: the arguments of one pass, and its tiles. */
#pragma once

#include "gpu.h"
#include "heat_kernels.h"

/* Indices here count from the rank's first owned cell, which starts an aligned row. They fit in
 * an int because an axis has at most 10^8 cells; offsets do not, and are 64-bit. */
struct local_box {
    int lo[3], hi[3];
};

/* Tiles are numbered with x fastest, so that those that run together share cache lines. */
struct tiling {
    local_box covered;
    int size[3], count[3];
};

template <typename real>
struct heat_pass {
    real *next;
    const real *u;
    int64_t stride[3];
    real weight[HEAT_WEIGHTS];
    int steps;
    local_box cells; /* to be written */
    local_box live;
};

template <typename real>
static heat_pass<real> pass_create(const heat_problem *problem, void *next, const void *u,
                                   box cells, int steps)
{
    const grid_layout *grid = &problem->grid;
    const int64_t *first = grid->owned.lo;
    const int64_t offset = grid_offset(grid, first[0], first[1], first[2]);
    heat_pass<real> pass = {};
    pass.next = (real *)next + offset;
    pass.u = (const real *)u + offset;
    pass.steps = steps;
    for (int index = 0; index < HEAT_WEIGHTS; index++)
        pass.weight[index] = (real)problem->weight[index];
    for (int axis = 0; axis < 3; axis++) {
        pass.stride[axis] = grid->stride[axis];
        pass.cells.lo[axis] = (int)(cells.lo[axis] - first[axis]);
        pass.cells.hi[axis] = (int)(cells.hi[axis] - first[axis]);
        pass.live.lo[axis] = (int)(problem->live.lo[axis] - first[axis]);
        pass.live.hi[axis] = (int)(problem->live.hi[axis] - first[axis]);
    }
    return pass;
}

/* The tiles start at a multiple of `alignment` in x, and so perhaps before the cells. */
static inline tiling tiling_create(local_box cells, int alignment, int size_x, int size_y,
                                   int size_z)
{
    tiling tiles = {cells, {size_x, size_y, size_z}, {}};
    tiles.covered.lo[0] -= cells.lo[0] % alignment;
    for (int axis = 0; axis < 3; axis++)
        if (cells.hi[axis] > cells.lo[axis])
            tiles.count[axis] =
                (int)divide_up(cells.hi[axis] - tiles.covered.lo[axis], tiles.size[axis]);
    return tiles;
}

SHARED_INLINE unsigned tiling_count(const tiling &tiles)
{
    return (unsigned)tiles.count[0] * tiles.count[1] * tiles.count[2];
}

__device__ static inline local_box tiling_tile(const tiling &tiles, unsigned index)
{
    const unsigned row = index / tiles.count[0];
    const unsigned place[3] = {index % tiles.count[0], row % tiles.count[1], row / tiles.count[1]};
    local_box tile;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        tile.lo[axis] = tiles.covered.lo[axis] + (int)place[axis] * tiles.size[axis];
        tile.hi[axis] = min(tile.lo[axis] + tiles.size[axis], tiles.covered.hi[axis]);
    }
    return tile;
}

__device__ static inline bool box_spans(const local_box &cells, int axis, int index)
{
    return index >= cells.lo[axis] && index < cells.hi[axis];
}

/* One launcher per kernel, each for float and double. */
template <typename real>
void heat_launch_one_step(heat_pass<real> pass, int dims, stream queue);
template <typename real>
void heat_launch_deep_2d(heat_pass<real> pass, stream queue);
template <typename real>
void heat_launch_deep_3d(heat_pass<real> pass, stream queue);
void heat_launch_queued_3d(heat_pass<double> pass, stream queue);

/* Whether this GPU can run heat_launch_queued_3d(), for so many steps. */
bool heat_can_queue_3d(int steps);

/* Set the cells across the streaming axis that one tile of a deep kernel writes. */
template <typename real>
void heat_section_deep_2d(int steps, int64_t size[1]);
template <typename real>
void heat_section_deep_3d(int steps, int64_t size[2]);
void heat_section_queued_3d(int64_t size[2]);

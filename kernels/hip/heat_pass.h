/* What the heat kernels share: the arguments of one pass, and its tiles. */
#pragma once

#include "gpu.h"
#include "heat_kernels.h"

/* Indices here count from the rank's first owned cell, which starts an aligned row. They fit in
 * an int because an axis has at most 10^8 cells; offsets do not, and are 64-bit. */
struct local_box {
    int lo[3], hi[3];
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

    /* Tiles are numbered with x fastest, so that those that run together share cache lines. */
    int first_x; /* cells.lo[0], rounded down to an aligned address */
    int tile_size[3], tile_count[3];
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

/* Cover the pass with tiles, whose x starts at a multiple of `alignment`. Returns how many. */
template <typename real>
static int64_t pass_cut(heat_pass<real> *pass, int alignment, int size_x, int size_y, int size_z)
{
    const int size[3] = {size_x, size_y, size_z};
    pass->first_x = pass->cells.lo[0] / alignment * alignment;
    int64_t tiles = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int first = axis == 0 ? pass->first_x : pass->cells.lo[axis];
        pass->tile_size[axis] = size[axis];
        pass->tile_count[axis] = (int)divide_up(pass->cells.hi[axis] - first, size[axis]);
        tiles *= pass->tile_count[axis];
    }
    return tiles;
}

/* The tile's lo[0] is aligned, and so may lie before the cells to be written. */
template <typename real>
__device__ static inline local_box pass_tile(const heat_pass<real> &pass, unsigned index)
{
    const unsigned row = index / pass.tile_count[0];
    const unsigned place[3] = {index % pass.tile_count[0], row % pass.tile_count[1],
                               row / pass.tile_count[1]};
    local_box tile;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        const int first = axis == 0 ? pass.first_x : pass.cells.lo[axis];
        tile.lo[axis] = first + (int)place[axis] * pass.tile_size[axis];
        tile.hi[axis] = min(tile.lo[axis] + pass.tile_size[axis], pass.cells.hi[axis]);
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

/* Set the cells across the streaming axis that one tile of a deep kernel writes. */
template <typename real>
void heat_section_deep_2d(int steps, int64_t size[1]);
template <typename real>
void heat_section_deep_3d(int steps, int64_t size[2]);

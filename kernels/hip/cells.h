/* Loops and reductions over the cells of a box, for kernels outside the time step. */
#pragma once

#include "box.h"
#include "gpu.h"

constexpr int CELL_THREADS = 256;
constexpr int CELL_MAX_BLOCKS = 2048;

/* Shares the cells out among the threads of a launch, whatever its size. */
#define FOR_EACH_CELL(box, x_, y_, z_)                                                             \
    for (int64_t z_ = (box).lo[2] + blockIdx.z; z_ < (box).hi[2]; z_ += gridDim.z)                 \
        for (int64_t y_ = (box).lo[1] + blockIdx.y; y_ < (box).hi[1]; y_ += gridDim.y)             \
            for (int64_t x_ = (box).lo[0] + (int64_t)blockIdx.x * CELL_THREADS + threadIdx.x;      \
                 x_ < (box).hi[0]; x_ += (int64_t)gridDim.x * CELL_THREADS)

/* The blocks to launch for FOR_EACH_CELL: at least one. */
static inline dim3 cell_blocks(box cells)
{
    int64_t blocks[3] = {divide_up(box_size(cells, 0), CELL_THREADS), box_size(cells, 1),
                         box_size(cells, 2)};
    int64_t room = CELL_MAX_BLOCKS;
    for (int axis = 0; axis < 3; axis++) {
        blocks[axis] = max64(min64(blocks[axis], room), 1);
        room /= blocks[axis];
    }
    return dim3((unsigned)blocks[0], (unsigned)blocks[1], (unsigned)blocks[2]);
}

/* Merge one value from every thread of the block into the block's entry of `partials`. */
template <typename value, void merge(value *, const value *)>
__device__ static void reduce_block(value mine, void *partials)
{
    static_assert(sizeof(value) * CELL_MAX_BLOCKS <= GPU_PARTIALS_BYTES, "too many partials");
    __shared__ value tree[CELL_THREADS];
    tree[threadIdx.x] = mine;
    for (unsigned half = CELL_THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            merge(&tree[threadIdx.x], &tree[threadIdx.x + half]);
    }
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    if (threadIdx.x == 0)
        ((value *)partials)[block] = tree[0];
}

/* Wait for the main stream, then merge what reduce_block() left in gpu.partials. */
template <typename value, void merge(value *, const value *)>
static value reduce_partials(dim3 blocks)
{
    device_wait(STREAM_MAIN);
    const value *partials = (const value *)gpu.partials;
    value total = partials[0];
    for (unsigned block = 1; block < blocks.x * blocks.y * blocks.z; block++)
        merge(&total, &partials[block]);
    return total;
}

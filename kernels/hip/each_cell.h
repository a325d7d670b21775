/* Kernels with one thread per cell, on the GPU. cpu/each_cell.h has the contracts. */
#pragma once

#include "cell_launch.h"
#include "each.h"

/* A block takes a tile of some rows of one plane, so that it finds most neighbours in its cache. */
struct cell_tiles {
    int32_t lo[3], hi[2];
    uint32_t across[2], count;
    int width_bits; /* of a tile, in threads */
    int colour;
    struct gate gate;
};

static inline cell_tiles tiles_of(const cell_launch &cells, int step)
{
    const box &all = cells.box;
    const int64_t width = divide_up(box_size(all, 0), step);
    cell_tiles tiles = {{(int32_t)all.lo[0], (int32_t)all.lo[1], (int32_t)all.lo[2]},
                        {(int32_t)all.hi[0], (int32_t)all.hi[1]},
                        {},
                        0,
                        0,
                        cells.colour,
                        cells.gate};
    while (1 << tiles.width_bits < min64(width, box_size(all, 1) > 2 ? 64 : CELL_THREADS))
        tiles.width_bits++;
    tiles.across[0] = (uint32_t)divide_up(width, 1 << tiles.width_bits);
    tiles.across[1] = (uint32_t)divide_up(box_size(all, 1), CELL_THREADS >> tiles.width_bits);
    tiles.count = tiles.across[0] * tiles.across[1] * (uint32_t)box_size(all, 2);
    return tiles;
}

/* False if this thread has none in the tile. */
template <int DIMS, int STEP>
KERNEL_INLINE bool find_cell(const cell_tiles &tiles, uint32_t tile, cell *found)
{
    const uint32_t row = tile / tiles.across[0], column = tile - row * tiles.across[0];
    const uint32_t plane = DIMS == 3 ? row / tiles.across[1] : 0;
    const uint32_t along = (column << tiles.width_bits) + threadIdx.x % (1U << tiles.width_bits);
    const uint32_t down = (row - plane * tiles.across[1]) * (CELL_THREADS >> tiles.width_bits) +
                          (threadIdx.x >> tiles.width_bits);
    const int32_t y = tiles.lo[1] + (int32_t)down, z = tiles.lo[2] + (int32_t)plane;
    const int32_t first = tiles.lo[0] + ((tiles.lo[0] + y + z + tiles.colour) & (STEP - 1));
    *found = cell_at(DIMS, first + STEP * (int32_t)along, y, z);
    return found->x < tiles.hi[0] && y < tiles.hi[1];
}

template <auto body, int DIMS, int STEP, typename job_type>
__global__ static void __launch_bounds__(CELL_THREADS)
    each_cell(const job_type job, const cell_tiles tiles)
{
    cell mine;
    const bool has_one = find_cell<DIMS, STEP>(tiles, blockIdx.x, &mine);
    await_earlier_kernels();
    if (has_one && !gate_is_closed(tiles.gate))
        body(&job, mine);
}

template <auto body, int STEP, typename job_type>
static void launch_each_cell(const job_type *job, const cell_launch &cells)
{
    const cell_tiles tiles = tiles_of(cells, STEP);
    if (tiles.count > 0)
        (cells.dims == 2
             ? launch_early<each_cell<body, 2, STEP, job_type>, job_type, cell_tiles>
             : launch_early<each_cell<body, 3, STEP, job_type>, job_type, cell_tiles>)(tiles.count,
                                                                                       CELL_THREADS,
                                                                                       cells.stream,
                                                                                       *job, tiles);
}

#define DEFINE_EACH_CELL(name, body, job_type)                                                     \
    static void name(const job_type *job, cell_launch cells)                                       \
    {                                                                                              \
        launch_each_cell<body, 1>(job, cells);                                                     \
    }

#define DEFINE_EACH_OF_COLOUR(name, body, job_type)                                                \
    static void name(const job_type *job, cell_launch cells)                                       \
    {                                                                                              \
        launch_each_cell<body, 2>(job, cells);                                                     \
    }

/* Word 0 is a tally's `largest`, and the others are its limbs. */
KERNEL_INLINE uint64_t merge_tally_word(int word, uint64_t a, uint64_t b)
{
    return word > 0 ? a + b : a > b ? a : b;
}

template <auto body, int DIMS, typename job_type>
__global__ static void __launch_bounds__(CELL_THREADS)
    sum_cells(const job_type job, const cell_tiles tiles, tally *sum)
{
    constexpr int GROUP = 32, WORDS = 1 + TALLY_LIMBS;
    __shared__ uint64_t of_group[WORDS][CELL_THREADS / GROUP];
    await_earlier_kernels();
    if (gate_is_closed(tiles.gate))
        return;
    const double scale = sum->scale;
    uint64_t words[WORDS] = {};
    for (uint32_t tile = blockIdx.x; tile < tiles.count; tile += gridDim.x) {
        cell mine;
        double rest = find_cell<DIMS, 1>(tiles, tile, &mine) ? body(&job, mine) : 0;
        words[0] = merge_tally_word(0, words[0], hash_double_bits(fabs(rest)));
        rest *= scale;
        UNROLL
        for (int limb = TALLY_LIMBS - 1; limb >= 0; limb--)
            words[1 + limb] += tally_take_limb(&rest, limb);
    }
    UNROLL
    for (int word = 0; word < WORDS; word++) {
        for (int distance = GROUP / 2; distance > 0; distance /= 2)
            words[word] = merge_tally_word(
                word, words[word], __shfl_down((unsigned long long)words[word], distance, GROUP));
        if (threadIdx.x % GROUP == 0)
            of_group[word][threadIdx.x / GROUP] = words[word];
    }
    __syncthreads();
    const int word = (int)threadIdx.x;
    if (word >= WORDS)
        return;
    uint64_t of_block = 0;
    for (int group = 0; group < CELL_THREADS / GROUP; group++)
        of_block = merge_tally_word(word, of_block, of_group[word][group]);
    if (word == 0)
        atomicMax((unsigned long long *)&sum->largest, (unsigned long long)of_block);
    else
        atomic_add(&sum->limb[word - 1], of_block);
}

/* Blocks enough to fill the GPU several times, and few enough for their atomic additions. */
template <auto body, typename job_type>
static void launch_sum_cells(const job_type *job, const cell_launch &cells)
{
    const cell_tiles tiles = tiles_of(cells, 1);
    const int64_t processors = gpu.processors;
    const int64_t blocks = min64(max64(tiles.count / 16, 4 * processors), 48 * processors);
    if (tiles.count > 0)
        (cells.dims == 2 ? launch_early<sum_cells<body, 2, job_type>, job_type, cell_tiles, tally *>
                         : launch_early<sum_cells<body, 3, job_type>, job_type, cell_tiles,
                                        tally *>)((unsigned)min64(blocks, tiles.count),
                                                  CELL_THREADS, cells.stream, *job, tiles,
                                                  cells.tally);
}

#define DEFINE_CELL_SUM(name, body, job_type)                                                      \
    static void name(const job_type *job, cell_launch cells)                                       \
    {                                                                                              \
        launch_sum_cells<body>(job, cells);                                                        \
    }

#define DEFINE_CELL_SUM_IN_RUNS(name, body, job_type, find_run)                                    \
    DEFINE_CELL_SUM(name, body, job_type)

constexpr int ONE_BLOCK_THREADS = 512;

template <auto body, typename job_type>
__global__ static void __launch_bounds__(ONE_BLOCK_THREADS) in_one_block(const job_type job)
{
    await_earlier_kernels();
    body(&job);
}

#define DEFINE_IN_ONE_BLOCK(name, body, job_type)                                                  \
    static void name(const job_type *job)                                                          \
    {                                                                                              \
        launch_early<in_one_block<body, job_type>>(1, ONE_BLOCK_THREADS, STREAM_MAIN, *job);       \
    }

#define FOR_BLOCK_ITEMS(item, count)                                                               \
    for (int32_t item = (int32_t)threadIdx.x; item < (count); item += ONE_BLOCK_THREADS)

KERNEL_INLINE void block_barrier()
{
    __syncthreads();
}

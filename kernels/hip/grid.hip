/* Reductions of grid fields. */
#include "cells.h"
#include "grid_kernels.h"
#include "physics/grid_hashes.h"

/* A thread keeps to a column, and loads several of its cells before it uses one. */
template <typename real, bool WEIGHTED>
__global__ static void summarize_cells(grid_layout grid, const real *field, box cells,
                                       grid_weights weights, double scale, void *partials)
{
    constexpr int ROWS = 4;
    box columns = cells;
    columns.lo[1] = 0;
    columns.hi[1] = divide_up(box_size(cells, 1), ROWS);
    grid_sums mine = {summary_empty(), {}};
    FOR_EACH_CELL(columns, x, group, z)
    {
        const int64_t y = cells.lo[1] + group * ROWS;
        const int rows = (int)min64(cells.hi[1] - y, ROWS);
        const real *first = field + grid_offset(&grid, x, y, z);
        double value[ROWS];
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            value[row] = row < rows ? first[row * grid.stride[1]] : 0;
        for (int row = 0; row < ROWS; row++) {
            if (row >= rows)
                break;
            summary_add(&mine.cells, value[row], scale);
            if (WEIGHTED) {
                const double across =
                    weights.factor[1][group * ROWS + row] * weights.factor[2][z - cells.lo[2]];
                exact_sum_add(&mine.weighted,
                              value[row] * (weights.factor[0][x - cells.lo[0]] * across), scale);
            }
        }
    }
    reduce_block<grid_sums, grid_sums_merge>(mine, partials);
}

template <typename real>
static grid_sums summarize_as(const grid_layout *grid, const void *field, box cells,
                              grid_weights weights, double scale)
{
    const dim3 blocks = cell_blocks(cells);
    const auto kernel =
        weights.factor[0] ? summarize_cells<real, true> : summarize_cells<real, false>;
    LAUNCH(kernel, blocks, CELL_THREADS, STREAM_MAIN, *grid, (const real *)field, cells, weights,
           scale, gpu.partials);
    return reduce_partials<grid_sums, grid_sums_merge>(blocks);
}

grid_sums grid_summarize(const grid_layout *grid, const void *field, box cells,
                         grid_weights weights, double scale)
{
    return grid->real_bytes == sizeof(double)
               ? summarize_as<double>(grid, field, cells, weights, scale)
               : summarize_as<float>(grid, field, cells, weights, scale);
}

SHARED_INLINE void merge_hashes(uint64_t *sum, const uint64_t *other)
{
    *sum += *other;
}

__global__ static void digest_cells(grid_layout grid, const void *field, void *partials)
{
    uint64_t mine = 0;
    FOR_EACH_CELL(grid.owned, x, y, z)
    {
        const int64_t cell[3] = {x, y, z};
        mine += grid_hash(&grid, field, cell, cell);
    }
    reduce_block<uint64_t, merge_hashes>(mine, partials);
}

uint64_t grid_digest(const grid_layout *grid, const void *field)
{
    const dim3 blocks = cell_blocks(grid->owned);
    LAUNCH(digest_cells, blocks, CELL_THREADS, STREAM_MAIN, *grid, field, gpu.partials);
    return reduce_partials<uint64_t, merge_hashes>(blocks);
}

__global__ static void balance_ghosts(grid_layout grid, const void *field, box cells,
                                      grid_copies copies, void *partials)
{
    uint64_t mine = 0;
    FOR_EACH_CELL(cells, x, y, z)
    {
        const int64_t cell[3] = {x, y, z};
        mine += grid_ghost_term(&grid, field, &copies, cell);
    }
    reduce_block<uint64_t, merge_hashes>(mine, partials);
}

uint64_t grid_balance_ghosts(const grid_layout *grid, const void *field, box cells,
                             const grid_copies *copies)
{
    const dim3 blocks = cell_blocks(cells);
    LAUNCH(balance_ghosts, blocks, CELL_THREADS, STREAM_MAIN, *grid, field, cells, *copies,
           gpu.partials);
    return reduce_partials<uint64_t, merge_hashes>(blocks);
}

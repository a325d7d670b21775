/* Packing and reductions of grid fields. */
#include "cells.h"
#include "grid_kernels.h"
#include "physics/grid_hashes.h"

/* One launch moves a whole halo: blockIdx.y picks the piece. */
template <typename real, bool PACKING>
__global__ static void copy_pieces(real *__restrict__ to, const real *__restrict__ from,
                                   const grid_piece *__restrict__ pieces)
{
    const grid_piece piece = pieces[blockIdx.y];
    const int64_t cells = piece.size[0] * piece.size[1] * piece.size[2];
    for (int64_t cell = (int64_t)blockIdx.x * CELL_THREADS + threadIdx.x; cell < cells;
         cell += (int64_t)gridDim.x * CELL_THREADS) {
        const int64_t row = cell / piece.size[0];
        const int64_t at = piece.first + cell % piece.size[0] * piece.stride[0] +
                           row % piece.size[1] * piece.stride[1] +
                           row / piece.size[1] * piece.stride[2];
        if (PACKING)
            to[piece.packed + cell] = from[at];
        else
            to[at] = from[piece.packed + cell];
    }
}

template <bool PACKING>
static void launch_copy(void *to, const void *from, const grid_pieces *list, stream queue)
{
    if (list->count == 0)
        return;
    const dim3 blocks((unsigned)min64(divide_up(list->most_cells, CELL_THREADS), CELL_MAX_BLOCKS),
                      (unsigned)list->count);
    if (list->real_bytes == sizeof(double))
        LAUNCH((copy_pieces<double, PACKING>), blocks, CELL_THREADS, queue, (double *)to,
               (const double *)from, list->pieces);
    else
        LAUNCH((copy_pieces<float, PACKING>), blocks, CELL_THREADS, queue, (float *)to,
               (const float *)from, list->pieces);
}

void grid_pack(void *buffer, const void *field, const grid_pieces *list, stream queue)
{
    launch_copy<true>(buffer, field, list, queue);
}

void grid_unpack(void *field, const void *buffer, const grid_pieces *list, stream queue)
{
    launch_copy<false>(field, buffer, list, queue);
}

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

/* Packing and reductions of grid fields. */
#include "cells.h"
#include "grid_kernels.h"
#include "physics/hash.h"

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

__global__ static void summarize_cells(grid_layout grid, const void *field, double scale,
                                       void *partials)
{
    summary mine = summary_empty();
    FOR_EACH_CELL(grid.owned, x, y, z)
    summary_add(&mine, grid_get(&grid, field, grid_offset(&grid, x, y, z)), scale);
    reduce_block<summary, summary_merge>(mine, partials);
}

summary grid_summarize(const grid_layout *grid, const void *field, double scale)
{
    const dim3 blocks = cell_blocks(grid->owned);
    LAUNCH(summarize_cells, blocks, CELL_THREADS, STREAM_MAIN, *grid, field, scale, gpu.partials);
    return reduce_partials<summary, summary_merge>(blocks);
}

SHARED_INLINE void merge_digests(uint64_t *digest, const uint64_t *other)
{
    *digest += *other;
}

__global__ static void digest_cells(grid_layout grid, const void *field, void *partials)
{
    uint64_t mine = 0;
    FOR_EACH_CELL(grid.owned, x, y, z)
    mine += hash_entry((uint64_t)cell_number(grid.shape, x, y, z),
                       hash_bits(field, grid.real_bytes, grid_offset(&grid, x, y, z)));
    reduce_block<uint64_t, merge_digests>(mine, partials);
}

uint64_t grid_digest(const grid_layout *grid, const void *field)
{
    const dim3 blocks = cell_blocks(grid->owned);
    LAUNCH(digest_cells, blocks, CELL_THREADS, STREAM_MAIN, *grid, field, gpu.partials);
    return reduce_partials<uint64_t, merge_digests>(blocks);
}

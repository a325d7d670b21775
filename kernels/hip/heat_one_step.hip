/* One heat step per pass: each cell is read once and written once, so this kernel runs at the speed
 * of memory. The neighbours come from cache. */
#include "heat_vector.h"

constexpr int THREADS = 256;
constexpr int ROWS_2D = 4;
constexpr int THREADS_X_3D = 32, PLANES_3D = 4;
constexpr int BLOCKS_PER_PROCESSOR_3D = 6;

/* A launch takes a band of rows with at most this much of each plane, so that the two planes which
 * a tile shares with the next along z are still in the L2 cache when that one starts. */
constexpr int64_t BAND_BYTES_3D = 2500000;

/* `behind` and `ahead` are the neighbours along the slowest axis. */
template <typename real, int DIMS>
__device__ static inline vector<real> step_vector(const heat_pass<real> &pass, const real *at,
                                                  vector<real> behind, vector<real> centre,
                                                  vector<real> ahead)
{
    constexpr int CELLS = vector<real>::CELLS;
    const vector<real> south = DIMS == 2 ? behind : *(const vector<real> *)(at - pass.stride[1]);
    const vector<real> north = DIMS == 2 ? ahead : *(const vector<real> *)(at + pass.stride[1]);
    vector<real> next;
#pragma unroll
    for (int c = 0; c < CELLS; c++) {
        const real west = c > 0 ? centre.cell[c - 1] : at[-1];
        const real east = c < CELLS - 1 ? centre.cell[c + 1] : at[CELLS];
        next.cell[c] = DIMS == 2
                           ? HEAT_UPDATE_2D(pass.weight, centre.cell[c], west, east, south.cell[c],
                                            north.cell[c])
                           : HEAT_UPDATE_3D(pass.weight, centre.cell[c], west, east, south.cell[c],
                                            north.cell[c], behind.cell[c], ahead.cell[c]);
    }
    return next;
}

/* One cell per thread leaves too few bytes in flight to keep memory busy. So a thread takes a
 * vector from each of a few rows, and starts their loads together. */
template <typename real>
__global__ static void heat_one_step_2d(heat_pass<real> pass, tiling tiles)
{
    const local_box tile = tiling_tile(tiles, blockIdx.x);
    const int x = tile.lo[0] + (int)threadIdx.x * vector<real>::CELLS;
    const unsigned written = vector_mask(pass, tile, x);
    if (written == 0)
        return;

    /* In a tile that is cut short, the spare rows repeat the last one and are not stored. */
    const int rows = tile.hi[1] - tile.lo[1];
    const int64_t along = pass.stride[1], first = x + tile.lo[1] * along;
    vector<real> column[ROWS_2D + 2], next[ROWS_2D];
#pragma unroll
    for (int k = 0; k < ROWS_2D + 2; k++)
        column[k] = *(const vector<real> *)(pass.u + first + min(k - 1, rows) * along);
#pragma unroll
    for (int k = 0; k < ROWS_2D; k++)
        next[k] = step_vector<real, 2>(pass, pass.u + first + min(k, rows - 1) * along, column[k],
                                       column[k + 1], column[k + 2]);
#pragma unroll
    for (int k = 0; k < ROWS_2D; k++)
        vector_store<false>(pass.next + first + k * along, next[k], k < rows ? written : 0);
}

/* Here the cache is the limit. A thread walks along z and keeps two planes in registers, and many
 * small threads keep the bytes in flight. */
template <typename real>
__global__ static void LAUNCH_BOUNDS(THREADS, BLOCKS_PER_PROCESSOR_3D)
    heat_one_step_3d(heat_pass<real> pass, tiling tiles)
{
    const local_box tile = tiling_tile(tiles, blockIdx.x);
    const int x = tile.lo[0] + (int)threadIdx.x * vector<real>::CELLS;
    const int y = tile.lo[1] + (int)threadIdx.y;
    const unsigned written = vector_mask(pass, tile, x);
    if (written == 0 || y >= tile.hi[1])
        return;

    const int64_t along = pass.stride[2];
    int64_t at = x + y * pass.stride[1] + tile.lo[2] * along;
    vector<real> behind = *(const vector<real> *)(pass.u + at - along);
    vector<real> centre = *(const vector<real> *)(pass.u + at);
#pragma unroll 1
    for (int z = tile.lo[2]; z < tile.hi[2]; z++, at += along) {
        const vector<real> ahead = *(const vector<real> *)(pass.u + at + along);
        const vector<real> next = step_vector<real, 3>(pass, pass.u + at, behind, centre, ahead);
        vector_store<false>(pass.next + at, next, written);
        behind = centre;
        centre = ahead;
    }
}

template <typename real>
void heat_launch_one_step(heat_pass<real> pass, int dims, stream queue)
{
    constexpr int ALIGNMENT = GRID_ROW_ALIGNMENT / sizeof(real), CELLS = vector<real>::CELLS;
    if (dims == 2) {
        const tiling tiles = tiling_create(pass.cells, ALIGNMENT, THREADS * CELLS, ROWS_2D, 1);
        LAUNCH(heat_one_step_2d<real>, tiling_count(tiles), THREADS, queue, pass, tiles);
        return;
    }

    const dim3 threads(THREADS_X_3D, THREADS / THREADS_X_3D);
    const int end = pass.cells.hi[1], rows = end - pass.cells.lo[1];
    const int64_t row_bytes = (pass.cells.hi[0] - pass.cells.lo[0]) * (int64_t)sizeof(real);
    const int band =
        (int)round_up(divide_up(rows, divide_up(rows * row_bytes, BAND_BYTES_3D)), threads.y);
    for (; pass.cells.lo[1] < end; pass.cells.lo[1] += band) {
        pass.cells.hi[1] = (int)min64(pass.cells.lo[1] + band, end);
        const tiling tiles =
            tiling_create(pass.cells, ALIGNMENT, THREADS_X_3D * CELLS, (int)threads.y, PLANES_3D);
        LAUNCH(heat_one_step_3d<real>, tiling_count(tiles), threads, queue, pass, tiles);
    }
}

template void heat_launch_one_step<float>(heat_pass<float>, int, stream);
template void heat_launch_one_step<double>(heat_pass<double>, int, stream);

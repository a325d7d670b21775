/* One heat step per pass: each cell is read once and written once, so this kernel runs at the speed
 * of memory. The neighbours come from cache. */
#include "heat_vector.h"

/* One cell per thread leaves too few bytes in flight to keep memory busy. So a thread takes a few
 * vectors, one after the other along the slowest axis, and starts their loads together. */
constexpr int LAYERS_2D = 4, LAYERS_3D = 2;
constexpr int THREADS = 256;
constexpr int THREADS_X_3D = 32;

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

template <typename real, int DIMS>
__global__ static void heat_one_step(heat_pass<real> pass)
{
    constexpr int LAYERS = DIMS == 2 ? LAYERS_2D : LAYERS_3D;
    const local_box tile = pass_tile(pass, blockIdx.x);
    const int x = tile.lo[0] + (int)threadIdx.x * vector<real>::CELLS;
    const int y = tile.lo[1] + (int)threadIdx.y;
    const unsigned written = vector_mask(pass, tile, x);
    if (written == 0 || y >= tile.hi[1])
        return;

    /* In a tile that is cut short, the spare layers repeat the last one and are not stored. */
    const int layers = tile.hi[DIMS - 1] - tile.lo[DIMS - 1];
    const int64_t first = x + y * pass.stride[1] + tile.lo[2] * pass.stride[2];
    const int64_t along = pass.stride[DIMS - 1];
    vector<real> column[LAYERS + 2], next[LAYERS];
#pragma unroll
    for (int k = 0; k < LAYERS + 2; k++)
        column[k] = *(const vector<real> *)(pass.u + first + min(k - 1, layers) * along);
#pragma unroll
    for (int k = 0; k < LAYERS; k++)
        next[k] = step_vector<real, DIMS>(pass, pass.u + first + min(k, layers - 1) * along,
                                          column[k], column[k + 1], column[k + 2]);
#pragma unroll
    for (int k = 0; k < LAYERS; k++)
        vector_store<false>(pass.next + first + k * along, next[k], k < layers ? written : 0);
}

template <typename real>
void heat_launch_one_step(heat_pass<real> pass, int dims, stream queue)
{
    constexpr int ALIGNMENT = GRID_ROW_ALIGNMENT / sizeof(real), CELLS = vector<real>::CELLS;
    if (dims == 2) {
        const int64_t tiles = pass_cut(&pass, ALIGNMENT, THREADS * CELLS, LAYERS_2D, 1);
        LAUNCH((heat_one_step<real, 2>), (unsigned)tiles, THREADS, queue, pass);
    } else {
        const dim3 threads(THREADS_X_3D, THREADS / THREADS_X_3D);
        const int64_t tiles =
            pass_cut(&pass, ALIGNMENT, THREADS_X_3D * CELLS, (int)threads.y, LAYERS_3D);
        LAUNCH((heat_one_step<real, 3>), (unsigned)tiles, threads, queue, pass);
    }
}

template void heat_launch_one_step<float>(heat_pass<float>, int, stream);
template void heat_launch_one_step<double>(heat_pass<double>, int, stream);

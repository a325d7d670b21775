/* One heat step per pass: each cell is read once and written once, so this kernel runs at the speed
 * of memory. The neighbours come from cache. */
#include "heat_pass.h"

/* One cell per thread leaves too few bytes in flight to keep memory busy. So a thread takes two,
 * one after the other along the slowest axis, and starts all its loads before it stores. */
constexpr int THREAD_CELLS = 2;

template <typename real, int DIMS>
__global__ static void heat_one_step(heat_pass<real> pass)
{
    const local_box tile = pass_tile(pass, blockIdx.x);
    const int x = tile.lo[0] + (int)threadIdx.x, y = tile.lo[1] + (int)threadIdx.y;
    if (!box_spans(pass.cells, 0, x) || y >= tile.hi[1])
        return;

    const int64_t dy = pass.stride[1], along = pass.stride[DIMS - 1];
    const int64_t first = x + y * dy + tile.lo[2] * pass.stride[2];
    const int count = tile.hi[DIMS - 1] - tile.lo[DIMS - 1];
    const real *__restrict__ u = pass.u + first;
    real *__restrict__ next = pass.next + first;

    real column[THREAD_CELLS + 2], updated[THREAD_CELLS];
#pragma unroll
    for (int k = 0; k < THREAD_CELLS + 2; k++)
        column[k] = u[min(k - 1, count) * along];
#pragma unroll
    for (int k = 0; k < THREAD_CELLS; k++) {
        const real *cell = u + min(k, count - 1) * along;
        updated[k] = DIMS == 2 ? HEAT_UPDATE_2D(pass.weight, column[k + 1], cell[-1], cell[1],
                                                column[k], column[k + 2])
                               : HEAT_UPDATE_3D(pass.weight, column[k + 1], cell[-1], cell[1],
                                                cell[-dy], cell[dy], column[k], column[k + 2]);
    }
#pragma unroll
    for (int k = 0; k < THREAD_CELLS; k++)
        if (k < count)
            next[k * along] = updated[k];
}

template <typename real>
void heat_launch_one_step(heat_pass<real> pass, int dims, stream queue)
{
    constexpr int ALIGNMENT = GRID_ROW_ALIGNMENT / sizeof(real);
    constexpr int THREADS = 256, WIDTH_3D = 64, HEIGHT_3D = THREADS / WIDTH_3D;
    if (dims == 2) {
        const int64_t tiles = pass_cut(&pass, ALIGNMENT, THREADS, THREAD_CELLS, 1);
        LAUNCH((heat_one_step<real, 2>), (unsigned)tiles, THREADS, queue, pass);
    } else {
        const int64_t tiles = pass_cut(&pass, ALIGNMENT, WIDTH_3D, HEIGHT_3D, THREAD_CELLS);
        LAUNCH((heat_one_step<real, 3>), (unsigned)tiles, dim3(WIDTH_3D, HEIGHT_3D), queue, pass);
    }
}

template void heat_launch_one_step<float>(heat_pass<float>, int, stream);
template void heat_launch_one_step<double>(heat_pass<double>, int, stream);

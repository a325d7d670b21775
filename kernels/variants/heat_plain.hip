/* The textbook kernel of the heat equation: one thread for each cell, one step for each launch. */
#include "gpu.h"
#include "variant_kernels.h"

template <typename real>
__global__ static void step(heat_problem problem, real *next, const real *u, box cells)
{
    const int64_t cell = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= box_cells(cells))
        return;
    const int64_t nx = cells.hi[0] - cells.lo[0], ny = cells.hi[1] - cells.lo[1];
    const int64_t at = grid_offset(&problem.grid, cells.lo[0] + cell % nx,
                                   cells.lo[1] + cell / nx % ny, cells.lo[2] + cell / nx / ny);
    const int64_t row = problem.grid.stride[1], plane = problem.grid.stride[2];

    real weight[HEAT_WEIGHTS];
    for (int k = 0; k < HEAT_WEIGHTS; k++)
        weight[k] = (real)problem.weight[k];
    if (problem.grid.dims == 2)
        next[at] = HEAT_UPDATE_2D(weight, u[at], u[at - 1], u[at + 1], u[at - row], u[at + row]);
    else
        next[at] = HEAT_UPDATE_3D(weight, u[at], u[at - 1], u[at + 1], u[at - row], u[at + row],
                                  u[at - plane], u[at + plane]);
}

void heat_plain(const heat_problem *problem, void *next, const void *u, box cells, stream queue)
{
    const dim3 threads(256), blocks((unsigned)divide_up(box_cells(cells), threads.x));
    if (problem->grid.real_bytes == sizeof(double))
        hipLaunchKernelGGL(step<double>, blocks, threads, 0, gpu.stream[queue], *problem,
                           (double *)next, (const double *)u, cells);
    else
        hipLaunchKernelGGL(step<float>, blocks, threads, 0, gpu.stream[queue], *problem,
                           (float *)next, (const float *)u, cells);
    HIP_CHECK(hipGetLastError());
}

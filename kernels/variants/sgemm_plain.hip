/* The textbook product of matrices: one thread for each entry of C. */
#include "gpu.h"
#include "physics/sgemm.h"
#include "variant_kernels.h"

__global__ static void multiply(sgemm_product p)
{
    const int64_t column = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    const int64_t row = (int64_t)blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= p.rows || column >= p.columns)
        return;
    float sum = 0;
    for (int64_t k = 0; k < p.depth; k++)
        sum = sgemm_add_term(sum, p.a[row * p.a_pitch + k], p.b[k * p.b_pitch + column]);
    float *c = &p.c[row * p.c_pitch + column];
    *c = sgemm_entry(p.alpha, sum, p.beta, *c);
}

void sgemm_plain(const sgemm_product *product)
{
    const dim3 threads(16, 16);
    const dim3 blocks((unsigned)divide_up(product->columns, threads.x),
                      (unsigned)divide_up(product->rows, threads.y));
    hipLaunchKernelGGL(multiply, blocks, threads, 0, gpu.stream[STREAM_MAIN], *product);
    HIP_CHECK(hipGetLastError());
}

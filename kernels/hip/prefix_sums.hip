/* Prefix sums in two launches. Each block takes one stretch of the values: first to total it, then
 * to write its sums, starting from the totals of the stretches before. */
#include "early_launch.h"

constexpr int THREADS = 256, PER_THREAD = 4, TILE = THREADS * PER_THREAD;
constexpr int MAX_BLOCKS = 1024;

__device__ static int32_t stretch_totals[MAX_BLOCKS];

/* The sum of `mine` over the threads before this one. *total is that over the whole block. */
__device__ static int32_t sum_before(int32_t mine, int32_t *total)
{
    __shared__ int32_t sums[THREADS];
    int32_t sum = mine;
    for (unsigned distance = 1; distance <= THREADS; distance *= 2) {
        __syncthreads();
        sums[threadIdx.x] = sum;
        __syncthreads();
        sum += threadIdx.x >= distance ? sums[threadIdx.x - distance] : 0;
    }
    *total = sums[THREADS - 1];
    return sum - mine;
}

__device__ static int32_t block_total(const int32_t *values, int64_t first, int64_t end)
{
    int32_t mine = 0, total;
    for (int64_t at = first + threadIdx.x; at < end; at += THREADS)
        mine += values[at];
    sum_before(mine, &total);
    return total;
}

__global__ static void total_stretches(const int32_t *values, int64_t stretch)
{
    await_earlier_kernels();
    const int32_t total = block_total(values, blockIdx.x * stretch, (blockIdx.x + 1) * stretch);
    if (threadIdx.x == 0)
        stretch_totals[blockIdx.x] = total;
}

__global__ static void sum_stretches(int32_t *values, int64_t stretch, int64_t count)
{
    await_earlier_kernels();
    int32_t carried = block_total(stretch_totals, 0, blockIdx.x);
    const int64_t end = min64((blockIdx.x + 1) * stretch, count);
    for (int64_t tile = blockIdx.x * stretch; tile < end; tile += TILE) {
        const int64_t first = tile + (int64_t)threadIdx.x * PER_THREAD;
        int32_t before[PER_THREAD], mine = 0, total;
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++) {
            before[k] = mine;
            mine += first + k < end ? values[first + k] : 0;
        }
        const int32_t base = carried + sum_before(mine, &total);
#pragma unroll
        for (int k = 0; k < PER_THREAD; k++)
            if (first + k < end)
                values[first + k] = base + before[k];
        carried += total;
    }
}

void device_prefix_sums(int32_t *values, int64_t count)
{
    const int64_t stretch = round_up(max64(divide_up(count, MAX_BLOCKS), 1), TILE);
    const unsigned blocks = (unsigned)divide_up(count, stretch);
    if (blocks > 1) /* nothing needs the last stretch's total */
        launch_early<total_stretches>(blocks - 1, THREADS, STREAM_MAIN, values, stretch);
    if (blocks > 0)
        launch_early<sum_stretches>(blocks, THREADS, STREAM_MAIN, values, stretch, count);
}

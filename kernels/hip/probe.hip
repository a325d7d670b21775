/* The GPU's peak rates. */
#include "gpu.h"
#include "probe_kernels.h"

void probe_copy(void *to, const void *from, int64_t bytes)
{
    device_copy(to, from, bytes, STREAM_MAIN);
}

/* Independent chains hide the latency, and long rounds the cost of the loop. */
constexpr int THREADS = 256, BLOCKS_PER_PROCESSOR = 16, CHAINS = 8, LINKS = 64, ROUNDS = 512;

template <typename real>
__global__ static void __launch_bounds__(THREADS) multiply_add(real factor, double *sink)
{
    real chains[CHAINS], total = 0;
#pragma unroll
    for (int chain = 0; chain < CHAINS; chain++)
        chains[chain] = (real)(threadIdx.x + chain);
#pragma unroll 1
    for (int round = 0; round < ROUNDS; round++)
#pragma unroll
        for (int link = 0; link < LINKS * CHAINS; link++)
            chains[link % CHAINS] = fma(chains[link % CHAINS], factor, (real)1);
#pragma unroll
    for (int chain = 0; chain < CHAINS; chain++)
        total += chains[chain];
    if (total < 0)
        *sink = total;
}

double probe_multiply_add(bool single_precision, double *sink)
{
    const int blocks = gpu.processors * BLOCKS_PER_PROCESSOR;
    if (single_precision)
        LAUNCH(multiply_add<float>, blocks, THREADS, STREAM_MAIN, 0.999F, sink);
    else
        LAUNCH(multiply_add<double>, blocks, THREADS, STREAM_MAIN, 0.999, sink);
    return 2.0 * blocks * THREADS * CHAINS * LINKS * ROUNDS;
}

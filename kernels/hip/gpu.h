/* What the launchers of the HIP back end share. */
#pragma once

#include "device.h"

/* Room for one partial result per block of a reduction. */
constexpr int GPU_PARTIALS_BYTES = 256 * 1024;

/* LAUNCH_BOUNDS asks for registers enough to hold that many blocks on a processor. AMD's compiler
 * wants to be told the wavefronts on each of the processor's four execution units instead. */
#ifdef __HIP_PLATFORM_AMD__
constexpr bool ON_AMD = true;
constexpr int WIDEST_WARP = 64;
#define LAUNCH_BOUNDS(threads, blocks)                                                             \
    __launch_bounds__(threads, ((threads) * (blocks)-1) / (4 * WIDEST_WARP) + 1)
#else
constexpr bool ON_AMD = false;
constexpr int WIDEST_WARP = 32;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
constexpr int PROCESSOR_THREADS = 1024; /* Turing */
#else
constexpr int PROCESSOR_THREADS = 1536; /* all others hold at least as many */
#endif
#define LAUNCH_BOUNDS(threads, blocks)                                                             \
    __launch_bounds__(threads, (threads) * (blocks) <= PROCESSOR_THREADS                           \
                                   ? (blocks)                                                      \
                                   : PROCESSOR_THREADS / (threads))
#endif

/* Set by device_open(). */
struct gpu_state {
    hipStream_t stream[STREAM_COUNT];
    int processors;
    double hertz;                      /* of clock64() */
    void *partials;                    /* pinned host memory, which kernels write directly */
    void (*watch_stream)(hipStream_t); /* if set, returns once the stream is idle */
};

extern gpu_state gpu;

void gpu_fail(const char *call, const char *cause);
void gpu_check(hipError_t result, const char *call);

#define HIP_CHECK(call) gpu_check(call, #call)

/* For the answer to a query of a stream or an event. */
bool gpu_is_ready(hipError_t answer);

/* How many blocks of a kernel the GPU runs at once. */
template <typename kernel_pointer>
static int64_t resident_blocks(kernel_pointer kernel, int threads)
{
    int per_processor = 0;
    HIP_CHECK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&per_processor, kernel, threads, 0));
    return max64(per_processor, 1) * gpu.processors;
}

#define LAUNCH(kernel, blocks, threads, queue, ...)                                                \
    LAUNCH_SHARING(kernel, blocks, threads, 0, queue, __VA_ARGS__)

/* With this many bytes for the kernel's `extern __shared__` array. */
#define LAUNCH_SHARING(kernel, blocks, threads, shared_bytes, queue, ...)                          \
    do {                                                                                           \
        hipLaunchKernelGGL(kernel, blocks, threads, shared_bytes, gpu.stream[queue], __VA_ARGS__); \
        gpu_check(hipGetLastError(), "launching " #kernel);                                        \
    } while (0)

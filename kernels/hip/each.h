/* What the kernels in kernels/common need from the GPU back end. cpu/each.h has the contracts. */
#pragma once

#include "cells.h"
#include "early_launch.h"
#include "physics/summary.h"

#include <string.h>
#include <type_traits>

#define KERNEL_INLINE __device__ static __forceinline__
#define UNROLL _Pragma("unroll")
#define UNROLL_ALL UNROLL

/* Few items can have several threads each: see teams.h. */
#define EACH_HAS_TEAMS

constexpr int EACH_THREADS = 128;

template <auto body, int BLOCKS, typename job_type>
__global__ static void LAUNCH_BOUNDS(EACH_THREADS, BLOCKS) each(const job_type job, int64_t count)
{
    const int64_t item = (int64_t)blockIdx.x * EACH_THREADS + threadIdx.x;
    await_earlier_kernels();
    if (item < count)
        body(&job, (int32_t)item);
}

template <auto body, int BLOCKS, typename job_type>
static void launch_each(const job_type *job, int64_t count, stream queue)
{
    if (count > 0)
        launch_early<each<body, BLOCKS, job_type>>((unsigned)divide_up(count, EACH_THREADS),
                                                   EACH_THREADS, queue, *job, count);
}

#define FOR_EACH(...) FOR_EACH_TUNED(0, __VA_ARGS__)
#define FOR_EACH_TUNED(blocks, body, job, count, queue) launch_each<body, blocks>(job, count, queue)

/* One row of blocks per quantity. */
template <auto term, typename job_type>
__global__ static void summarize(const job_type job, int64_t count, summary_scales scales,
                                 void *partials)
{
    summary mine = summary_empty();
    for (int64_t item = (int64_t)blockIdx.x * CELL_THREADS + threadIdx.x; item < count;
         item += (int64_t)gridDim.x * CELL_THREADS)
        summary_add(&mine, term(&job, (int32_t)item, (int)blockIdx.y), scales.scale[blockIdx.y]);
    reduce_block<summary, summary_merge>(mine, partials);
}

template <auto term, typename job_type>
static void launch_summarize(const job_type *job, int64_t count, const summary_scales *scales,
                             summary summaries[])
{
    constexpr int64_t ITEMS_PER_BLOCK = (int64_t)8 * CELL_THREADS;
    const int64_t blocks = min64(count / ITEMS_PER_BLOCK + 1, CELL_MAX_BLOCKS / scales->count);
    LAUNCH((summarize<term, job_type>), dim3((unsigned)blocks, (unsigned)scales->count),
           CELL_THREADS, STREAM_MAIN, *job, count, *scales, gpu.partials);
    device_wait(STREAM_MAIN);
    for (int quantity = 0; quantity < scales->count; quantity++) {
        summaries[quantity] = summary_empty();
        for (int64_t block = 0; block < blocks; block++)
            summary_merge(&summaries[quantity],
                          (summary *)gpu.partials + quantity * blocks + block);
    }
}

#define SUMMARIZE(term, job, count, scales, summaries)                                             \
    launch_summarize<term>(job, count, scales, summaries)

template <int WORDS, int THREADS>
KERNEL_INLINE void add_sums_of_block(uint64_t sums[WORDS], uint64_t totals[WORDS])
{
    constexpr int GROUP = 32; /* lanes that add by shuffle */
    __shared__ uint64_t of_group[WORDS][THREADS / GROUP];
    UNROLL
    for (int word = 0; word < WORDS; word++) {
        for (int distance = GROUP / 2; distance > 0; distance /= 2)
            sums[word] += __shfl_down((unsigned long long)sums[word], distance, GROUP);
        if (threadIdx.x % GROUP == 0)
            of_group[word][threadIdx.x / GROUP] = sums[word];
    }
    __syncthreads();
    if (threadIdx.x >= WORDS)
        return;
    unsigned long long of_block = 0;
    for (int group = 0; group < THREADS / GROUP; group++)
        of_block += of_group[threadIdx.x][group];
    atomicAdd((unsigned long long *)&totals[threadIdx.x], of_block);
}

template <auto body, int WORDS, typename job_type>
__global__ static void __launch_bounds__(CELL_THREADS) sum_each(const job_type job, int64_t count)
{
    await_earlier_kernels();
    uint64_t sums[WORDS] = {};
    for (int64_t item = (int64_t)blockIdx.x * CELL_THREADS + threadIdx.x; item < count;
         item += (int64_t)gridDim.x * CELL_THREADS)
        body(&job, (int32_t)item, sums);
    add_sums_of_block<WORDS, CELL_THREADS>(sums, job.sums);
}

template <auto body, int WORDS, int BLOCKS, typename job_type>
__global__ static void LAUNCH_BOUNDS(EACH_THREADS, BLOCKS)
    sum_each_tuned(const job_type job, int64_t count)
{
    const int64_t item = (int64_t)blockIdx.x * EACH_THREADS + threadIdx.x;
    await_earlier_kernels();
    uint64_t sums[WORDS] = {};
    if (item < count)
        body(&job, (int32_t)item, sums);
    add_sums_of_block<WORDS, EACH_THREADS>(sums, job.sums);
}

#define DEFINE_SUM_TUNED(blocks, name, body, job_type, words)                                      \
    static void name(const job_type *job, int64_t count, stream queue)                             \
    {                                                                                              \
        if (count > 0)                                                                             \
            launch_early<sum_each_tuned<body, words, blocks, job_type>>(                           \
                (unsigned)divide_up(count, EACH_THREADS), EACH_THREADS, queue, *job, count);       \
    }

#define DEFINE_SUM(name, body, job_type, words)                                                    \
    static void name(const job_type *job, int64_t count, stream queue)                             \
    {                                                                                              \
        launch_early<sum_each<body, words, job_type>>(                                             \
            (unsigned)min64(count / CELL_THREADS + 1, CELL_MAX_BLOCKS), CELL_THREADS, queue, *job, \
            count);                                                                                \
    }

KERNEL_INLINE int32_t atomic_increment(int32_t *counter)
{
    return atomicAdd(counter, 1);
}

KERNEL_INLINE void atomic_add(uint64_t *sum, uint64_t term)
{
    atomicAdd((unsigned long long *)sum, term);
}

/* The compiler joins a warp's maxima into one atomic, but only those of 32 bits. */
KERNEL_INLINE void atomic_raise_low_half(uint64_t *highest, uint32_t value)
{
    if (*highest < value)
        atomicMax((uint32_t *)highest, value);
}

KERNEL_INLINE void atomic_raise_word(uint64_t *highest, uint64_t value)
{
    if (*highest < value)
        atomicMax((unsigned long long *)highest, (unsigned long long)value);
}

KERNEL_INLINE uint64_t atomic_lower(uint64_t *lowest, uint64_t value)
{
    return atomicMin((unsigned long long *)lowest, value);
}

#define larger_float fmaxf
#define fraction_float(x) fminf(fmaxf(x, 0), 1)
#define larger_double(a, b) fmax((double)(a), (double)(b))

/* Division has a branch for extreme arguments, which keeps a loop's loads from starting together.
 * The hardware's estimate has none; in double precision one cubic Newton step completes it. */
KERNEL_INLINE float reciprocal_float(float x)
{
#ifdef __CUDA_ARCH__
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    return inverse;
#else
    return 1 / x;
#endif
}

KERNEL_INLINE float root_float(float x)
{
#ifdef __CUDA_ARCH__
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
#else
    return sqrtf(x);
#endif
}

KERNEL_INLINE double reciprocal_double(double x)
{
#ifdef __CUDA_ARCH__
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    const double error = fma(-x, inverse, 1.0);
    return fma(inverse, fma(error, error, error), inverse);
#else
    return 1 / x;
#endif
}

#ifdef __CUDA_ARCH__
KERNEL_INLINE float inverse_root_float(float x)
{
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    return inverse;
}

KERNEL_INLINE double inverse_root_double(double x)
{
    double inverse;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    const double error = fma(-x * inverse, inverse, 1.0);
    return fma(inverse * error, fma(error, 0.375, 0.5), inverse);
}
#endif

KERNEL_INLINE bool holds_in_step(bool condition)
{
#if defined(__CUDA_ARCH__)
    return __all_sync(__activemask(), condition);
#elif defined(__HIP_DEVICE_COMPILE__)
    return __all(condition);
#else
    return condition;
#endif
}

template <typename value>
KERNEL_INLINE value read_once(const value *at)
{
#ifdef __CUDA_ARCH__
    static_assert(sizeof(value) == sizeof(int4), "for 16-byte values");
    const int4 words = __ldcs((const int4 *)at);
    value result;
    memcpy(&result, &words, sizeof result);
    return result;
#else
    return *at;
#endif
}

#define READ_ONCE(at) read_once(at)

KERNEL_INLINE void read_soon([[maybe_unused]] const void *at)
{
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(at));
#endif
}

#ifdef __CUDA_ARCH__
template <typename value>
KERNEL_INLINE value read_by_texture(uint64_t texture, const value * /* array */, int32_t i)
{
    using words = std::conditional_t<sizeof(value) == sizeof(int4), int4, int2>;
    static_assert(sizeof(value) == sizeof(words), "for 8- and 16-byte values");
    const words fetched = tex1Dfetch<words>(texture, i);
    value result;
    memcpy(&result, &fetched, sizeof result);
    return result;
}

#define IS_TEXTURE(texture) ((texture) != 0)
#define READ_BY_TEXTURE read_by_texture
#else
#define IS_TEXTURE(texture) ((void)(texture), false)
#define READ_BY_TEXTURE(texture, array, i) ((array)[i])
#endif

/* HIP on the host, for tests: as much of the language and the runtime as our kernels use. */
#pragma once

#include "hip_runtime_api.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include <algorithm>
#include <tuple>

#define __host__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)

/* The linker makes a table of such functions, from which idle_kernels.cpp knows all kernels. */
#define __global__ __attribute__((patchable_function_entry(1), noinline))

/* One block runs at a time. As on a GPU, it finds what the last one left. */
#define __shared__ static
#define HIP_DYNAMIC_SHARED(type, name) type *name = (type *)emulator_dynamic_shared;

struct alignas(16) int4 {
    int x, y, z, w;
};
union alignas(16) uint4 {
    struct {
        unsigned x, y, z, w;
    };
    unsigned data[4];
};
struct alignas(8) uint2 {
    unsigned x, y;
};

#ifdef __HIP_PLATFORM_AMD__
constexpr int warpSize = 64;
#else
constexpr int warpSize = 32;
#endif

extern dim3 threadIdx, blockIdx, blockDim, gridDim;
extern void *emulator_dynamic_shared;

/* ---- Launches ---- */

template <typename... parameters, typename... arguments>
static void hipLaunchKernelGGL(void (*kernel)(parameters...), dim3 blocks, dim3 threads,
                               size_t shared_bytes, hipStream_t queue, const arguments &...given)
{
    static_assert((sizeof(parameters) + ... + 0) <= 4096, "a kernel's arguments have 4 KiB");
    emulator_launch(
        (const void *)kernel, blocks, threads, shared_bytes, queue,
        [kernel, kept = std::tuple<parameters...>(given...)] { std::apply(kernel, kept); });
}

/* ---- Where threads meet. They must all come to the same place in the source. ---- */

struct source_place {
    const char *file;
    int line;
};

#define SOURCE_PLACE (source_place{__FILE__, __LINE__})

bool emulator_barrier(source_place place, bool vote);

#define __syncthreads() (void)emulator_barrier(SOURCE_PLACE, false)
#define __syncthreads_or(vote) emulator_barrier(SOURCE_PLACE, vote)

/* The bits of the lane `offset` further on, or its own if that is outside its `width` lanes. */
uint64_t emulator_shuffle(source_place place, uint64_t bits, int offset, int width);

template <typename value>
static value shuffled(source_place place, int direction, value mine, unsigned distance,
                      int width = warpSize)
{
    uint64_t bits = 0;
    static_assert(sizeof mine <= sizeof bits, "for numbers");
    memcpy(&bits, &mine, sizeof mine);
    bits = emulator_shuffle(place, bits, direction * (int)distance, width);
    memcpy(&mine, &bits, sizeof mine);
    return mine;
}

#define __shfl_up(...) shuffled(SOURCE_PLACE, -1, __VA_ARGS__)
#define __shfl_down(...) shuffled(SOURCE_PLACE, 1, __VA_ARGS__)

/* A thread that reads the clock is waiting for something, so the others get a turn. */
long long clock64();

static inline void __threadfence_system()
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* ---- Atomics. Threads take turns only where they meet. ---- */

#define ATOMIC(name, type, result)                                                                 \
    static inline type name(type *at, type given)                                                  \
    {                                                                                              \
        const type old = *at;                                                                      \
        *at = result;                                                                              \
        return old;                                                                                \
    }
#define ATOMICS(type)                                                                              \
    ATOMIC(atomicAdd, type, old + given)                                                           \
    ATOMIC(atomicMin, type, std::min(old, given))                                                  \
    ATOMIC(atomicMax, type, std::max(old, given))
ATOMICS(int)
ATOMICS(unsigned)
ATOMICS(unsigned long long)
#undef ATOMICS
#undef ATOMIC

/* ---- Arithmetic ---- */

using std::max;
using std::min;

static inline unsigned __popc(unsigned bits)
{
    return __builtin_popcount(bits);
}

static inline int __clz(int bits)
{
    return bits ? __builtin_clz(bits) : 32;
}

#define __double_as_longlong(value) __builtin_bit_cast(long long, value)
#define __longlong_as_double(bits) __builtin_bit_cast(double, bits)

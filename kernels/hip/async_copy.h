/* Copies from global to shared memory that hold no register while they travel. NVIDIA GPUs can do
 * it from compute capability 8.0 on, and elsewhere these are ordinary copies. */
#pragma once

#include "code_version.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define COPIES_ARE_ASYNC
#endif

template <typename value>
__device__ static inline void async_copy(value *shared, const value *global)
{
#ifdef COPIES_ARE_ASYNC
    static_assert(sizeof(value) == 16, "for 16-byte values");
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(shared)),
                 "l"(global)
                 : "memory");
#else
    *shared = *global;
#endif
}

/* The thread's copies since the last call make a group. */
__device__ static inline void async_end_group()
{
#ifdef COPIES_ARE_ASYNC
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/* Wait until no more than its latest few groups are still under way. */
template <int LATEST>
__device__ static inline void async_wait()
{
#ifdef COPIES_ARE_ASYNC
    asm volatile("cp.async.wait_group %0;" ::"n"(LATEST) : "memory");
#endif
}

/* Whether this GPU can run a kernel with such copies, and with that much more shared memory. */
template <auto kernel>
static bool async_prepare(int shared_bytes)
{
    if (code_version<kernel>() < 80)
        return false;
    const hipError_t result = hipFuncSetAttribute(
        (const void *)kernel, hipFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
    (void)hipGetLastError(); /* or the next launch would report a refusal */
    return result == hipSuccess;
}

/* Lets one header serve the C17 host code and both back ends. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <hip/hip_runtime.h>
#define SHARED_INLINE __host__ __device__ static inline
#define DEVICE_INLINE __device__ static inline
#define C_LINKAGE extern "C"
#else
#define SHARED_INLINE static inline
#define DEVICE_INLINE static inline
#define C_LINKAGE
#endif

SHARED_INLINE int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

SHARED_INLINE int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For count >= 0 and unit > 0. */
SHARED_INLINE int64_t divide_up(int64_t count, int64_t unit)
{
    return (count + unit - 1) / unit;
}

SHARED_INLINE int64_t round_up(int64_t count, int64_t unit)
{
    return divide_up(count, unit) * unit;
}

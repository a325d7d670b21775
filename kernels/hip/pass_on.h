/* Values that a thread holds on their way from device memory to shared memory. */
#pragma once

#include "gpu.h"

/* AMD's compiler keeps a struct that is only ever copied whole in memory, and not in registers. */
template <typename value>
__device__ static inline value load_to_pass_on(const value *from)
{
#ifdef __HIP_PLATFORM_AMD__
    typedef int __attribute__((vector_size(sizeof(value)), may_alias)) words;
    value held;
    *(words *)&held = *(const words *)from;
    return held;
#else
    return *from;
#endif
}

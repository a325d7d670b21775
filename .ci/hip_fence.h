/* The headers of HIP 5 take this fence from the device library, which in ROCm 6 no longer has it.
 */
#pragma once

#include <hip/hip_runtime.h>

#define FENCE(scope)                                                                               \
    (order == __memory_order_acquire   ? __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope)           \
     : order == __memory_order_release ? __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope)           \
                                       : __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope))

extern "C" __device__ __forceinline__ void
__atomic_work_item_fence(__cl_mem_fence_flags, __memory_order order, __memory_scope scope)
{
    if (scope == __memory_scope_work_group)
        FENCE("workgroup");
    else if (scope == __memory_scope_device)
        FENCE("agent");
    else
        FENCE("");
}

#undef FENCE

/* HIP on NVIDIA without a HIP installation: the calls that we use, under their CUDA names.
 * Configure with MINIAPP_HIP_ROOT to use a site's own HIP instead. */
#pragma once

#include <cuda_fp16.h> /* declares shuffles, so it must come before the macros below */
#include <cuda_runtime.h>
#include <stdint.h>

/* As in a real HIP, this is not CUDA's type, so code that mixes the two does not compile. */
enum class hipError_t : int {};

constexpr hipError_t hipCUDAErrorTohipError(cudaError_t result)
{
    return (hipError_t)result;
}

#define AS_HIP hipCUDAErrorTohipError

static inline const char *hipGetErrorString(hipError_t result)
{
    return cudaGetErrorString((cudaError_t)result);
}

#define hipDeviceProp_t cudaDeviceProp
#define hipEvent_t cudaEvent_t
#define hipFuncAttributes cudaFuncAttributes
#define hipIpcMemHandle_t cudaIpcMemHandle_t
#define hipStream_t cudaStream_t

#define hipDeviceAttributeClockRate cudaDevAttrClockRate
#define hipErrorNotReady AS_HIP(cudaErrorNotReady)
#define hipEventDefault cudaEventDefault
#define hipEventDisableTiming cudaEventDisableTiming
#define hipFuncAttributeMaxDynamicSharedMemorySize cudaFuncAttributeMaxDynamicSharedMemorySize
#define hipHostMallocCoherent cudaHostAllocDefault
#define hipHostMallocDefault cudaHostAllocDefault
#define hipHostRegisterDefault cudaHostRegisterDefault
#define hipIpcMemLazyEnablePeerAccess cudaIpcMemLazyEnablePeerAccess
#define hipMemcpyDefault cudaMemcpyDefault
#define hipStreamNonBlocking cudaStreamNonBlocking
#define hipSuccess AS_HIP(cudaSuccess)

#define hipDeviceGetAttribute(...) AS_HIP(cudaDeviceGetAttribute(__VA_ARGS__))
#define hipDeviceGetPCIBusId(...) AS_HIP(cudaDeviceGetPCIBusId(__VA_ARGS__))
#define hipDeviceGetStreamPriorityRange(...) AS_HIP(cudaDeviceGetStreamPriorityRange(__VA_ARGS__))
#define hipEventCreate(...) AS_HIP(cudaEventCreate(__VA_ARGS__))
#define hipEventCreateWithFlags(...) AS_HIP(cudaEventCreateWithFlags(__VA_ARGS__))
#define hipEventDestroy(...) AS_HIP(cudaEventDestroy(__VA_ARGS__))
#define hipEventElapsedTime(...) AS_HIP(cudaEventElapsedTime(__VA_ARGS__))
#define hipEventQuery(...) AS_HIP(cudaEventQuery(__VA_ARGS__))
#define hipEventRecord(...) AS_HIP(cudaEventRecord(__VA_ARGS__))
#define hipFree(...) AS_HIP(cudaFree(__VA_ARGS__))
#define hipFuncGetAttributes(...) AS_HIP(cudaFuncGetAttributes(__VA_ARGS__))
#define hipFuncSetAttribute(...) AS_HIP(cudaFuncSetAttribute(__VA_ARGS__))
#define hipGetDeviceCount(...) AS_HIP(cudaGetDeviceCount(__VA_ARGS__))
#define hipGetDeviceProperties(...) AS_HIP(cudaGetDeviceProperties(__VA_ARGS__))
#define hipGetLastError(...) AS_HIP(cudaGetLastError(__VA_ARGS__))
#define hipHostFree(...) AS_HIP(cudaFreeHost(__VA_ARGS__))
#define hipHostGetDevicePointer(...) AS_HIP(cudaHostGetDevicePointer(__VA_ARGS__))
#define hipHostMalloc(...) AS_HIP(cudaHostAlloc(__VA_ARGS__))
#define hipHostRegister(...) AS_HIP(cudaHostRegister(__VA_ARGS__))
#define hipHostUnregister(...) AS_HIP(cudaHostUnregister(__VA_ARGS__))
#define hipIpcCloseMemHandle(...) AS_HIP(cudaIpcCloseMemHandle(__VA_ARGS__))
#define hipIpcGetMemHandle(...) AS_HIP(cudaIpcGetMemHandle(__VA_ARGS__))
#define hipIpcOpenMemHandle(...) AS_HIP(cudaIpcOpenMemHandle(__VA_ARGS__))
#define hipMalloc(...) AS_HIP(cudaMalloc(__VA_ARGS__))
#define hipMemGetInfo(...) AS_HIP(cudaMemGetInfo(__VA_ARGS__))
#define hipMemcpy2DAsync(...) AS_HIP(cudaMemcpy2DAsync(__VA_ARGS__))
#define hipMemcpyAsync(...) AS_HIP(cudaMemcpyAsync(__VA_ARGS__))
#define hipMemsetAsync(...) AS_HIP(cudaMemsetAsync(__VA_ARGS__))
#define hipOccupancyMaxActiveBlocksPerMultiprocessor(...)                                          \
    AS_HIP(cudaOccupancyMaxActiveBlocksPerMultiprocessor(__VA_ARGS__))
#define hipSetDevice(...) AS_HIP(cudaSetDevice(__VA_ARGS__))
#define hipStreamCreateWithPriority(...) AS_HIP(cudaStreamCreateWithPriority(__VA_ARGS__))
#define hipStreamDestroy(...) AS_HIP(cudaStreamDestroy(__VA_ARGS__))
#define hipStreamQuery(...) AS_HIP(cudaStreamQuery(__VA_ARGS__))
#define hipStreamSynchronize(...) AS_HIP(cudaStreamSynchronize(__VA_ARGS__))
#define hipStreamWaitEvent(...) AS_HIP(cudaStreamWaitEvent(__VA_ARGS__))

/* These two are calls of the driver, which a machine that only builds need not have. */
static inline hipError_t driver_stream_value(const char *name, hipStream_t queue, void *word,
                                             uint64_t value, unsigned flags)
{
    void *call = nullptr;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion(name, &call, 12000, cudaEnableDefault);
#elif CUDART_VERSION >= 11030
    cudaGetDriverEntryPoint(name, &call, cudaEnableDefault);
#endif
    return AS_HIP(call ? (cudaError_t)((int (*)(hipStream_t, void *, uint64_t, unsigned))call)(
                             queue, word, value, flags)
                       : cudaErrorNotSupported);
}

#define hipStreamWaitValueGte 0
#define hipStreamWaitValue64(queue, word, value, flags, mask)                                      \
    driver_stream_value("cuStreamWaitValue64", queue, word, value, flags)
#define hipStreamWriteValue64(...) driver_stream_value("cuStreamWriteValue64", __VA_ARGS__)

#define hipLaunchKernelGGL(kernel, blocks, threads, shared_bytes, queue, ...)                      \
    kernel<<<blocks, threads, shared_bytes, queue>>>(__VA_ARGS__)

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

/* Our kernels shuffle only where the whole warp does. */
#define __shfl_up(...) __shfl_up_sync(~0U, __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(~0U, __VA_ARGS__)

#include "first_course.h"

/* Launches that get a kernel ready while the one before it in the stream still runs. Between short
 * kernels this saves most of the gap. NVIDIA GPUs can do it from compute capability 9.0 on, and
 * elsewhere these are ordinary launches. */
#pragma once

#include "code_version.h"

/* A kernel for launch_early() must call this before it touches memory. */
__device__ static inline void await_earlier_kernels()
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

template <auto kernel, typename... arguments>
static void launch_early(unsigned blocks, unsigned threads, stream queue, const arguments &...given)
{
#if defined(CUDART_VERSION) && CUDART_VERSION >= 11080
    /* Code for an older GPU runs on a newer one too, but does not wait. */
    const bool waits = code_version<kernel>() >= 90;
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t launch = {blocks, threads, 0, gpu.stream[queue], &early, waits};
    HIP_CHECK(hipCUDAErrorTohipError(cudaLaunchKernelEx(&launch, kernel, given...)));
#else
    LAUNCH(kernel, blocks, threads, queue, given...);
#endif
}

/* The HIP that a first course teaches, beyond what miniapp itself uses, for kernels of your own. */
#pragma once

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#define hipLaunchKernelGGL(kernel, blocks, threads, shared_bytes, queue, ...)                      \
    kernel<<<blocks, threads, shared_bytes, queue>>>(__VA_ARGS__)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#define hipMemcpyKind cudaMemcpyKind
#define hipMemcpyHostToHost cudaMemcpyHostToHost
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyDeviceToDevice cudaMemcpyDeviceToDevice
#define hipStreamDefault cudaStreamDefault
#define hipGetErrorName(result) cudaGetErrorName((cudaError_t)(result))

#define hipDeviceCanAccessPeer(...) AS_HIP(cudaDeviceCanAccessPeer(__VA_ARGS__))
#define hipDeviceEnablePeerAccess(...) AS_HIP(cudaDeviceEnablePeerAccess(__VA_ARGS__))
#define hipDeviceReset(...) AS_HIP(cudaDeviceReset(__VA_ARGS__))
#define hipDeviceSynchronize(...) AS_HIP(cudaDeviceSynchronize(__VA_ARGS__))
#define hipEventSynchronize(...) AS_HIP(cudaEventSynchronize(__VA_ARGS__))
#define hipFreeAsync(...) AS_HIP(cudaFreeAsync(__VA_ARGS__))
#define hipFreeHost(...) AS_HIP(cudaFreeHost(__VA_ARGS__))
#define hipGetDevice(...) AS_HIP(cudaGetDevice(__VA_ARGS__))
#define hipMallocAsync(...) AS_HIP(cudaMallocAsync(__VA_ARGS__))
#define hipMallocHost(...) AS_HIP(cudaMallocHost(__VA_ARGS__))
#define hipMallocManaged(...) AS_HIP(cudaMallocManaged(__VA_ARGS__))
#define hipMallocPitch(...) AS_HIP(cudaMallocPitch(__VA_ARGS__))
#define hipMemPrefetchAsync(...) AS_HIP(cudaMemPrefetchAsync(__VA_ARGS__))
#define hipMemcpy(...) AS_HIP(cudaMemcpy(__VA_ARGS__))
#define hipMemcpy2D(...) AS_HIP(cudaMemcpy2D(__VA_ARGS__))
#define hipMemcpyFromSymbol(...) AS_HIP(cudaMemcpyFromSymbol(__VA_ARGS__))
#define hipMemcpyPeer(...) AS_HIP(cudaMemcpyPeer(__VA_ARGS__))
#define hipMemcpyToSymbol(...) AS_HIP(cudaMemcpyToSymbol(__VA_ARGS__))
#define hipMemset(...) AS_HIP(cudaMemset(__VA_ARGS__))
#define hipPeekAtLastError(...) AS_HIP(cudaPeekAtLastError(__VA_ARGS__))
#define hipRuntimeGetVersion(...) AS_HIP(cudaRuntimeGetVersion(__VA_ARGS__))
#define hipStreamCreate(...) AS_HIP(cudaStreamCreate(__VA_ARGS__))
#define hipStreamCreateWithFlags(...) AS_HIP(cudaStreamCreateWithFlags(__VA_ARGS__))

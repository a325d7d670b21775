/* HIP as a first course teaches it. .ci/headers compiles it for both vendors. */
#include <hip/hip_runtime.h>

__global__ static void saxpy(int n, float a, const float *x, float *y)
{
    const int stride = (int)(hipGridDim_x * hipBlockDim_x);
    for (int i = (int)(hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x); i < n; i += stride)
        y[i] += a * x[i];
}

#define TRY(call)                                                                                  \
    if ((call) != hipSuccess)                                                                      \
    return -1

/* Returns the milliseconds, or -1. */
float time_saxpy(int n, const float *x, float *y)
{
    const size_t bytes = (size_t)n * sizeof(float);
    float *x_d, *y_d, milliseconds;
    int device;
    hipStream_t stream;
    hipEvent_t start, stop;
    TRY(hipGetDevice(&device));
    TRY(hipMalloc((void **)&x_d, bytes));
    TRY(hipMallocManaged((void **)&y_d, bytes));
    TRY(hipMemcpy(x_d, x, bytes, hipMemcpyHostToDevice));
    TRY(hipMemset(y_d, 0, bytes));
    TRY(hipStreamCreate(&stream));
    TRY(hipEventCreate(&start));
    TRY(hipEventCreate(&stop));

    TRY(hipEventRecord(start, stream));
    hipLaunchKernelGGL(saxpy, dim3(32), dim3(256), 0, stream, n, 2.0F, x_d, y_d);
    saxpy<<<32, 256, 0, stream>>>(n, 3.0F, x_d, y_d);
    TRY(hipPeekAtLastError());
    TRY(hipEventRecord(stop, stream));
    TRY(hipMemcpyAsync(y, y_d, bytes, hipMemcpyDeviceToHost, stream));
    TRY(hipEventSynchronize(stop));
    TRY(hipEventElapsedTime(&milliseconds, start, stop));
    TRY(hipDeviceSynchronize());

    TRY(hipEventDestroy(start));
    TRY(hipEventDestroy(stop));
    TRY(hipStreamDestroy(stream));
    TRY(hipFree(x_d));
    TRY(hipFree(y_d));
    return milliseconds;
}

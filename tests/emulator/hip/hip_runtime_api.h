/* The calls of HIP's runtime that we use. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <functional>

struct dim3 {
    unsigned x, y, z; // NOLINT(misc-non-private-member-variables-in-classes)
    constexpr dim3(unsigned x_ = 1, unsigned y_ = 1, unsigned z_ = 1) : x(x_), y(y_), z(z_)
    {
    }
};

/* hipGetErrorString() says what the latest refusal was. */
enum hipError_t { hipSuccess, hipErrorNotReady, hipErrorRefused };

hipError_t hipGetLastError();
const char *hipGetErrorString(hipError_t error);

/* ---- Devices ---- */

struct hipDeviceProp_t {
    char name[256];
    int multiProcessorCount;
};

enum hipDeviceAttribute_t { hipDeviceAttributeClockRate };

hipError_t hipGetDeviceCount(int *count);
hipError_t hipSetDevice(int device);
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device);
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device);
hipError_t hipDeviceGetPCIBusId(char *text, int length, int device);

/* ---- Streams and events ---- */

typedef struct emulated_stream *hipStream_t;
typedef struct emulated_event *hipEvent_t;

enum { hipStreamNonBlocking = 1, hipStreamWaitValueGte = 0 };
enum { hipEventDefault, hipEventDisableTiming };

hipError_t hipDeviceGetStreamPriorityRange(int *lowest, int *highest);
hipError_t hipStreamCreateWithPriority(hipStream_t *queue, unsigned flags, int priority);
hipError_t hipStreamDestroy(hipStream_t queue);
hipError_t hipStreamSynchronize(hipStream_t queue);
hipError_t hipStreamWaitEvent(hipStream_t queue, hipEvent_t event, unsigned flags);
hipError_t hipStreamWriteValue64(hipStream_t queue, void *word, uint64_t value, unsigned flags);
hipError_t hipStreamWaitValue64(hipStream_t queue, void *word, uint64_t value, unsigned flags,
                                uint64_t mask);
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags);
hipError_t hipEventQuery(hipEvent_t event);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t queue);
hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t from, hipEvent_t to);

/* ---- Memory ---- */

enum { hipHostMallocCoherent = 0, hipHostRegisterDefault = 0, hipDeviceMallocFinegrained = 1 };
enum hipMemcpyKind { hipMemcpyDefault };

hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes);
hipError_t hipMalloc(void **memory, size_t bytes);
hipError_t hipExtMallocWithFlags(void **memory, size_t bytes, unsigned flags);
hipError_t hipFree(void *memory);
hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned flags);
hipError_t hipHostFree(void *memory);
hipError_t hipHostRegister(void *memory, size_t bytes, unsigned flags);
hipError_t hipHostUnregister(void *memory);
hipError_t hipHostGetDevicePointer(void **seen, void *memory, unsigned flags);
hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t queue);
hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t row_bytes, size_t rows, hipMemcpyKind kind, hipStream_t queue);
hipError_t hipMemsetAsync(void *memory, int value, size_t bytes, hipStream_t queue);

/* ---- Memory of other processes ---- */

struct hipIpcMemHandle_t {
    int64_t bytes;
    char opaque[56];
};

enum { hipIpcMemLazyEnablePeerAccess = 1 };

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *memory);
hipError_t hipIpcOpenMemHandle(void **memory, hipIpcMemHandle_t handle, unsigned flags);
hipError_t hipIpcCloseMemHandle(void *memory);

/* ---- Kernels ---- */

struct hipFuncAttributes {
    int ptxVersion;
};

enum hipFuncAttribute { hipFuncAttributeMaxDynamicSharedMemorySize };

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel);
hipError_t hipFuncSetAttribute(const void *kernel, hipFuncAttribute attribute, int value);

template <typename kernel_pointer>
static hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, kernel_pointer, int,
                                                               size_t)
{
    *blocks = 1;
    return hipSuccess;
}

void emulator_launch(const void *kernel, dim3 blocks, dim3 threads, size_t shared_bytes,
                     hipStream_t queue, const std::function<void()> &body);

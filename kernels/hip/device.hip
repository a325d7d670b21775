/* The GPU as a device: selection, memory, streams and profiler ranges. */
#include "gpu.h"

#include <stdio.h>

#if defined(MINIAPP_NVTX)
#include <nvtx3/nvToolsExt.h>
#define RANGE_PUSH(name) nvtxRangePushA(name)
#define RANGE_POP() nvtxRangePop()
#elif defined(MINIAPP_ROCTX)
#include <roctracer/roctx.h>
#define RANGE_PUSH(name) roctxRangePushA(name)
#define RANGE_POP() roctxRangePop()
#else
#define RANGE_PUSH(name) (void)(name)
#define RANGE_POP()
#endif

gpu_state gpu;

static void (*on_failure)(const char *call, const char *cause);
static hipEvent_t background_begin, background_end;

void gpu_fail(const char *call, const char *cause)
{
    on_failure(call, cause);
}

void gpu_check(hipError_t result, const char *call)
{
    if (result != hipSuccess)
        gpu_fail(call, hipGetErrorString(result));
}

const char *device_backend(void)
{
    return MINIAPP_BACKEND;
}

bool device_is_gpu(void)
{
    return true;
}

void device_on_failure(void (*handler)(const char *call, const char *cause))
{
    on_failure = handler;
}

int device_count(const char **cause)
{
    int count = 0;
    const hipError_t result = hipGetDeviceCount(&count);
    *cause = result == hipSuccess ? "none is visible" : hipGetErrorString(result);
    return result == hipSuccess ? count : 0;
}

void device_select(int index)
{
    HIP_CHECK(hipSetDevice(index));
    HIP_CHECK(hipFree(nullptr)); /* creates the context, which is otherwise made on first use */
}

void device_open(int index, int /* cores */, device_info *info)
{
    device_select(index);
    hipDeviceProp_t properties;
    HIP_CHECK(hipGetDeviceProperties(&properties, index));
    gpu.processors = properties.multiProcessorCount;
    gpu.partials = device_alloc_pinned(GPU_PARTIALS_BYTES);

    int lowest, highest;
    HIP_CHECK(hipDeviceGetStreamPriorityRange(&lowest, &highest));
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        HIP_CHECK(hipStreamCreateWithPriority(&gpu.stream[stream], hipStreamNonBlocking,
                                              stream == STREAM_MAIN ? lowest : highest));
    HIP_CHECK(hipEventCreate(&background_begin));
    HIP_CHECK(hipEventCreate(&background_end));

    size_t free_bytes, total_bytes;
    HIP_CHECK(hipMemGetInfo(&free_bytes, &total_bytes));
    *info = {};
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    HIP_CHECK(hipDeviceGetPCIBusId(info->address, sizeof info->address, index));
    info->total_bytes = (int64_t)total_bytes;
    info->free_bytes = (int64_t)free_bytes;
    info->threads = 1;
}

void device_close(void)
{
    HIP_CHECK(hipEventDestroy(background_begin));
    HIP_CHECK(hipEventDestroy(background_end));
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        HIP_CHECK(hipStreamDestroy(gpu.stream[stream]));
    device_free_pinned(gpu.partials);
}

void *device_alloc(int64_t bytes)
{
    const size_t size = (size_t)max64(bytes, 1);
    void *memory = nullptr;
    HIP_CHECK(hipMalloc(&memory, size));
    device_fill(memory, 0, (int64_t)size, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    return memory;
}

void device_free(void *memory)
{
    HIP_CHECK(hipFree(memory));
}

void *device_alloc_pinned(int64_t bytes)
{
    void *memory = nullptr;
    HIP_CHECK(hipHostMalloc(&memory, (size_t)max64(bytes, 1), hipHostMallocDefault));
    return memory;
}

void device_free_pinned(void *memory)
{
    HIP_CHECK(hipHostFree(memory));
}

bool device_pin(void *memory, int64_t bytes)
{
    if (hipHostRegister(memory, (size_t)bytes, hipHostRegisterDefault) == hipSuccess)
        return true;
    (void)hipGetLastError(); /* or the next launch would report it */
    return false;
}

void device_unpin(void *memory)
{
    HIP_CHECK(hipHostUnregister(memory));
}

void device_copy(void *to, const void *from, int64_t bytes, stream queue)
{
    HIP_CHECK(hipMemcpyAsync(to, from, (size_t)bytes, hipMemcpyDefault, gpu.stream[queue]));
}

void device_copy_rows(void *to, int64_t to_pitch, const void *from, int64_t from_pitch,
                      int64_t row_bytes, int64_t rows, stream queue)
{
    HIP_CHECK(hipMemcpy2DAsync(to, (size_t)to_pitch, from, (size_t)from_pitch, (size_t)row_bytes,
                               (size_t)rows, hipMemcpyDefault, gpu.stream[queue]));
}

void device_fill(void *memory, int value, int64_t bytes, stream queue)
{
    HIP_CHECK(hipMemsetAsync(memory, value, (size_t)bytes, gpu.stream[queue]));
}

void device_wait(stream queue)
{
    HIP_CHECK(hipStreamSynchronize(gpu.stream[queue]));
}

void device_background_begin(void)
{
    HIP_CHECK(hipEventRecord(background_begin, gpu.stream[STREAM_MAIN]));
}

void device_background_end(void)
{
    HIP_CHECK(hipEventRecord(background_end, gpu.stream[STREAM_MAIN]));
}

double device_background_seconds(void)
{
    float milliseconds = 0;
    HIP_CHECK(hipEventElapsedTime(&milliseconds, background_begin, background_end));
    return 1e-3 * milliseconds;
}

void device_range_push(const char *name)
{
    RANGE_PUSH(name);
}

void device_range_pop(void)
{
    RANGE_POP();
}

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
static void (*on_wait)(void);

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
    int kilohertz;
    HIP_CHECK(hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeClockRate, index));
    gpu.hertz = 1e3 * kilohertz;
    gpu.partials = device_alloc_pinned(GPU_PARTIALS_BYTES);

    int lowest, highest;
    HIP_CHECK(hipDeviceGetStreamPriorityRange(&lowest, &highest));
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        HIP_CHECK(hipStreamCreateWithPriority(&gpu.stream[stream], hipStreamNonBlocking,
                                              stream == STREAM_MAIN ? lowest : highest));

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
    /* On AMD the default may be memory whose changes show only between kernels. */
    HIP_CHECK(hipHostMalloc(&memory, (size_t)max64(bytes, 1), hipHostMallocCoherent));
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

static void *as_the_gpu_sees(void *pinned)
{
    void *seen;
    HIP_CHECK(hipHostGetDevicePointer(&seen, pinned, 0));
    return seen;
}

void device_set_counter(uint64_t *counter, uint64_t value, stream queue)
{
    HIP_CHECK(hipStreamWriteValue64(gpu.stream[queue], as_the_gpu_sees(counter), value, 0));
}

void device_await_counter(uint64_t *counter, uint64_t value, stream queue)
{
    HIP_CHECK(hipStreamWaitValue64(gpu.stream[queue], as_the_gpu_sees(counter), value,
                                   hipStreamWaitValueGte, UINT64_MAX));
}

void device_on_wait(void (*handler)(void))
{
    on_wait = handler;
}

void device_wait(stream queue)
{
    if (gpu.watch_stream)
        gpu.watch_stream(gpu.stream[queue]);
    HIP_CHECK(hipStreamSynchronize(gpu.stream[queue]));
    if (on_wait)
        on_wait();
}

void device_progress(void)
{
}

device_event *device_event_create(bool timed)
{
    hipEvent_t event;
    HIP_CHECK(hipEventCreateWithFlags(&event, timed ? hipEventDefault : hipEventDisableTiming));
    return (device_event *)event;
}

void device_event_destroy(device_event *event)
{
    HIP_CHECK(hipEventDestroy((hipEvent_t)event));
}

void device_record(device_event *event, stream queue)
{
    HIP_CHECK(hipEventRecord((hipEvent_t)event, gpu.stream[queue]));
}

void device_await(stream queue, device_event *event)
{
    HIP_CHECK(hipStreamWaitEvent(gpu.stream[queue], (hipEvent_t)event, 0));
}

bool gpu_is_ready(hipError_t answer)
{
    if (answer == hipErrorNotReady)
        (void)hipGetLastError();
    else
        gpu_check(answer, "asking after the GPU's work");
    return answer == hipSuccess;
}

bool device_has_reached(device_event *event)
{
    return gpu_is_ready(hipEventQuery((hipEvent_t)event));
}

double device_seconds_between(device_event *from, device_event *to)
{
    float milliseconds = 0;
    HIP_CHECK(hipEventElapsedTime(&milliseconds, (hipEvent_t)from, (hipEvent_t)to));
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

/* Device memory that other processes map by HIP IPC. */
#include "gpu.h"

#include <string.h>

static_assert(sizeof(hipIpcMemHandle_t) <= sizeof device_share::handle, "room for a handle");

/* The driver carves smaller allocations from one block, and shares only whole blocks. */
constexpr int64_t BLOCK_BYTES = 2 << 20;

static const char *cause_of(hipError_t result)
{
    (void)hipGetLastError(); /* or the next launch would report it */
    return result == hipSuccess ? nullptr : hipGetErrorString(result);
}

/* On AMD, another GPU's writes to ordinary memory show only after a kernel has ended. */
static hipError_t allocate(void **memory, size_t bytes)
{
#ifdef __HIP_PLATFORM_AMD__
    return hipExtMallocWithFlags(memory, bytes, hipDeviceMallocFinegrained);
#else
    return hipMalloc(memory, bytes);
#endif
}

const char *device_share_create(device_share *share, int64_t bytes)
{
    *share = {nullptr, bytes, {}};
    void *memory;
    if (const char *cause = cause_of(allocate(&memory, (size_t)round_up(bytes, BLOCK_BYTES))))
        return cause;
    hipIpcMemHandle_t handle;
    if (const char *cause = cause_of(hipIpcGetMemHandle(&handle, memory))) {
        device_free(memory);
        return cause;
    }
    memcpy(share->handle, &handle, sizeof handle);
    share->memory = memory;
    device_fill(memory, 0, bytes, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    return nullptr;
}

const char *device_share_attach(device_share *share)
{
    hipIpcMemHandle_t handle;
    memcpy(&handle, share->handle, sizeof handle);
    void *memory;
    const char *cause =
        cause_of(hipIpcOpenMemHandle(&memory, handle, hipIpcMemLazyEnablePeerAccess));
    share->memory = cause ? nullptr : memory;
    return cause;
}

void device_share_detach(device_share *share)
{
    if (share->memory)
        HIP_CHECK(hipIpcCloseMemHandle(share->memory));
    share->memory = nullptr;
}

void device_share_destroy(device_share *share)
{
    device_free(share->memory);
    share->memory = nullptr;
}

/* Device memory comes from the heap, where ASan guards it. Whole blocks, which other processes may
 * map, do not. */
#include "borrowed.h"
#include "emulator.h"

#include <stdlib.h>

#include <map>

constexpr size_t DEVICE_BYTES = 512 << 20, BLOCK_BYTES = 2 << 20, ALIGNMENT = 256;

typedef std::map<void *, size_t> allocations;
static allocations on_device, pinned, registered;
static std::map<void *, device_share> blocks, attached;

static hipError_t allocate(allocations &kind, void **memory, size_t bytes)
{
    if (&kind == &on_device && bytes % BLOCK_BYTES == 0) {
        device_share share;
        if (const char *cause = device_share_create(&share, (int64_t)bytes))
            return refuse(cause);
        blocks[ *memory = share.memory] = share;
    } else if (posix_memalign(memory, ALIGNMENT, bytes) != 0) {
        return refuse("out of memory");
    }
    memset(*memory, GARBAGE, bytes);
    kind[*memory] = bytes;
    return hipSuccess;
}

static hipError_t release(allocations &kind, void *memory)
{
    if (memory && !kind.erase(memory))
        return refuse("freeing what was not allocated so");
    const hipError_t result = finish_all_streams();
    if (const auto block = blocks.extract(memory))
        device_share_destroy(&block.mapped());
    else
        free(memory);
    return result;
}

hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    *free_bytes = *total_bytes = DEVICE_BYTES;
    for (const auto &[memory, bytes] : on_device)
        *free_bytes -= bytes;
    return hipSuccess;
}

hipError_t hipMalloc(void **memory, size_t bytes)
{
    size_t free_bytes, total_bytes;
    hipMemGetInfo(&free_bytes, &total_bytes);
    return bytes <= free_bytes ? allocate(on_device, memory, bytes) : refuse("out of memory");
}

hipError_t hipExtMallocWithFlags(void **memory, size_t bytes, unsigned)
{
    return hipMalloc(memory, bytes);
}

hipError_t hipFree(void *memory)
{
    return release(on_device, memory);
}

hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned)
{
    return allocate(pinned, memory, bytes);
}

hipError_t hipHostFree(void *memory)
{
    return release(pinned, memory);
}

hipError_t hipHostRegister(void *memory, size_t bytes, unsigned)
{
    return registered.emplace(memory, bytes).second ? hipSuccess : refuse("already registered");
}

hipError_t hipHostUnregister(void *memory)
{
    return registered.erase(memory) ? hipSuccess : refuse("not registered");
}

hipError_t hipHostGetDevicePointer(void **seen, void *memory, unsigned)
{
    *seen = memory;
    for (const allocations *kind : {&pinned, &registered})
        for (const auto &[first, bytes] : *kind)
            if ((uintptr_t)memory - (uintptr_t)first < bytes)
                return hipSuccess;
    return refuse("host memory that is not pinned");
}

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t row_bytes, size_t rows, hipMemcpyKind, hipStream_t queue)
{
    if (row_bytes > min(to_pitch, from_pitch))
        return refuse("rows that are longer than their pitch");
    enqueue(queue, [=] {
        for (size_t row = 0; row < rows && row_bytes > 0; row++)
            memcpy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, row_bytes);
        return "";
    });
    return hipSuccess;
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t queue)
{
    return hipMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, queue);
}

hipError_t hipMemsetAsync(void *memory, int value, size_t bytes, hipStream_t queue)
{
    enqueue(queue, [=] {
        std::fill_n((char *)memory, bytes, (char)value);
        return "";
    });
    return hipSuccess;
}

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *memory)
{
    if (!blocks.count(memory))
        return refuse("only whole blocks can be shared");
    handle->bytes = blocks[memory].bytes;
    memcpy(handle->opaque, blocks[memory].handle, sizeof handle->opaque);
    return hipSuccess;
}

hipError_t hipIpcOpenMemHandle(void **memory, hipIpcMemHandle_t handle, unsigned)
{
    for (const auto &[own, share] : blocks)
        if (memcmp(share.handle, handle.opaque, sizeof handle.opaque) == 0)
            return refuse("a process cannot open its own handle");
    device_share share = {nullptr, handle.bytes, {}};
    memcpy(share.handle, handle.opaque, sizeof handle.opaque);
    if (const char *cause = device_share_attach(&share))
        return refuse(cause);
    attached[ *memory = share.memory] = share;
    return hipSuccess;
}

hipError_t hipIpcCloseMemHandle(void *memory)
{
    const auto share = attached.extract(memory);
    if (!share)
        return refuse("closing what was not opened");
    device_share_detach(&share.mapped());
    return hipSuccess;
}

#include "base/memory.h"

#include "base/error.h"
#include "base/proc.h"
#include "base/text.h"
#include "base/ulimit.h"
#include "cgroup.h"
#include "device.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* The most that an allocator maps beyond what it is asked for. */
enum { ALLOCATOR_BYTES = 2 << 20 };

static int64_t device_bytes, peak_device_bytes, device_share = INT64_MAX;
static enum status shortage_status = STATUS_FAILED;

void memory_set_shortage_status(enum status status)
{
    shortage_status = status;
}

/* A plan is an estimate, and files are read before there is one. */
static void require_room(double bytes, bool on_gpu)
{
    const struct ulimit_room room = ulimit_room(on_gpu);
    bytes += ALLOCATOR_BYTES;
    if (room.bytes < INT64_MAX && bytes > (double)room.bytes)
        fail(shortage_status,
             "the problem is too large for the memory: a rank needs %s more and has %s left, "
             "under ulimit -%c. Raise that limit, or give each rank less of the problem.",
             text_bytes(bytes).text, text_bytes((double)room.bytes).text, room.option);
}

void *memory_resize(void *memory, int64_t count, int64_t item_bytes)
{
    void *resized = reallocarray(memory, (size_t)max64(count, 1), (size_t)item_bytes);
    if (resized)
        return resized;
    require_room((double)count * (double)item_bytes, false);
    fail(STATUS_FAILED, "out of host memory for %" PRId64 " items of %" PRId64 " bytes", count,
         item_bytes);
}

void *memory_grow(void *memory, int64_t count, int64_t item_bytes)
{
    const bool full = (count & (count - 1)) == 0; /* the room is always a power of two */
    return full ? memory_resize(memory, 2 * count, item_bytes) : memory;
}

void *memory_alloc(int64_t count, int64_t item_bytes)
{
    return memset(memory_resize(NULL, count, item_bytes), 0, (size_t)(count * item_bytes));
}

struct buffer buffer_create(enum memory_space space, int64_t bytes)
{
    require_room((double)bytes, space == MEMORY_DEVICE && device_is_gpu());
    if (space == MEMORY_PINNED)
        return (struct buffer){device_alloc_pinned(bytes), bytes, space, 0};
    device_bytes += bytes;
    peak_device_bytes = max64(peak_device_bytes, device_bytes);
    return (struct buffer){device_alloc(bytes), bytes, space, 0};
}

void buffer_destroy(struct buffer *buffer)
{
    if (!buffer->data)
        return;
    if (buffer->space == MEMORY_PINNED) {
        device_free_pinned(buffer->data);
    } else {
        device_texture_destroy(buffer->texture);
        device_free(buffer->data);
        device_bytes -= buffer->bytes;
    }
    *buffer = (struct buffer){0};
}

int64_t memory_with_slack(int64_t count)
{
    return count + count / 32 + 4096;
}

void *buffer_reserve(struct buffer *buffer, enum memory_space space, int64_t bytes)
{
    if (!buffer->data || bytes > buffer->bytes) {
        buffer_destroy(buffer);
        *buffer = buffer_create(space, memory_with_slack(bytes));
    }
    return buffer->data;
}

struct buffer buffer_upload(const void *host, int64_t bytes)
{
    const struct buffer buffer = buffer_create(MEMORY_DEVICE, bytes);
    device_copy(buffer.data, host, bytes, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    return buffer;
}

void buffer_download(void *host, const struct buffer *buffer)
{
    device_copy(host, buffer->data, buffer->bytes, STREAM_MAIN);
    device_wait(STREAM_MAIN);
}

void memory_set_device_share(int64_t bytes)
{
    device_share = bytes;
}

/* A little stays for the driver and for libraries. */
int64_t memory_device_left(void)
{
    return min64(device_share - device_share / 32 - device_bytes,
                 ulimit_room(device_is_gpu()).bytes - ALLOCATOR_BYTES);
}

/* A quarter stays for buffers that grow, and for the system's cache of the files being written. */
int64_t memory_to_spare(int ranks_on_node)
{
    const int64_t of_job =
        cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup") / ranks_on_node -
        proc_bytes("/proc/self/status", "VmRSS:");
    const int64_t of_node = proc_bytes("/proc/meminfo", "MemAvailable:") / ranks_on_node;
    return min64(min64(of_job, of_node), ulimit_room(false).bytes) / 4 * 3;
}

int64_t memory_peak_device_bytes(void)
{
    return peak_device_bytes;
}

int64_t memory_peak_host_bytes(void)
{
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0)
        fail(STATUS_FAILED, "getrusage failed: %s", strerror(errno));
    return (int64_t)usage.ru_maxrss * 1024;
}

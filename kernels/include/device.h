/* The device of this rank: a GPU, or the host's cores in the CPU back end.
 *
 * Work given to a stream runs in order, and may still be running when the call returns.
 * A failure goes to the handler of device_on_failure(). */
#pragma once

#include "portable.h"

enum stream {
    STREAM_MAIN,
    STREAM_URGENT, /* runs beside the main stream and gets free processors first */
    STREAM_UPLOAD, /* for copies to the device, beside those from it in another stream */
    STREAM_COUNT
};

/* Lets the host enqueue stages of a method that may turn out not to be wanted. An earlier stage
 * lowers *halt to the first that must not run, and kernels from that stage on do nothing. */
struct gate {
    uint64_t *halt; /* NULL for a gate that is always open */
    uint64_t stage;
};

#define GATE_NO_HALT UINT64_MAX

SHARED_INLINE bool gate_closes_at(struct gate gate, uint64_t halt)
{
    return gate.halt && halt <= gate.stage;
}

SHARED_INLINE bool gate_is_closed(struct gate gate)
{
    return gate.halt && gate_closes_at(gate, *gate.halt);
}

struct device_info {
    char name[256];
    char address[32]; /* ranks of a node that share a device see the same address */
    int64_t total_bytes;
    int64_t free_bytes;
    int threads; /* host threads that compute */
};

/* "cpu", "nvidia" or "amd". */
C_LINKAGE const char *device_backend(void);
C_LINKAGE bool device_is_gpu(void);

/* `handler` must not return. Call this first. */
C_LINKAGE void device_on_failure(void (*handler)(const char *call, const char *cause));

/* How many devices this process sees. With none, *cause says why. */
C_LINKAGE int device_count(const char **cause);

/* Make a device current, so that an MPI library that starts afterwards finds it. */
C_LINKAGE void device_select(int index);

/* Select a device and make it ready for work. `cores` is this rank's share of the host. */
C_LINKAGE void device_open(int index, int cores, struct device_info *info);
C_LINKAGE void device_close(void);

/* Zeroed device memory, aligned to at least 128 bytes. */
C_LINKAGE void *device_alloc(int64_t bytes);
C_LINKAGE void device_free(void *memory);

/* NVIDIA's texture unit is a second way to the L1 cache, so a kernel that is bound by scattered
 * loads gains by sending some of them there. This makes an array of 8- or 16-byte items readable
 * so, with READ_BY_TEXTURE. It returns 0 on other devices, and for too long an array. Destroying 0
 * does nothing. */
C_LINKAGE uint64_t device_texture_create(void *array, int64_t count, int item_bytes);
C_LINKAGE void device_texture_destroy(uint64_t texture);

/* Host memory that the device can copy to and from while it computes, and kernels can write. */
C_LINKAGE void *device_alloc_pinned(int64_t bytes);
C_LINKAGE void device_free_pinned(void *memory);

/* Pin host memory that came from elsewhere, for copies. Returns false if the driver will not. */
C_LINKAGE bool device_pin(void *memory, int64_t bytes);
C_LINKAGE void device_unpin(void *memory);

/* Either side may be host or device memory. Pitches are in bytes. */
C_LINKAGE void device_copy(void *to, const void *from, int64_t bytes, enum stream stream);
C_LINKAGE void device_copy_rows(void *to, int64_t to_pitch, const void *from, int64_t from_pitch,
                                int64_t row_bytes, int64_t rows, enum stream stream);

/* Copy a few aligned 4-byte words of device or pinned memory, in the main stream. Between kernels
 * it is quicker than device_copy(), which has to hand the stream to a copy engine and back. */
C_LINKAGE void device_copy_words(void *to, const void *from, int64_t bytes);

/* Set every byte to `value`. */
C_LINKAGE void device_fill(void *memory, int value, int64_t bytes, enum stream stream);

/* Replace each of `count` values by the sum of those before it, in the main stream. */
C_LINKAGE void device_prefix_sums(int32_t *values, int64_t count);

/* Block the host until the stream is idle. */
C_LINKAGE void device_wait(enum stream stream);

/* `handler` is called at the end of every such wait, also of those within other calls. */
C_LINKAGE void device_on_wait(void (*handler)(void));

/* Call it before the host blocks on another rank, which may need what is in our streams. A GPU
 * works on by itself, but the CPU back end may have put the work off. */
C_LINKAGE void device_progress(void);

/* ---- Events: marks in a stream ---- */

struct device_event;

C_LINKAGE struct device_event *device_event_create(bool timed);
C_LINKAGE void device_event_destroy(struct device_event *event);
C_LINKAGE void device_record(struct device_event *event, enum stream stream);

/* Later work in `stream` starts only after the work before the event's latest record. */
C_LINKAGE void device_await(enum stream stream, struct device_event *event);

C_LINKAGE bool device_has_reached(struct device_event *event);

/* Both are timed, and have been reached. */
C_LINKAGE double device_seconds_between(struct device_event *from, struct device_event *to);

/* ---- Counters in pinned memory, for streams of different processes ---- */

/* After the earlier work in the stream, whose results every device then sees. */
C_LINKAGE void device_set_counter(uint64_t *counter, uint64_t value, enum stream stream);

/* Later work starts once the counter is at least `value`. The wait leaves the device to other
 * processes, and has no deadline: only a thread that raises the counter can end it. */
C_LINKAGE void device_await_counter(uint64_t *counter, uint64_t value, enum stream stream);

/* ---- Memory that the devices of other processes on this node can write ---- */

struct device_share {
    void *memory; /* in this process; NULL if there is none */
    int64_t bytes;
    char handle[64]; /* the same in all processes */
};

/* These two return NULL, or the cause of their failure. The first makes zeroed memory. The second
 * maps another process's, given its `bytes` and `handle`. */
C_LINKAGE const char *device_share_create(struct device_share *share, int64_t bytes);
C_LINKAGE const char *device_share_attach(struct device_share *share);

/* All others must have detached before the owner destroys it. No stream may still use it. */
C_LINKAGE void device_share_detach(struct device_share *share);
C_LINKAGE void device_share_destroy(struct device_share *share);

/* Named ranges for a profiler's timeline (NVTX or ROCTX, where the build found one). */
C_LINKAGE void device_range_push(const char *name);
C_LINKAGE void device_range_pop(void);

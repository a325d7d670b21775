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

C_LINKAGE void device_wait(enum stream stream);

/* Bracket work in the main stream. Once it is done, device_background_seconds() tells how long it
 * ran while the host was free to do something else: never, in the CPU back end. */
C_LINKAGE void device_background_begin(void);
C_LINKAGE void device_background_end(void);
C_LINKAGE double device_background_seconds(void);

/* Named ranges for a profiler's timeline (NVTX or ROCTX, where the build found one). */
C_LINKAGE void device_range_push(const char *name);
C_LINKAGE void device_range_pop(void);

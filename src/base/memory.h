/* Allocation that either succeeds or ends the run, and a count of what the device holds. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* How a run ends that outgrows its ulimit: at first with STATUS_FAILED. STATUS_BAD_INPUT is for
 * as long as it has written nothing. */
void memory_set_shortage_status(enum status status);

/* Host memory, to be released with free(). memory_alloc() zeroes it. */
void *memory_alloc(int64_t count, int64_t item_bytes);
void *memory_resize(void *memory, int64_t count, int64_t item_bytes);

/* Make room for one more item in an array of `count` that has only ever grown by this call. */
void *memory_grow(void *memory, int64_t count, int64_t item_bytes);

enum memory_space { MEMORY_DEVICE, MEMORY_PINNED };

struct buffer {
    void *data;
    int64_t bytes;
    enum memory_space space;
    uint64_t texture; /* 0 unless its owner has made one, which goes with the buffer */
};

/* Device buffers start zeroed. Destroying a buffer that is all zeros does nothing. */
struct buffer buffer_create(enum memory_space space, int64_t bytes);
void buffer_destroy(struct buffer *buffer);

/* Make a buffer hold at least `bytes`, and return its data. One that grows loses its contents. */
void *buffer_reserve(struct buffer *buffer, enum memory_space space, int64_t bytes);

/* A new device buffer with a copy of host memory, and the way back. Both wait for the main stream.
 */
struct buffer buffer_upload(const void *host, int64_t bytes);
void buffer_download(void *host, const struct buffer *buffer);

/* With room to spare, so that what grows slowly is seldom moved. */
int64_t memory_with_slack(int64_t count);

/* The device memory that this rank may have in all, and how much of that is left. */
void memory_set_device_share(int64_t bytes);
int64_t memory_device_left(void);

/* The host memory that this rank could take for something it can do without, if the others on its
 * node did the same. */
int64_t memory_to_spare(int ranks_on_node);

/* The most that this rank has held at one time. */
int64_t memory_peak_device_bytes(void);
int64_t memory_peak_host_bytes(void);

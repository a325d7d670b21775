/* The host as a device: its memory and threads. */
#include "device.h"
#include "cgroup.h"
#include "queue.h"
#include "scratch.h"

#include <errno.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

static void (*on_failure)(const char *call, const char *cause);
static void *scratch;
static int64_t scratch_bytes;

const char *device_backend(void)
{
    return "cpu";
}

bool device_is_gpu(void)
{
    return false;
}

void device_on_failure(void (*handler)(const char *call, const char *cause))
{
    on_failure = handler;
}

int device_count(const char **cause)
{
    *cause = NULL;
    return 1;
}

void device_select(int index)
{
    (void)index;
}

void device_open(int index, int cores, struct device_info *info)
{
    (void)index;
    if (!getenv("OMP_NUM_THREADS"))
        omp_set_num_threads(cores);
    queue_open();

    struct utsname system;
    if (uname(&system) != 0)
        on_failure("uname", strerror(errno));
    const int64_t bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    *info = (struct device_info){
        .address = "host",
        .total_bytes = bytes,
        .free_bytes = min64(bytes, cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup")),
        .threads = omp_get_max_threads()};
    snprintf(info->name, sizeof info->name, "%s CPU", system.machine);
}

void device_close(void)
{
    device_free(scratch);
    scratch = NULL;
    scratch_bytes = 0;
}

void *device_alloc(int64_t bytes)
{
    const int64_t pages = max64(divide_up(bytes, PAGE_BYTES), 1);
    char *memory = aligned_alloc(PAGE_BYTES, (size_t)pages * PAGE_BYTES);
    if (!memory) {
        on_failure("aligned_alloc", strerror(errno));
        return NULL;
    }
    /* A page lands in the memory nearest to the thread that touches it first. */
#pragma omp parallel for schedule(static)
    for (int64_t page = 0; page < pages; page++)
        memset(memory + page * PAGE_BYTES, 0, PAGE_BYTES);
    return memory;
}

void device_free(void *memory)
{
    device_progress();
    free(memory);
}

uint64_t device_texture_create(void *array, int64_t count, int item_bytes)
{
    (void)array, (void)count, (void)item_bytes;
    return 0;
}

void device_texture_destroy(uint64_t texture)
{
    (void)texture;
}

void *device_alloc_pinned(int64_t bytes)
{
    return device_alloc(bytes);
}

void device_free_pinned(void *memory)
{
    device_free(memory);
}

bool device_pin(void *memory, int64_t bytes)
{
    (void)memory;
    (void)bytes;
    return true;
}

void device_unpin(void *memory)
{
    (void)memory;
}

void *scratch_per_thread(int64_t bytes)
{
    if (bytes * omp_get_max_threads() > scratch_bytes) {
        device_free(scratch);
        scratch_bytes = bytes * omp_get_max_threads();
        scratch = device_alloc(scratch_bytes);
    }
    return scratch;
}

/* Without `from`, it fills. */
struct rows_job {
    char *to;
    const char *from;
    int64_t to_pitch, from_pitch, row_bytes, rows;
    int value;
};

static void write_rows(const void *argument)
{
    const struct rows_job *job = argument;
    for (int64_t row = 0; row < job->rows; row++)
        if (job->from)
            memcpy(job->to + row * job->to_pitch, job->from + row * job->from_pitch,
                   (size_t)job->row_bytes);
        else
            memset(job->to + row * job->to_pitch, job->value, (size_t)job->row_bytes);
}

void device_copy(void *to, const void *from, int64_t bytes, enum stream stream)
{
    device_copy_rows(to, 0, from, 0, bytes, 1, stream);
}

void device_copy_rows(void *to, int64_t to_pitch, const void *from, int64_t from_pitch,
                      int64_t row_bytes, int64_t rows, enum stream stream)
{
    const struct rows_job job = {to, from, to_pitch, from_pitch, row_bytes, rows, 0};
    queue_call(write_rows, &job, sizeof job, stream);
}

void device_fill(void *memory, int value, int64_t bytes, enum stream stream)
{
    const struct rows_job job = {.to = memory, .row_bytes = bytes, .rows = 1, .value = value};
    queue_call(write_rows, &job, sizeof job, stream);
}

struct sums_job {
    int32_t *values;
    int64_t count;
};

static void sum_prefixes(const void *argument)
{
    const struct sums_job job = *(const struct sums_job *)argument;
    int32_t sum = 0;
    for (int64_t at = 0; at < job.count; at++) {
        const int32_t value = job.values[at];
        job.values[at] = sum;
        sum += value;
    }
}

void device_prefix_sums(int32_t *values, int64_t count)
{
    const struct sums_job job = {values, count};
    queue_call(sum_prefixes, &job, sizeof job, STREAM_MAIN);
}

void device_range_push(const char *name)
{
    (void)name;
}

void device_range_pop(void)
{
}

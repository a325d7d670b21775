/* For tests that need MPI and a device. */
#pragma once

#include "grid/field.h"
#include "parallel/placement.h"
#include "parallel/ranks.h"
#include "parallel/transport.h"
#include "run/keys.h"
#include "testing.h"

#include <stdlib.h>

static struct placement placement;

static inline void device_tests_begin(void)
{
    placement_prepare();
    ranks_start();
    placement = placement_create();
    /* A rank that left a test early would leave the others waiting. */
    if (ranks_count() > 1)
        setenv("CMOCKA_TEST_ABORT", "1", 1);
}

/* The keys of a job, with some of them set as on a command line. The caller destroys both. */
static inline struct input *job_input(struct settings *settings, const char *const overrides[])
{
    *settings = (struct settings){0};
    for (const char *const *override = overrides; *override; override++)
        settings_override(settings, *override);
    struct input *input = input_create(settings);
    input_add_keys(input, job_keys);
    return input;
}

static inline void open_transport(const char *const overrides[])
{
    struct settings settings;
    struct input *input = job_input(&settings, overrides);
    transport_open(input, &placement);
    input_destroy(input);
    settings_destroy(&settings);
}

/* Tests go through these in turn. */
enum { TRANSPORTS = 3 };

static inline void open_transport_number(int number, bool loopback)
{
    static const char *const choices[TRANSPORTS] = {
        "parallel.transport=peer", "parallel.transport=mpi", "parallel.gpu_aware=no"};
    open_transport(
        (const char *[]){choices[number], loopback ? "parallel.loopback=yes" : NULL, NULL});
}

static inline int device_tests_end(int failures)
{
    placement_destroy(&placement);
    ranks_finish();
    return failures;
}

/* A host copy of a whole field, to be addressed by grid_get() and grid_set(). */
static inline void *field_to_host(const struct field *field)
{
    void *host = memory_alloc(field->values.bytes, 1);
    device_copy(host, field->values.data, field->values.bytes, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    return host;
}

static inline void field_from_host(struct field *field, const void *host)
{
    device_copy(field->values.data, host, field->values.bytes, STREAM_MAIN);
    device_wait(STREAM_MAIN);
}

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

/* What a run would choose. Tests use it beside TRANSPORT_STAGED. */
static inline enum transport automatic_transport(void)
{
    struct input *input = input_create(&(struct settings){0});
    input_add_keys(input, job_keys);
    const enum transport transport = transport_choose(input, &placement);
    input_destroy(input);
    if (ranks_is_root())
        printf("Transports: staged and %s\n", transport_name(transport));
    return transport;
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

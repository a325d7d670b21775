/* The way from one rank's device memory to another's. */
#pragma once

#include "base/input.h"
#include "parallel/placement.h"

enum transport {
    TRANSPORT_DIRECT, /* MPI is given device memory */
    TRANSPORT_STAGED  /* through pinned host buffers */
};

/* Follow [parallel] gpu_aware, or refuse it. Collective. */
enum transport transport_choose(const struct input *input, const struct placement *placement);

/* Whether staged messages should have the relay: [parallel] shared_staging, where it is of use. */
bool transport_wants_relay(const struct input *input, const struct placement *placement);

/* "gpu-aware", "staged", or "host" where the device is the CPU. */
const char *transport_name(enum transport transport);

/* How MPI gets at device memory. */
#pragma once

#include "base/input.h"
#include "parallel/placement.h"

enum mpi_path {
    MPI_PATH_DIRECT, /* MPI is given device memory */
    MPI_PATH_STAGED  /* through pinned host buffers */
};

/* Follow [parallel] gpu_aware, or refuse it. Collective. */
enum mpi_path mpi_path_choose(const struct input *input, const struct placement *placement);

/* Whether staged messages should have the relay: [parallel] shared_staging, where it is of use. */
bool mpi_path_wants_relay(const struct input *input, const struct placement *placement);

/* "gpu-aware", "staged", or "host" where the device is the CPU. */
const char *mpi_path_name(enum mpi_path path);

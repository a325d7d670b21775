/* How MPI gets at device memory. */
#pragma once

#include "base/input.h"
#include "parallel/placement.h"

enum mpi_path {
    MPI_PATH_DIRECT,            /* MPI is given device memory */
    MPI_PATH_STAGED,            /* through pinned host buffers */
    MPI_PATH_STAGED_WITHIN_NODE /* and direct between nodes */
};

/* Follow [parallel] gpu_aware, or refuse it. The placement is borrowed for good. Collective. */
enum mpi_path mpi_path_choose(const struct input *input, const struct placement *placement);

/* Whether messages to and from this rank are staged. Both ends get the same answer. */
bool mpi_path_stages(enum mpi_path path, int rank);

/* Whether staged messages should have the relay: [parallel] shared_staging, where it is of use. */
bool mpi_path_wants_relay(const struct input *input, const struct placement *placement);

/* "gpu-aware", "staged", "gpu-aware between nodes", or "host" where the device is the CPU. */
const char *mpi_path_name(enum mpi_path path);

#include "parallel/mpi_path.h"

#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* In rising order of doubt. */
enum support { SUPPORT_PRESENT, SUPPORT_UNKNOWN, SUPPORT_ABSENT };

static const struct binding *bindings;

static enum support ask_library(bool nvidia)
{
#if defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_HAVE_MPI_EXT_CUDA
    /* Before version 5 the answer tells how the library was built, and not what works here. */
    if (nvidia && !MPIX_Query_cuda_support())
        return SUPPORT_ABSENT;
    if (nvidia)
        return OMPI_MAJOR_VERSION >= 5 ? SUPPORT_PRESENT : SUPPORT_UNKNOWN;
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
    if (!nvidia)
        return MPIX_Query_rocm_support() ? SUPPORT_PRESENT : SUPPORT_ABSENT;
#endif
#if defined(CRAY_MPICH_VERSION)
    const char *enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");
    return enabled && strcmp(enabled, "1") == 0 ? SUPPORT_PRESENT : SUPPORT_ABSENT;
#elif defined(MPIX_GPU_SUPPORT_HIP)
    int present;
    MPI_CHECK(
        MPIX_GPU_query_support(nvidia ? MPIX_GPU_SUPPORT_CUDA : MPIX_GPU_SUPPORT_HIP, &present));
    return present ? SUPPORT_PRESENT : SUPPORT_ABSENT;
#else
    (void)nvidia;
    return SUPPORT_UNKNOWN;
#endif
}

/* Per-task binding can hide a neighbour's GPU, and then copies between the two fail. */
static bool hides_neighbours(const struct binding *binding)
{
    return binding->visible * binding->sharing < binding->on_node;
}

enum mpi_path mpi_path_choose(const struct input *input, const struct placement *placement)
{
    bindings = placement->bindings;
    const bool asked = input_is(input, "parallel.gpu_aware", "yes");
    if (input_is(input, "parallel.gpu_aware", "no"))
        return MPI_PATH_STAGED;
    if (!device_is_gpu()) {
        if (asked)
            input_refuse(input, "parallel.gpu_aware",
                         "needs a GPU, and this is the cpu build. Use auto, or a GPU build.");
        return MPI_PATH_DIRECT;
    }

    const enum support support =
        (enum support)reduce_max(ask_library(strcmp(device_backend(), "nvidia") == 0));
    if (asked && support == SUPPORT_ABSENT)
        input_refuse(input, "parallel.gpu_aware",
                     "is impossible: %s cannot take GPU memory here. Use auto, which stages halos "
                     "through the host, or load a GPU-aware MPI.",
                     ranks_library());
    const bool hidden = reduce_any(hides_neighbours(&bindings[ranks_self()]));
    if (asked || (support == SUPPORT_PRESENT && !hidden))
        return MPI_PATH_DIRECT;
    return support == SUPPORT_PRESENT && placement->nodes > 1 ? MPI_PATH_STAGED_WITHIN_NODE
                                                              : MPI_PATH_STAGED;
}

bool mpi_path_stages(enum mpi_path path, int rank)
{
    if (path == MPI_PATH_STAGED_WITHIN_NODE)
        return bindings[rank].node == bindings[ranks_self()].node;
    return path == MPI_PATH_STAGED;
}

bool mpi_path_wants_relay(const struct input *input, const struct placement *placement)
{
    const bool peers_on_a_node =
        placement->nodes < ranks_count() || input_integer(input, "parallel.loopback");
    return peers_on_a_node && input_integer(input, "parallel.shared_staging");
}

const char *mpi_path_name(enum mpi_path path)
{
    if (path == MPI_PATH_STAGED)
        return "staged";
    if (path == MPI_PATH_STAGED_WITHIN_NODE)
        return "gpu-aware between nodes";
    return device_is_gpu() ? "gpu-aware" : "host";
}

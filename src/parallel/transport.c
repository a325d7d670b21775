#include "parallel/transport.h"

#include "base/text.h"
#include "ccl.h"
#include "parallel/link_ccl.h"
#include "parallel/link_mpi.h"
#include "parallel/links.h"
#include "parallel/overlap.h"
#include "parallel/peer.h"
#include "parallel/peer_trial.h"
#include "parallel/ranks.h"
#include "parallel/relay.h"
#include "parallel/timers.h"
#include "parallel/waits.h"

#include <stdlib.h>
#include <string.h>

static const char KEY[] = "parallel.transport";

static enum link_kind kind;
static enum mpi_path path;
static char *description;
static struct mpi_exchange *router;

struct mpi_exchange *transport_router(void)
{
    return router;
}

enum mpi_path transport_mpi_path(void)
{
    return path;
}

const char *transport_description(void)
{
    return description;
}

/* Why `auto` does not even try peer links, or NULL. */
static const char *reason_for_mpi(const struct input *input)
{
    if (input_given(input, "parallel.gpu_aware"))
        return "parallel.gpu_aware is set";
    if (input_given(input, "parallel.shared_staging"))
        return "parallel.shared_staging is set";
    if (strcmp(device_backend(), "amd") == 0)
        return "on AMD, peer is taken only on request";
    return NULL;
}

static void take_mpi(const char *reason)
{
    kind = LINK_MPI;
    description = reason ? text_format("mpi (%s), because %s", mpi_path_name(path), reason)
                         : text_format("mpi (%s)", mpi_path_name(path));
}

static void take_ccl(const struct input *input, bool shares_gpus)
{
    if (!ccl_name())
        input_refuse(input, KEY, "needs NCCL or RCCL, and this build has neither. Use auto.");
    if (input_is(input, "parallel.gpu_aware", "yes"))
        input_refuse(input, KEY,
                     "can deadlock beside GPU-aware MPI. Remove parallel.gpu_aware, or use mpi.");
    const char *cause = link_ccl_open(shares_gpus);
    if (cause && input_is(input, KEY, "auto")) {
        take_mpi(cause);
        return;
    }
    if (cause)
        input_refuse(input, KEY, "is impossible: %s does not start (%s). Use auto.", ccl_name(),
                     cause);
    kind = LINK_CCL;
    path = MPI_PATH_STAGED;
    description = text_format("ccl (%s)", ccl_name());
}

static void try_peer(const struct input *input, const struct placement *placement, bool shares_gpus)
{
    const bool loopback = input_integer(input, "parallel.loopback");
    const bool needed = placement->nodes < ranks_count() || loopback;
    if (!needed && ranks_count() > 1) {
        take_mpi("no two ranks share a node");
        return;
    }
    char *cause = needed ? peer_trial(placement, loopback, shares_gpus) : NULL;
    const char *refusal = cause ? NULL : peer_open(shares_gpus);
    if (refusal)
        cause = text_copy(refusal);
    if (cause && input_is(input, KEY, "peer"))
        input_refuse(input, KEY,
                     "is impossible here: %s. Let each rank see all GPUs of its node (with srun, "
                     "--gpu-bind=none), or use auto.",
                     cause);
    if (cause) {
        char *reason = text_format("peer is impossible here: %s", cause);
        take_mpi(reason);
        free(reason);
        free(cause);
        return;
    }
    kind = LINK_PEER;
    description = placement->nodes > 1 ? text_format("peer within nodes, and mpi (%s) between them",
                                                     mpi_path_name(path))
                                       : text_copy(needed ? "peer" : "local copies");
}

static bool shares_any_gpu(const struct placement *placement)
{
    return device_is_gpu() && placement->devices < ranks_count();
}

static void open_as(const struct input *input, const struct placement *placement,
                    enum link_kind wanted, const char *reason)
{
    const bool shares_gpus = shares_any_gpu(placement);
    waits_open(input_real(input, "run.stall_timeout"), input_real(input, "parallel.delay"));
    path = mpi_path_choose(input, placement);
    link_mpi_open(path);
    if (wanted == LINK_CCL)
        take_ccl(input, shares_gpus);
    else if (wanted == LINK_MPI)
        take_mpi(reason);
    else
        try_peer(input, placement, shares_gpus);

    if (path != MPI_PATH_DIRECT && mpi_path_wants_relay(input, placement))
        relay_open();
    router = mpi_exchange_create(path);
    links_open(kind, placement, input_integer(input, "parallel.loopback"));
    overlap_open(input_integer(input, "parallel.overlap"), input_given(input, "parallel.overlap"));
}

void transport_open(const struct input *input, const struct placement *placement)
{
    const char *reason = input_is(input, KEY, "auto") ? reason_for_mpi(input) : NULL;
    open_as(input, placement,
            input_is(input, KEY, "ccl")             ? LINK_CCL
            : input_is(input, KEY, "mpi") || reason ? LINK_MPI
                                                    : LINK_PEER,
            reason);
}

bool transport_try(const struct input *input, const struct placement *placement,
                   enum link_kind wanted)
{
    const bool has_ccl = ccl_name() && device_is_gpu() && !shares_any_gpu(placement);
    const bool offered =
        wanted == LINK_MPI || (!reason_for_mpi(input) && (wanted == LINK_PEER || has_ccl));
    if (!input_is(input, KEY, links_kind_name(wanted)) &&
        !(input_is(input, KEY, "auto") && offered))
        return false;
    open_as(input, placement, wanted, NULL);
    if (kind != wanted)
        transport_close();
    return kind == wanted;
}

void transport_close(void)
{
    links_close();
    overlap_close();
    timers_release_laps();
    mpi_exchange_destroy(router);
    relay_close();
    if (kind == LINK_CCL)
        link_ccl_close();
    link_mpi_close();
    peer_close();
    waits_close();
    free(description);
}

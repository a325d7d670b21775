#include "parallel/placement.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "parallel/communicator.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "parallel/waits.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For the host's buffers in reading and writing files: ours, HDF5's and MPI's. */
enum { HOST_RESERVE_BYTES = 96 << 20 };

static void fail_on_device(const char *call, const char *cause)
{
    fail(STATUS_FAILED, "%s failed: %s", call, cause);
}

/* With --gres a rank sees all GPUs of its node and takes its own. With --gpus-per-task it sees one,
 * and the same rule takes that. */
static int device_of(int rank_on_node, int visible)
{
    return rank_on_node % visible;
}

void placement_prepare(void)
{
    device_on_failure(fail_on_device);
    const char *cause;
    const int visible = device_count(&cause);
    if (visible > 0)
        device_select(device_of(ranks_launched_on_node_as(), visible));
}

/* Unbound ranks all see the same cores, and must not each start a thread on every one. */
static int share_of_cores(MPI_Comm node, int ranks_on_node)
{
    cpu_set_t mine, all;
    if (sched_getaffinity(0, sizeof mine, &mine) != 0)
        fail(STATUS_FAILED, "sched_getaffinity failed: %s", strerror(errno));
    MPI_WAIT(MPI_Allreduce(&mine, &all, sizeof mine, MPI_BYTE, MPI_BOR, node));
    return (int)max64(min64(CPU_COUNT(&mine), CPU_COUNT(&all) / ranks_on_node), 1);
}

/* By PCI address: indices mean nothing once Slurm has renumbered each task's devices. */
static int count_sharers(MPI_Comm node, const struct binding *binding)
{
    enum { BYTES = sizeof binding->device.address };
    char(*addresses)[BYTES] = memory_alloc(binding->on_node, BYTES);
    MPI_WAIT(
        MPI_Allgather(binding->device.address, BYTES, MPI_CHAR, addresses, BYTES, MPI_CHAR, node));
    int sharers = 0;
    for (int rank = 0; rank < binding->on_node; rank++)
        sharers += strcmp(addresses[rank], binding->device.address) == 0;
    free(addresses);
    return sharers;
}

/* MPI and the GPU's driver have mapped theirs by now. The threads have yet to start. */
static struct ulimit_room room_under_ulimit(int threads)
{
    const double reserve = HOST_RESERVE_BYTES + (threads - 1) * (double)ulimit_thread_bytes();
    struct ulimit_room host = ulimit_room(false), device = ulimit_room(device_is_gpu());
    if ((double)host.bytes <= reserve)
        return (struct ulimit_room){0, host.option};
    device.bytes -= (int64_t)reserve;
    return device;
}

_Noreturn static void fail_without_gpu(const char *host, const char *cause)
{
    const struct ulimit_room room = ulimit_room(false);
    const char *hint =
        room.bytes == INT64_MAX
            ? ""
            : text_format(" A GPU's driver may also need a higher ulimit -%c.", room.option);
    fail(STATUS_FAILED,
         "this is the %s build, and it finds no GPU on %s (%s). Ask Slurm for GPUs with "
         "--gres=gpu:N, or use the cpu build.%s",
         device_backend(), host, cause, hint);
}

static struct binding bind_to_device(void)
{
    struct binding binding = {0};
    if (gethostname(binding.host, sizeof binding.host - 1) != 0)
        fail(STATUS_FAILED, "gethostname failed: %s", strerror(errno));

    const char *cause;
    binding.visible = device_count(&cause);
    if (binding.visible == 0)
        fail_without_gpu(binding.host, cause);

    MPI_Comm node;
    int rank_on_node;
    MPI_WAIT(MPI_Comm_split_type(ranks_communicator_of_launch(), MPI_COMM_TYPE_SHARED, 0,
                                 MPI_INFO_NULL, &node));
    MPI_CHECK(MPI_Comm_rank(node, &rank_on_node));
    MPI_CHECK(MPI_Comm_size(node, &binding.on_node));
    binding.node = ranks_self();
    MPI_WAIT(MPI_Bcast(&binding.node, 1, MPI_INT, 0, node));
    binding.place = rank_on_node;
    binding.index = device_of(rank_on_node, binding.visible);
    device_open(binding.index, share_of_cores(node, binding.on_node), &binding.device);
    binding.sharing = count_sharers(node, &binding);
    MPI_CHECK(MPI_Comm_free(&node));
    if (ranks_count() == 1) { /* also if the node has others, which are on their own */
        binding.on_node = 1;
        binding.place = 0;
    }
    binding.ulimit = room_under_ulimit(binding.device.threads);
    return binding;
}

static bool slurm_gave_gpus(void)
{
    static const char *const names[] = {"SLURM_STEP_GPUS", "SLURM_JOB_GPUS", "SLURM_GPUS_ON_NODE"};
    for (int index = 0; index < LENGTH(names); index++) {
        const char *value = getenv(names[index]);
        /* The first two list GPU numbers, so "0" is a GPU. The last is a count. */
        if (value && *value && (index < 2 || strcmp(value, "0") != 0))
            return true;
    }
    return false;
}

struct placement placement_create(void)
{
    const struct binding mine = bind_to_device();
    struct placement placement = {.bindings = reduce_gather(&mine, sizeof mine)};
    double nodes = 0, devices = 0;
    for (int rank = 0; rank < ranks_count(); rank++) {
        nodes += 1.0 / placement.bindings[rank].on_node;
        devices += 1.0 / placement.bindings[rank].sharing;
    }
    placement.nodes = (int)round(nodes);
    placement.devices = (int)fmax(round(devices), 1);

    if (device_is_gpu() && placement.devices < ranks_count())
        warn("%d ranks share %d GPU%s. The results are right, but the timings are not those of one "
             "GPU per rank.",
             ranks_count(), placement.devices, placement.devices > 1 ? "s" : "");
    if (!device_is_gpu() && slurm_gave_gpus())
        warn("Slurm gave this job GPUs, but this is the cpu build and leaves them idle. Build with "
             "the nvidia or amd preset.");
    return placement;
}

void placement_destroy(struct placement *placement)
{
    free(placement->bindings);
    device_close();
}

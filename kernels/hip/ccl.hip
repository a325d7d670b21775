/* NCCL and RCCL, which have one interface. The communicator is of the non-blocking kind, so that
 * the host can give up on it. */
#ifdef MINIAPP_CCL
#include "ccl.h"
#include "gpu.h"

#include MINIAPP_CCL_HEADER
#include <string.h>

#include <chrono>

static_assert(sizeof(ncclUniqueId) == CCL_ID_BYTES, "room for an id");

static ncclComm_t communicator;
static double patience;

/* Poll until `is_over`, which is told whether the library is still busy with the last call. Returns
 * NULL, or why it has aborted the communicator. Time spent suspended does not count. */
template <typename test>
static const char *poll(ncclResult_t result, test is_over)
{
    auto before = std::chrono::steady_clock::now();
    for (double waited = 0; patience == 0 || waited < patience;) {
        if (result == ncclSuccess || result == ncclInProgress)
            if (const ncclResult_t asking = ncclCommGetAsyncError(communicator, &result))
                result = asking;
        if (result != ncclSuccess && result != ncclInProgress)
            break;
        if (is_over(result == ncclInProgress))
            return nullptr;
        const auto now = std::chrono::steady_clock::now();
        waited += fmin(std::chrono::duration<double>(now - before).count(), 1.0);
        before = now;
    }
    gpu.watch_stream = nullptr;
    if (communicator)
        ncclCommAbort(communicator);
    communicator = nullptr;
    return result == ncclSuccess || result == ncclInProgress ? "no answer within run.stall_timeout"
                                                             : ncclGetErrorString(result);
}

static const char *complete(ncclResult_t result)
{
    return poll(result, [](bool busy) { return !busy; });
}

/* After an abort the stream goes on, and its next kernel names the link whose message is missing.
 */
static void require(const char *cause)
{
    if (!cause)
        return;
    for (int queue = 0; queue < STREAM_COUNT; queue++)
        device_wait((stream)queue);
    gpu_fail(MINIAPP_CCL, cause);
}

static void watch_stream(hipStream_t queue)
{
    require(poll(ncclSuccess, [=](bool) { return gpu_is_ready(hipStreamQuery(queue)); }));
}

const char *ccl_name(void)
{
    return MINIAPP_CCL;
}

const char *ccl_make_id(char id[CCL_ID_BYTES])
{
    ncclUniqueId made = {};
    const ncclResult_t result = ncclGetUniqueId(&made);
    memcpy(id, &made, sizeof made);
    return result == ncclSuccess ? nullptr : ncclGetErrorString(result);
}

const char *ccl_open(const char id[CCL_ID_BYTES], int rank, int ranks, double seconds)
{
    ncclUniqueId made;
    memcpy(&made, id, sizeof made);
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    patience = seconds;
    gpu.watch_stream = watch_stream;
    return complete(ncclCommInitRankConfig(&communicator, ranks, made, rank, &config));
}

void ccl_close(void)
{
    gpu.watch_stream = nullptr;
    if (communicator)
        require(complete(ncclCommFinalize(communicator)));
    if (communicator)
        ncclCommDestroy(communicator);
    communicator = nullptr;
}

/* The group's end reports what fails within it. */
void ccl_enqueue(const ccl_swap swaps[], int count, stream queue)
{
    ncclGroupStart();
    for (const ccl_swap *swap = swaps; swap < swaps + count; swap++) {
        ncclSend(swap->send, (size_t)swap->send_bytes, ncclChar, swap->rank, communicator,
                 gpu.stream[queue]);
        ncclRecv(swap->receive, (size_t)swap->receive_bytes, ncclChar, swap->rank, communicator,
                 gpu.stream[queue]);
    }
    require(complete(ncclGroupEnd()));
}
#endif

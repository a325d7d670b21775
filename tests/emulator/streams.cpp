/* Streams and events, by the CPU back end's queue. MINIAPP_SHUFFLE_STREAMS works as it does there.
 */
#include "borrowed.h"
#include "emulator.h"

extern "C" {
#include "cpu/queue.h"
}

#include <utility>

struct emulated_stream {
    stream queue;
    bool taken;
};

static emulated_stream streams[STREAM_COUNT];
static std::string fault;

static void do_work(const void *argument)
{
    const auto *work = *(const std::function<std::string()> *const *)argument;
    if (fault.empty())
        fault = (*work)();
    delete work;
}

void enqueue(hipStream_t queue, const std::function<std::string()> &work)
{
    const void *kept = new std::function(work);
    queue_call(do_work, &kept, sizeof kept, queue->queue);
}

static hipError_t report_fault()
{
    return fault.empty() ? hipSuccess : refuse(std::exchange(fault, ""));
}

hipError_t finish_all_streams()
{
    device_progress();
    return report_fault();
}

hipError_t hipDeviceGetStreamPriorityRange(int *lowest, int *highest)
{
    *lowest = *highest = 0;
    return hipSuccess;
}

hipError_t hipStreamCreateWithPriority(hipStream_t *queue, unsigned, int)
{
    queue_open();
    for (int index = 0; index < STREAM_COUNT; index++)
        if (!streams[index].taken) {
            *queue = &(streams[index] = {(stream)index, true});
            return hipSuccess;
        }
    return refuse("too many streams");
}

hipError_t hipStreamDestroy(hipStream_t queue)
{
    queue->taken = false;
    return hipStreamSynchronize(queue);
}

hipError_t hipStreamSynchronize(hipStream_t queue)
{
    device_wait(queue->queue);
    return report_fault();
}

hipError_t hipStreamWriteValue64(hipStream_t queue, void *word, uint64_t value, unsigned)
{
    device_set_counter((uint64_t *)word, value, queue->queue);
    return hipSuccess;
}

hipError_t hipStreamWaitValue64(hipStream_t queue, void *word, uint64_t value, unsigned, uint64_t)
{
    device_await_counter((uint64_t *)word, value, queue->queue);
    return hipSuccess;
}

/* ---- Events ---- */

struct emulated_event {
    device_event *mark;
    bool timed, recorded;
};

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    const bool timed = flags != hipEventDisableTiming;
    *event = new emulated_event{device_event_create(timed), timed, false};
    return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event)
{
    device_event_destroy(event->mark);
    delete event;
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t queue)
{
    device_record(event->mark, queue->queue);
    event->recorded = true;
    return hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t queue, hipEvent_t event, unsigned)
{
    device_await(queue->queue, event->mark);
    return hipSuccess;
}

hipError_t hipEventQuery(hipEvent_t event)
{
    return device_has_reached(event->mark) ? hipSuccess : hipErrorNotReady;
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t from, hipEvent_t to)
{
    for (hipEvent_t event : {from, to})
        if (!event->timed || !event->recorded || !device_has_reached(event->mark))
            return refuse("an event that has no time");
    *milliseconds = (float)(1e3 * device_seconds_between(from->mark, to->mark));
    return hipSuccess;
}

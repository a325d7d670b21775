#include "parallel/ahead.h"

#include "parallel/allreduce.h"

#include <assert.h>
#include <string.h>

struct ahead ahead_create(const void *block, int64_t bytes, int lowest)
{
    assert(bytes % sizeof(uint64_t) == 0 && *(const uint64_t *)block == GATE_NO_HALT);
    struct ahead ahead = {.device = buffer_upload(block, bytes),
                          .host = buffer_create(MEMORY_PINNED, bytes),
                          .agreed_for = GATE_NO_HALT};
    memcpy(ahead.host.data, block, (size_t)bytes);
    ahead.agreement = (struct reduction){.words = ahead.device.data, .lowest = lowest};
    return ahead;
}

void ahead_destroy(struct ahead *ahead)
{
    buffer_destroy(&ahead->device);
    buffer_destroy(&ahead->host);
}

struct gate ahead_gate(const struct ahead *ahead, uint64_t stage)
{
    return (struct gate){ahead->device.data, stage};
}

const struct reduction *ahead_agreement(const struct ahead *ahead, uint64_t stage)
{
    return stage != ahead->agreed_for && allreduce_has_links() ? &ahead->agreement : NULL;
}

/* Halts come at fairly even intervals. A stage too many costs a few empty launches, and a stage too
 * few costs a wait, which is more. Where the host waits in every exchange, neither gains anything.
 */
static int64_t stages_to_risk(const struct ahead *ahead)
{
    if (links_block_hosts())
        return 1;
    const int64_t expected = max64(ahead->intervals[0], ahead->intervals[1]);
    const int64_t due = expected + expected / 12 - ahead->since_halt;
    return due > 0 ? due : ahead->since_halt / 4 + 1;
}

struct burst_end ahead_run(struct ahead *ahead, const struct burst *burst)
{
    assert(0 < burst->first && burst->first < burst->end);
    const int64_t wanted = (int64_t)(burst->end - burst->first);
    uint64_t stage = burst->first;
    for (int64_t left = burst->may_halt ? min64(stages_to_risk(ahead), wanted) : wanted; left > 0;
         left--)
        burst->enqueue(burst->context, stage++);

    struct reduction report = ahead->agreement;
    report.report = ahead->host.data;
    report.reported = (int)(ahead->host.bytes / (int64_t)sizeof *report.report);
    report.reopens = true;
    allreduce(&report);
    device_wait(STREAM_MAIN);
    const uint64_t halt = *report.report;
    *report.report = GATE_NO_HALT;

    while (stage > halt) {
        stage--;
        if (burst->undo)
            burst->undo(burst->context, stage);
    }
    ahead->since_halt += (int64_t)(stage - burst->first);
    if (stage == halt && ahead->since_halt > 0) {
        ahead->intervals[1] = ahead->intervals[0];
        ahead->intervals[0] = ahead->since_halt;
        ahead->since_halt = 0;
    }
    ahead->agreed_for = stage < burst->end ? stage : GATE_NO_HALT;
    return (struct burst_end){stage, stage == halt};
}

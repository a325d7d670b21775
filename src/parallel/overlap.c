#include "parallel/overlap.h"

#include "parallel/allreduce.h"
#include "parallel/reduce.h"
#include "parallel/timers.h"
#include "parallel/trace.h"

#include <assert.h>

static bool is_on, tunes;
static struct device_event *updated, *opened, *edges_done;

void overlap_open(bool allowed, bool asked)
{
    is_on = allowed;
    tunes = allowed && device_is_gpu() && !asked && allreduce_has_links();
    updated = device_event_create(false);
    opened = device_event_create(false);
    edges_done = device_event_create(false);
}

void overlap_close(void)
{
    device_event_destroy(updated);
    device_event_destroy(opened);
    device_event_destroy(edges_done);
}

static void update(const struct overlap *overlap, bool interior, bool edges, enum stream stream)
{
    struct traced *traced = trace_begin(!edges     ? "interior"
                                        : interior ? "update"
                                                   : "edges",
                                        stream);
    overlap->update(overlap->context, interior, edges, stream);
    trace_end(traced);
}

/* The urgent stream starts first, so that the interior cannot keep its packing off the GPU.
 *
 *     main    --updated                  opened--interior----------------------edges_done--
 *                     \                 /                                     /
 *     urgent           reduce, own images--send--------wait, receive--edges--
 */
static void run_overlapped(const struct overlap *overlap)
{
    struct exchange_under_way under_way;
    struct lap *lap = timers_begin_lap(TIMER_HALO);
    device_record(updated, STREAM_MAIN);
    device_await(STREAM_URGENT, updated);
    struct traced *halo = trace_begin("halo", STREAM_URGENT);
    exchange_open(overlap->exchange, STREAM_URGENT, &under_way);
    device_record(opened, STREAM_URGENT);
    exchange_send(&under_way);

    device_await(STREAM_MAIN, opened);
    timers_mark(lap, LAP_INTERIOR_BEGINS, STREAM_MAIN);
    update(overlap, true, false, STREAM_MAIN);
    timers_mark(lap, LAP_INTERIOR_ENDS, STREAM_MAIN);

    exchange_receive(&under_way);
    timers_mark(lap, LAP_ARRIVED, STREAM_URGENT);
    trace_end(halo);
    update(overlap, false, true, STREAM_URGENT);
    device_record(edges_done, STREAM_URGENT);
    device_await(STREAM_MAIN, edges_done);
}

void overlap_run(const struct overlap *overlap)
{
    assert(timers_phase() == TIMER_COMPUTE);
    if (is_on && exchange_has_messages(overlap->exchange)) {
        run_overlapped(overlap);
        return;
    }
    exchange_run(overlap->exchange);
    update(overlap, true, true, STREAM_MAIN);
}

static double time_passes(void (*pass)(void *context), void *context, int passes)
{
    const double began = timers_seconds(TIMER_TOTAL);
    for (int done = 0; done < passes; done++)
        pass(context);
    device_wait(STREAM_MAIN);
    return reduce_max(timers_seconds(TIMER_TOTAL) - began);
}

void overlap_tune(void (*pass)(void *context), void *context)
{
    enum { TURNS = 3, MOST_PASSES = 32 };
    const double SECONDS_PER_TRY = 2e-3;
    double best[2] = {INFINITY, INFINITY}, once = time_passes(pass, context, 1);
    for (int turn = 0; tunes && turn < 2 * TURNS; turn++) {
        is_on = turn % 2;
        const int passes = (int)fmin(ceil(SECONDS_PER_TRY / once), MOST_PASSES);
        once = time_passes(pass, context, passes) / passes;
        best[is_on] = fmin(best[is_on], once);
    }
    if (tunes)
        is_on = best[true] < best[false];
}

const char *overlap_description(void)
{
    return tunes ? "overlapped where that is faster" : is_on ? "overlapped" : "not overlapped";
}

bool overlap_is_on(void)
{
    return is_on && allreduce_has_links();
}

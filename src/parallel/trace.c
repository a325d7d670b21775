#include "parallel/trace.h"

#include "base/memory.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

struct traced {
    struct span span;
    struct device_event *begun, *ended;
};

static struct trace {
    struct traced *all, *phase;
    int count, room;
    bool is_open, overflowed;
    double opened_at;
    struct device_event *opened;
} trace;

void trace_prepare(int room)
{
    trace = (struct trace){.all = memory_alloc(room, sizeof *trace.all),
                           .room = room,
                           .opened = device_event_create(true)};
    for (struct traced *traced = trace.all; traced < trace.all + room; traced++) {
        traced->begun = device_event_create(true);
        traced->ended = device_event_create(true);
    }
}

void trace_open_window(void)
{
    reduce_barrier();
    trace.opened_at = MPI_Wtime();
    device_record(trace.opened, STREAM_MAIN);
    trace.is_open = true;
}

static struct traced *take(const char *name, int track)
{
    trace.overflowed |= trace.is_open && trace.count == trace.room;
    if (!trace.is_open || trace.overflowed)
        return NULL;
    struct traced *traced = &trace.all[trace.count++];
    traced->span = (struct span){.rank = ranks_self(), .track = track};
    snprintf(traced->span.name, sizeof traced->span.name, "%s", name);
    return traced;
}

struct traced *trace_begin(const char *name, enum stream stream)
{
    struct traced *traced = take(name, TRACK_STREAMS + (int)stream);
    if (traced)
        device_record(traced->begun, stream);
    return traced;
}

void trace_end(struct traced *traced)
{
    if (traced)
        device_record(traced->ended, (enum stream)(traced->span.track - TRACK_STREAMS));
}

void trace_phase(const char *name)
{
    if (!trace.is_open)
        return;
    const double now = MPI_Wtime() - trace.opened_at;
    if (trace.phase)
        trace.phase->span.ends = now;
    trace.phase = name ? take(name, TRACK_HOST) : NULL;
    if (trace.phase)
        trace.phase->span.begins = now;
}

void trace_close_window(void)
{
    trace_phase(NULL);
    trace.is_open = false;
}

struct span *trace_gather(int *count, bool *ran_out_of_room)
{
    struct span *mine = memory_alloc(trace.count, sizeof *mine);
    for (int index = 0; index < trace.count; index++) {
        const struct traced *traced = &trace.all[index];
        mine[index] = traced->span;
        if (traced->span.track != TRACK_HOST) {
            mine[index].begins = device_seconds_between(trace.opened, traced->begun);
            mine[index].ends = device_seconds_between(trace.opened, traced->ended);
        }
    }
    struct span *all = reduce_to_root(mine, trace.count, sizeof *mine, count);
    *ran_out_of_room = reduce_any(trace.overflowed);

    for (struct traced *traced = trace.all; traced < trace.all + trace.room; traced++) {
        device_event_destroy(traced->begun);
        device_event_destroy(traced->ended);
    }
    device_event_destroy(trace.opened);
    free(trace.all);
    trace = (struct trace){0};
    free(mine);
    return all;
}

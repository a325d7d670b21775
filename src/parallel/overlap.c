#include "parallel/overlap.h"

#include "parallel/timers.h"

/* The interior runs in the main stream. Packing, unpacking and the edges run beside it in the
 * urgent one, and the host does MPI in between. */
static void run_overlapped(const struct overlap *overlap)
{
    timers_enter(TIMER_HALO);
    overlap->begin(overlap->context, STREAM_URGENT);

    timers_enter(TIMER_COMPUTE);
    device_background_begin();
    overlap->update(overlap->context, true, false, STREAM_MAIN);
    device_background_end();

    const double halo_before = timers_seconds(TIMER_HALO);
    timers_enter(TIMER_HALO);
    overlap->end(overlap->context, STREAM_URGENT);

    timers_enter(TIMER_COMPUTE);
    overlap->update(overlap->context, false, true, STREAM_URGENT);
    device_wait(STREAM_URGENT);
    device_wait(STREAM_MAIN);
    timers_hide_halo(fmin(timers_seconds(TIMER_HALO) - halo_before, device_background_seconds()));
}

void overlap_run(const struct overlap *overlap)
{
    /* Messages cannot leave before the last update is done, so this wait costs nothing. A rank that
     * sends none never waits, and its few ghost copies count as compute. */
    if (overlap->has_peers)
        device_wait(STREAM_MAIN);
    if (overlap->has_peers && overlap->enabled) {
        run_overlapped(overlap);
        return;
    }

    if (overlap->has_peers)
        timers_enter(TIMER_HALO);
    overlap->begin(overlap->context, STREAM_MAIN);
    overlap->end(overlap->context, STREAM_MAIN);
    if (overlap->has_peers) {
        device_wait(STREAM_MAIN);
        timers_enter(TIMER_COMPUTE);
    }
    overlap->update(overlap->context, true, true, STREAM_MAIN);
}

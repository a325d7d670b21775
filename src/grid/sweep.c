#include "grid/sweep.h"

#include "parallel/timers.h"

enum { EDGE_BOXES = 6 };

/* Peel an edge off each side that has a halo. Returns the interior, which needs none. */
static struct box split(const struct sweep *sweep, struct box edges[EDGE_BOXES])
{
    const struct grid *grid = sweep->field->grid;
    struct box rest = grid->layout.owned;
    for (int axis = 2; axis >= 0; axis--)
        for (int side = 0; side < 2; side++) {
            const int64_t wanted =
                grid_has_halo(grid, axis, side) ? max64(sweep->edge[axis], grid->depth) : 0;
            const int64_t thickness = min64(wanted, box_size(rest, axis));
            struct box *edge = &edges[2 * axis + side];
            *edge = rest;
            if (side == 0)
                edge->hi[axis] = rest.lo[axis] += thickness;
            else
                edge->lo[axis] = rest.hi[axis] -= thickness;
        }
    return rest;
}

/* The interior runs in the main stream. Packing, unpacking and the edges run beside it in the
 * urgent one, and the host does MPI in between. */
static void run_overlapped(const struct sweep *sweep)
{
    struct box edges[EDGE_BOXES];
    const struct box interior = split(sweep, edges);

    timers_enter(TIMER_HALO);
    halo_begin(sweep->halo, sweep->field, STREAM_URGENT);

    timers_enter(TIMER_COMPUTE);
    device_background_begin();
    sweep->update(sweep->context, interior, STREAM_MAIN);
    device_background_end();

    const double halo_before = timers_seconds(TIMER_HALO);
    timers_enter(TIMER_HALO);
    halo_end(sweep->halo);

    timers_enter(TIMER_COMPUTE);
    for (int edge = 0; edge < EDGE_BOXES; edge++)
        sweep->update(sweep->context, edges[edge], STREAM_URGENT);
    device_wait(STREAM_URGENT);
    device_wait(STREAM_MAIN);
    timers_hide_halo(fmin(timers_seconds(TIMER_HALO) - halo_before, device_background_seconds()));
}

void sweep_run(const struct sweep *sweep)
{
    /* Messages cannot leave before the last pass is done, so this wait costs nothing. A rank that
     * sends none never waits, and its few ghost copies count as compute. */
    const bool sends = halo_has_peers(sweep->halo);
    if (sends)
        device_wait(STREAM_MAIN);
    if (sends && sweep->overlap) {
        run_overlapped(sweep);
        return;
    }

    if (sends)
        timers_enter(TIMER_HALO);
    halo_begin(sweep->halo, sweep->field, STREAM_MAIN);
    halo_end(sweep->halo);
    if (sends) {
        device_wait(STREAM_MAIN);
        timers_enter(TIMER_COMPUTE);
    }
    sweep->update(sweep->context, sweep->field->grid->layout.owned, STREAM_MAIN);
}

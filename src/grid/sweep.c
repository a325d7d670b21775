#include "grid/sweep.h"

#include "parallel/overlap.h"

static void begin_halo(void *context, enum stream stream)
{
    const struct sweep *sweep = context;
    halo_begin(sweep->halo, sweep->field, stream);
}

static void end_halo(void *context, enum stream stream)
{
    (void)stream;
    const struct sweep *sweep = context;
    halo_end(sweep->halo);
}

/* Unless all is done at once, an edge is peeled off each side that has a halo. */
static void update(void *context, bool interior, bool edges, enum stream stream)
{
    const struct sweep *sweep = context;
    const struct grid *grid = sweep->field->grid;
    struct box rest = grid->layout.owned;
    for (int axis = 2; axis >= 0 && interior != edges; axis--)
        for (int side = 0; side < 2; side++) {
            if (!grid_has_halo(grid, axis, side))
                continue;
            const struct box edge =
                box_peel(&rest, axis, side, max64(sweep->edge[axis], grid->depth));
            if (edges)
                sweep->update(sweep->context, edge, stream);
        }
    if (interior)
        sweep->update(sweep->context, rest, stream);
}

void sweep_run(const struct sweep *sweep)
{
    overlap_run(&(struct overlap){.has_peers = halo_has_peers(sweep->halo),
                                  .enabled = sweep->overlap,
                                  .context = (void *)sweep,
                                  .begin = begin_halo,
                                  .end = end_halo,
                                  .update = update});
}

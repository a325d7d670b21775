#include "grid/sweep.h"

#include "parallel/overlap.h"

static bool has_messages(const struct grid *grid, int axis, int side)
{
    const struct box owned = grid->layout.owned;
    const bool at_the_end = side ? owned.hi[axis] == grid->layout.shape[axis] : owned.lo[axis] == 0;
    return axis < grid->layout.dims && decomposition_sends_along(grid->decomposition, axis) &&
           (!at_the_end || grid->faces[axis][side] == FACE_WRAP);
}

/* Unless all is done at once, an edge is peeled off each side whose halo comes in messages. */
static void update(void *context, bool interior, bool edges, enum stream stream)
{
    const struct sweep *sweep = context;
    const struct grid *grid = sweep->field->grid;
    struct box rest = grid->layout.owned;
    for (int axis = 2; axis >= 0 && interior != edges; axis--)
        for (int side = 0; side < 2; side++) {
            if (!has_messages(grid, axis, side))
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
    const struct exchange exchange = halo_exchange(sweep->halo, sweep->field);
    overlap_run(&(struct overlap){&exchange, update, (void *)sweep});
}

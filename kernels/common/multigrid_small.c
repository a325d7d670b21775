/* The bottom of a multigrid cycle, in one block: grid/multigrid.c's cycle, with a barrier in place
 * of each launch. */
#include "physics/multigrid.h"

struct small_job {
    const struct multigrid_level *levels;
    int count;
    struct gate gate;
};

enum action { RELAX_FIRST, RELAX_RED, RELAX_BLACK, RESTRICT, PROLONG };

/* Of a box from the origin. */
KERNEL_INLINE struct cell cell_numbered(int dims, uint32_t width, uint32_t height, int32_t number)
{
    const uint32_t row = (uint32_t)number / width, plane = row / height;
    return cell_at(dims, number - (int32_t)(row * width), (int32_t)(row - plane * height),
                   (int32_t)plane);
}

/* The ghost cells beyond periodic faces, but not those at edges and corners that are not read. */
KERNEL_INLINE void wrap_axis(const struct multigrid_level *level, int axis)
{
    const struct grid_layout *grid = &level->grid;
    const int32_t cells = (int32_t)grid->shape[axis], layers = 2 * MULTIGRID_DEPTH;
    int32_t size[3], lo[3];
    UNROLL
    for (int each = 0; each < 3; each++) {
        lo[each] = each < axis ? -MULTIGRID_DEPTH : 0;
        size[each] = each == axis ? layers : (int32_t)grid->shape[each] - 2 * lo[each];
    }
    FOR_BLOCK_ITEMS(item, size[0] * size[1] * size[2])
    {
        const struct cell cell = cell_numbered(3, (uint32_t)size[0], (uint32_t)size[1], item);
        const int32_t layer = cell_along(cell, axis) - MULTIGRID_DEPTH;
        const int32_t to = layer < 0 ? layer : cells + layer, from = (to + layers * cells) % cells;
        const int64_t first =
            cell_offset(grid, cell_moved(cell, axis, 0)) + lo[0] + lo[1] * grid->stride[1];
        level->x[first + to * grid->stride[axis]] = level->x[first + from * grid->stride[axis]];
    }
    block_barrier();
}

/* To the level's cells. The transfers take it as the one that they write. */
KERNEL_INLINE void act(const struct multigrid_level *level, enum action action)
{
    const struct grid_layout *grid = &level->grid;
    FOR_BLOCK_ITEMS(item, (int32_t)box_cells(grid->owned))
    {
        const struct cell cell =
            cell_numbered(grid->dims, (uint32_t)grid->shape[0], (uint32_t)grid->shape[1], item);
        const struct transfer_form form = {level[action == RESTRICT ? -1 : 0].axis, true, true};
        if (action == RELAX_FIRST)
            relax_first(level, cell);
        else if (action == RESTRICT)
            restrict_to(level - 1, level, cell, form);
        else if (action == PROLONG)
            prolong(level, level + 1, cell, form);
        else if (cell_is_red(cell) == (action == RELAX_RED))
            relax(level, cell);
    }
    block_barrier();
    for (int axis = 0; axis < 3 && action != RESTRICT; axis++)
        if (level->periodic[axis])
            wrap_axis(level, axis);
}

KERNEL_INLINE void small_cycle(const struct small_job *job)
{
    if (gate_is_closed(job->gate))
        return;
    const struct multigrid_level *level = job->levels;
    for (; level < job->levels + job->count - 1; level++) {
        act(level, RELAX_FIRST);
        act(level, RELAX_BLACK);
        act(level + 1, RESTRICT);
    }
    act(level, RELAX_FIRST); /* which solves for one cell */
    while (level > job->levels) {
        level--;
        act(level, PROLONG);
        act(level, RELAX_BLACK);
        act(level, RELAX_RED);
    }
}

DEFINE_IN_ONE_BLOCK(run_small_cycle, small_cycle, struct small_job)

void multigrid_small_cycle(const struct multigrid_level *levels, int count, struct gate gate)
{
    const struct small_job job = {levels, count, gate};
    run_small_cycle(&job);
}

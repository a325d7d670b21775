#include "grid/grid.h"

#include "base/text.h"

#include <assert.h>
#include <string.h>

void grid_check_size(const struct input *input, const char *key, int dims, const int64_t shape[3])
{
    if (max64(shape[0], max64(shape[1], shape[2])) > GRID_MAX_AXIS_CELLS ||
        (double)shape[0] * (double)shape[1] * (double)shape[2] > (double)GRID_MAX_CELLS)
        input_refuse(input, key,
                     "makes a grid of %s cells, which is too large. The limits are %.0e per axis "
                     "and %.1e in all.",
                     text_shape(dims, shape).text, (double)GRID_MAX_AXIS_CELLS,
                     (double)GRID_MAX_CELLS);
}

struct grid grid_create(const struct decomposition *decomposition, int rank, enum face faces[3][2],
                        int depth, int real_bytes)
{
    assert(depth <= GRID_MAX_DEPTH);
    struct grid grid = {.decomposition = decomposition, .rank = rank, .depth = depth};
    memcpy(grid.faces, faces, sizeof grid.faces);

    struct grid_layout *layout = &grid.layout;
    *layout = (struct grid_layout){.dims = decomposition->dims,
                                   .real_bytes = real_bytes,
                                   .owned = decomposition_box(decomposition, rank)};
    memcpy(layout->shape, decomposition->shape, sizeof layout->shape);

    /* The ghosts before a row lie at the end of the row before it, so rows need little padding. */
    const struct box all = box_grow(layout->owned, layout->dims, depth);
    const int64_t alignment = GRID_ROW_ALIGNMENT / real_bytes;
    const int64_t lead = alignment + round_up(depth, alignment);
    layout->stride[0] = 1;
    layout->stride[1] = round_up(box_size(all, 0), alignment);
    layout->stride[2] = layout->stride[1] * box_size(all, 1);
    layout->origin = lead - grid_offset(layout, layout->owned.lo[0], all.lo[1], all.lo[2]);
    grid.field_bytes = (lead + layout->stride[2] * box_size(all, 2) + alignment) * real_bytes;
    return grid;
}

static struct box layer_beyond(struct box box, int axis, int side)
{
    box.lo[axis] = side == 0 ? box.lo[axis] - 1 : box.hi[axis];
    box.hi[axis] = box.lo[axis] + 1;
    return box;
}

struct box grid_rim(const struct grid *grid, int axis, int side)
{
    return layer_beyond(box_of_shape(grid->layout.shape), axis, side);
}

struct box grid_own_rim(const struct grid *grid, int axis, int side)
{
    return box_intersect(grid_rim(grid, axis, side), layer_beyond(grid->layout.owned, axis, side));
}

struct box grid_within_rims(const struct grid *grid)
{
    const struct grid_layout *layout = &grid->layout;
    struct box box = box_grow(box_of_shape(layout->shape), layout->dims, grid->depth);
    for (int axis = 0; axis < layout->dims; axis++) {
        const bool low = grid->faces[axis][0] == FACE_RIM, high = grid->faces[axis][1] == FACE_RIM;
        if (low || high) {
            box.lo[axis] = low ? 0 : -layout->shape[axis];
            box.hi[axis] = (high ? 1 : 2) * layout->shape[axis];
        }
    }
    return box;
}

bool grid_has_halo(const struct grid *grid, int axis, int side)
{
    return axis < grid->layout.dims &&
           (grid->faces[axis][side] != FACE_RIM || box_cells(grid_own_rim(grid, axis, side)) == 0);
}

double grid_share(const struct grid *grid)
{
    return (double)box_cells(grid->layout.owned) /
           (double)box_cells(box_of_shape(grid->layout.shape));
}

#include "grid/ghost_check.h"

/* The layer of the grid that an index outside it shows, or -1 for a rim and what lies beyond. */
static int64_t original_of(const struct grid *grid, int axis, int64_t index)
{
    const int64_t cells = grid->layout.shape[axis];
    if (index >= 0 && index < cells)
        return index;
    const int side = index >= cells;
    if (grid->faces[axis][side] == FACE_RIM)
        return -1;
    return original_of(grid, axis,
                       grid->faces[axis][side] == FACE_WRAP ? index + (side ? -cells : cells)
                                                            : (side ? 2 * cells : 0) - 1 - index);
}

/* Go through the ghost layers of every place along an axis. Returns how many this rank has. */
static int64_t list_copies(const struct grid *grid, int axis, struct grid_copies *copies)
{
    const int64_t *cuts = grid->decomposition->cuts[axis];
    const int64_t lo = grid->layout.owned.lo[axis], hi = grid->layout.owned.hi[axis];
    int64_t layers = 0;
    for (int64_t place = 0; place < grid->decomposition->ranks[axis]; place++)
        for (int end = 0; end < 2; end++)
            for (int layer = 0; layer < grid->depth; layer++) {
                const int64_t original = original_of(
                    grid, axis, end ? cuts[place + 1] + layer : cuts[place] - 1 - layer);
                if (cuts[place] == lo) {
                    copies->original[axis][end][layer] = (int32_t)original;
                    layers += original >= 0;
                }
                if (original >= lo && original < min64(lo + grid->depth, hi))
                    copies->copies[axis][0][original - lo]++;
                if (original < hi && original >= max64(hi - grid->depth, lo))
                    copies->copies[axis][1][hi - 1 - original]++;
            }
    return layers;
}

struct ghost_tally field_check_ghosts(const struct field *field)
{
    const struct grid *grid = field->grid;
    const struct grid_layout *layout = &grid->layout;
    struct grid_copies copies = {.depth = grid->depth};
    struct box held = layout->owned;
    for (int axis = 0; axis < layout->dims; axis++)
        held.hi[axis] += list_copies(grid, axis, &copies);

    struct ghost_tally tally = {box_cells(held) - box_cells(layout->owned), 0};
    struct box rest = box_grow(layout->owned, layout->dims, grid->depth);
    for (int axis = layout->dims - 1; axis >= 0 && tally.ghosts > 0; axis--)
        for (int side = 0; side < 2; side++) {
            const struct box shell = box_peel(&rest, axis, side, 2 * (int64_t)grid->depth);
            tally.imbalance += grid_balance_ghosts(layout, field->values.data, shell, &copies);
        }
    return tally;
}

/* What a kernel with one thread per cell is launched on. cpu/each_cell.h says how to write one. */
#pragma once

#include "grid_kernels.h"
#include "physics/tally.h"

/* Cell (x, y, z) is red if x + y + z is even. */
enum colour { COLOUR_RED, COLOUR_BLACK };

struct cell_launch {
    struct box box; /* may be empty */
    int dims;
    struct gate gate;
    enum stream stream;
    enum colour colour;  /* for a kernel that takes only one */
    struct tally *tally; /* for a kernel that sums; in device memory */
};

SHARED_INLINE struct gate gate_open(void)
{
    const struct gate open = {NULL, 0};
    return open;
}

/* In the main stream. */
SHARED_INLINE struct cell_launch cells_owned(const struct grid_layout *grid, struct gate gate)
{
    const struct cell_launch cells = {grid->owned, grid->dims, gate, STREAM_MAIN, COLOUR_RED, NULL};
    return cells;
}

SHARED_INLINE struct cell_launch cells_summed(const struct grid_layout *grid, struct gate gate,
                                              struct tally *tally)
{
    struct cell_launch cells = cells_owned(grid, gate);
    cells.tally = tally;
    return cells;
}

/* One cell, as such a kernel gets it. `dims` is a constant wherever speed matters. */
struct cell {
    int dims;
    int32_t x, y, z;
    bool in_run; /* also a constant: see DEFINE_CELL_SUM_IN_RUNS */
    int run;
};

SHARED_INLINE struct cell cell_at(int dims, int32_t x, int32_t y, int32_t z)
{
    const struct cell cell = {dims, x, y, z, false, 0};
    return cell;
}

SHARED_INLINE int32_t cell_along(struct cell cell, int axis)
{
    return axis == 0 ? cell.x : axis == 1 ? cell.y : cell.z;
}

SHARED_INLINE int64_t cell_offset(const struct grid_layout *grid, struct cell cell)
{
    return grid_offset(grid, cell.x, cell.y, cell.dims == 3 ? cell.z : 0);
}

SHARED_INLINE bool cell_is_red(struct cell cell)
{
    return ((cell.x + cell.y + cell.z) & 1) == COLOUR_RED;
}

/* The same as grid->stride[axis], but the compiler knows the first. */
SHARED_INLINE int64_t grid_stride(const struct grid_layout *grid, int axis)
{
    return axis == 0 ? 1 : axis == 1 ? grid->stride[1] : grid->stride[2];
}

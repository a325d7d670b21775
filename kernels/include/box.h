/* Boxes of grid cells. Axis 0 is x, which is the fastest in memory and in files.
 * A 2-D box is one cell thick in z. */
#pragma once

#include "portable.h"

/* The cells lo <= index < hi along each axis. */
struct box {
    int64_t lo[3], hi[3];
};

SHARED_INLINE struct box box_of_shape(const int64_t shape[3])
{
    const struct box box = {{0, 0, 0}, {shape[0], shape[1], shape[2]}};
    return box;
}

SHARED_INLINE int64_t box_size(struct box box, int axis)
{
    return max64(box.hi[axis] - box.lo[axis], 0);
}

SHARED_INLINE int64_t box_cells(struct box box)
{
    return box_size(box, 0) * box_size(box, 1) * box_size(box, 2);
}

SHARED_INLINE struct box box_intersect(struct box a, struct box b)
{
    for (int axis = 0; axis < 3; axis++) {
        a.lo[axis] = max64(a.lo[axis], b.lo[axis]);
        a.hi[axis] = min64(a.hi[axis], b.hi[axis]);
    }
    return a;
}

/* Wider by `cells` at both ends of the first `dims` axes. */
SHARED_INLINE struct box box_grow(struct box box, int dims, int64_t cells)
{
    for (int axis = 0; axis < dims; axis++) {
        box.lo[axis] -= cells;
        box.hi[axis] += cells;
    }
    return box;
}

SHARED_INLINE struct box box_shift(struct box box, int axis, int64_t cells)
{
    box.lo[axis] += cells;
    box.hi[axis] += cells;
    return box;
}

/* Cut a layer off one side (0 is the low one) of *rest, and return it. */
SHARED_INLINE struct box box_peel(struct box *rest, int axis, int side, int64_t thickness)
{
    struct box layer = *rest;
    thickness = min64(thickness, box_size(*rest, axis));
    if (side == 0)
        layer.hi[axis] = rest->lo[axis] += thickness;
    else
        layer.lo[axis] = rest->hi[axis] -= thickness;
    return layer;
}

/* The last of `count` rising starts that is not above `value`; 0 if all are. */
SHARED_INLINE int64_t interval_holding(const int64_t starts[], int64_t count, int64_t value)
{
    int64_t first = 0, last = count - 1;
    while (first < last) {
        const int64_t middle = (first + last + 1) / 2;
        if (starts[middle] <= value)
            first = middle;
        else
            last = middle - 1;
    }
    return first;
}

/* How many tiles of shape `tile` cover the box. */
SHARED_INLINE int64_t box_tile_count(struct box box, const int64_t tile[3])
{
    int64_t count = 1;
    for (int axis = 0; axis < 3; axis++)
        count *= divide_up(box_size(box, axis), tile[axis]);
    return count;
}

/* One of those tiles, cut to the box. Empty for an index past the last. */
SHARED_INLINE struct box box_tile(struct box box, const int64_t tile[3], int64_t index)
{
    for (int axis = 0; axis < 3; axis++) {
        const int64_t across = max64(divide_up(box_size(box, axis), tile[axis]), 1);
        box.lo[axis] += (axis < 2 ? index % across : index) * tile[axis];
        box.hi[axis] = min64(box.hi[axis], box.lo[axis] + tile[axis]);
        index /= across;
    }
    return box;
}

/* The position of a cell when a whole grid of this shape is listed with x fastest. */
SHARED_INLINE int64_t cell_number(const int64_t shape[3], int64_t x, int64_t y, int64_t z)
{
    return (z * shape[1] + y) * shape[0] + x;
}

/* The same within a box. */
SHARED_INLINE int64_t box_cell_number(struct box box, int64_t x, int64_t y, int64_t z)
{
    const int64_t shape[3] = {box.hi[0] - box.lo[0], box.hi[1] - box.lo[1], box.hi[2] - box.lo[2]};
    return cell_number(shape, x - box.lo[0], y - box.lo[1], z - box.lo[2]);
}

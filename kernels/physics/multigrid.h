/* What a multigrid cycle does to one cell. */
#pragma once

#include "each_cell.h"
#include "multigrid_kernels.h"

/* A cell's two along an axis. */
KERNEL_INLINE double level_links(const struct multigrid_level *level, int64_t at, int axis)
{
    return (double)level->link[axis][at - grid_stride(&level->grid, axis)] +
           (double)level->link[axis][at];
}

KERNEL_INLINE double level_diagonal(const struct multigrid_level *level, int dims, int64_t at)
{
    double diagonal = level->leak[at];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (axis < dims)
            diagonal += level_links(level, at, axis);
    return diagonal;
}

/* What the two neighbours along an axis give a cell. */
KERNEL_INLINE double from_side(const struct multigrid_level *level, int64_t at, int axis, int side)
{
    const int64_t stride = grid_stride(&level->grid, axis);
    return side ? level->link[axis][at] * level->x[at + stride]
                : level->link[axis][at - stride] * level->x[at - stride];
}

KERNEL_INLINE double from_neighbours(const struct multigrid_level *level, int dims, int64_t at)
{
    double sum = from_side(level, at, 0, 0) + from_side(level, at, 0, 1);
    UNROLL
    for (int axis = 1; axis < 3; axis++)
        if (axis < dims)
            sum += from_side(level, at, axis, 0) + from_side(level, at, axis, 1);
    return sum;
}

KERNEL_INLINE double divided_or_zero(double value, double by)
{
    return value / (by > 0 ? by : INFINITY);
}

/* As a factor, since a choice would keep the loads out of a core's vector lanes. */
KERNEL_INLINE double redness(struct cell cell)
{
    return (cell.x + cell.y + cell.z + 1) & 1;
}

KERNEL_INLINE void relax_first(const struct multigrid_level *level, struct cell cell)
{
    const int64_t at = cell_offset(&level->grid, cell);
    level->x[at] =
        redness(cell) * divided_or_zero(level->b[at], level_diagonal(level, cell.dims, at));
}

KERNEL_INLINE void relax(const struct multigrid_level *level, struct cell cell)
{
    const int64_t at = cell_offset(&level->grid, cell);
    level->x[at] = divided_or_zero(level->b[at] + from_neighbours(level, cell.dims, at),
                                   level_diagonal(level, cell.dims, at));
}

/* Where a periodic axis has an odd count, cells of one colour meet. */
SHARED_INLINE bool level_has_seam(const struct multigrid_level *level, int axis)
{
    return level->periodic[axis] && level->grid.shape[axis] % 2 == 1;
}

/* A cell's equation held when it was relaxed. So its residual is what the neighbours give that were
 * still 0 then: all those of a red cell, and for a black one only any across a seam. */
KERNEL_INLINE double residual_after_sweeps(const struct multigrid_level *level, struct cell cell,
                                           bool seams)
{
    const int64_t at = cell_offset(&level->grid, cell);
    double residual = redness(cell) * from_neighbours(level, cell.dims, at);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (seams && level_has_seam(level, axis) && !cell_is_red(cell)) {
            if (cell_along(cell, axis) == 0)
                residual += from_side(level, at, axis, 0);
            if (cell_along(cell, axis) == level->grid.shape[axis] - 1)
                residual += from_side(level, at, axis, 1);
        }
    return residual;
}

KERNEL_INLINE struct cell cell_moved(struct cell cell, int axis, int32_t to)
{
    return cell_at(cell.dims, axis == 0 ? to : cell.x, axis == 1 ? to : cell.y,
                   axis == 2 ? to : cell.z);
}

/* The facts of the fine level that choose the code of a transfer. */
struct transfer_form {
    int axis;
    bool smooths, seams;
};

KERNEL_INLINE double fine_residual(const struct multigrid_level *fine, struct cell coarse_cell,
                                   int shift, struct transfer_form form)
{
    const struct cell cell =
        cell_moved(coarse_cell, form.axis, 2 * cell_along(coarse_cell, form.axis) + shift);
    return form.smooths ? residual_after_sweeps(fine, cell, form.seams)
                        : fine->b[cell_offset(&fine->grid, cell)];
}

/* The transpose of prolong(), so that the cycle is symmetric. */
KERNEL_INLINE void restrict_to(const struct multigrid_level *fine,
                               const struct multigrid_level *coarse, struct cell cell,
                               struct transfer_form form)
{
    const int64_t at = cell_offset(&coarse->grid, cell);
    const int64_t before = at - grid_stride(&coarse->grid, form.axis);
    coarse->b[at] = fine_residual(fine, cell, 0, form) +
                    (coarse->share[1][before] * fine_residual(fine, cell, -1, form) +
                     coarse->share[0][at] * fine_residual(fine, cell, 1, form));
}

KERNEL_INLINE void prolong(const struct multigrid_level *fine, const struct multigrid_level *coarse,
                           struct cell cell, struct transfer_form form)
{
    const int32_t index = cell_along(cell, form.axis);
    const int64_t at = cell_offset(&fine->grid, cell);
    const int64_t from = cell_offset(&coarse->grid, cell_moved(cell, form.axis, index >> 1));
    double change = coarse->x[from];
    if (index & 1)
        change = coarse->share[0][from] * change +
                 coarse->share[1][from] * coarse->x[from + grid_stride(&coarse->grid, form.axis)];
    fine->x[at] = form.smooths ? fine->x[at] + change : change;
}

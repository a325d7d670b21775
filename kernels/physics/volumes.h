/* The flows of one cell of a model. */
#pragma once

#include "each_cell.h"
#include "volume_kernels.h"

KERNEL_INLINE int64_t neighbour_of(const struct volume_model *model, int64_t at, int axis, int side)
{
    return side ? at + grid_stride(&model->grid, axis) : at - grid_stride(&model->grid, axis);
}

KERNEL_INLINE const struct material *material_at(const struct volume_model *model, int64_t at)
{
    return &model->materials[model->map[at]];
}

KERNEL_INLINE struct coupling link_at(const struct volume_model *model, int64_t at, int axis,
                                      int side)
{
    const int other = model->map[neighbour_of(model, at, axis, side)];
    return model->links[(model->map[at] * model->count + other) * 3 + axis];
}

/* Into the cell. */
KERNEL_INLINE double face_flow(const struct volume_model *model, const double *u, int64_t at,
                               int axis, int side)
{
    return link_flow(link_at(model, at, axis, side), u[at], u[neighbour_of(model, at, axis, side)]);
}

/* heat_capacity * du/dt */
KERNEL_INLINE double heating(const struct volume_model *model, int dims, const double *u,
                             int64_t at)
{
    double sum = material_at(model, at)->power;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (axis < dims)
            sum += face_flow(model, u, at, axis, 0) + face_flow(model, u, at, axis, 1);
    return sum;
}

/* The flows of one cell of a model. */
#pragma once

#include "each_cell.h"
#include "volume_kernels.h"

KERNEL_INLINE int64_t neighbour_of(const struct volume_model *model, int64_t at, int axis, int side)
{
    return side ? at + grid_stride(&model->grid, axis) : at - grid_stride(&model->grid, axis);
}

#ifdef EACH_HAS_LANES
/* Within one material every cell has the same links, and so a run of them fits the vector lanes. */
KERNEL_INLINE int32_t model_run(const struct volume_model *model, struct cell first, int32_t most,
                                int *material)
{
    const int64_t at = cell_offset(&model->grid, first);
    *material = model->map[at];
    const uint64_t same = model->map[at] * UINT64_C(0x0101010101010101);
    int32_t count = 0;
    for (uint64_t eight; count + (int32_t)sizeof eight <= most; count += sizeof eight) {
        uint64_t differences = 0;
        for (int face = 0; face < 2 * first.dims; face++) {
            memcpy(&eight, model->map + neighbour_of(model, at + count, face / 2, face % 2),
                   sizeof eight);
            differences |= eight ^ same;
        }
        if (differences)
            break;
    }
    return count;
}
#endif

/* Of the cell itself, or of a neighbour. */
KERNEL_INLINE int material_number(const struct volume_model *model, struct cell cell, int64_t at)
{
    return cell.in_run ? cell.run : model->map[at];
}

KERNEL_INLINE const struct material *material_of(const struct volume_model *model, struct cell cell)
{
    return &model->materials[material_number(model, cell, cell_offset(&model->grid, cell))];
}

KERNEL_INLINE struct coupling link_of(const struct volume_model *model, int own, int other,
                                      int axis)
{
    return model->links[(own * model->count + other) * 3 + axis];
}

KERNEL_INLINE struct coupling link_at(const struct volume_model *model, struct cell cell, int axis,
                                      int side)
{
    const int64_t at = cell_offset(&model->grid, cell);
    return link_of(model, material_number(model, cell, at),
                   material_number(model, cell, neighbour_of(model, at, axis, side)), axis);
}

/* Into the cell. */
KERNEL_INLINE double face_flow(const struct volume_model *model, const double *u, struct cell cell,
                               int axis, int side)
{
    const int64_t at = cell_offset(&model->grid, cell);
    return link_flow(link_at(model, cell, axis, side), u[at],
                     u[neighbour_of(model, at, axis, side)]);
}

/* The temperatures of a cell and of its neighbours, by axis and side. */
struct star {
    double centre, beyond[3][2];
};

/* heat_capacity * du/dt */
KERNEL_INLINE double star_heating(const struct volume_model *model, struct cell cell,
                                  const struct star *u)
{
    double sum = material_of(model, cell)->power;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (axis < cell.dims)
            sum += link_flow(link_at(model, cell, axis, 0), u->centre, u->beyond[axis][0]) +
                   link_flow(link_at(model, cell, axis, 1), u->centre, u->beyond[axis][1]);
    return sum;
}

KERNEL_INLINE struct star star_at(const struct volume_model *model, const double *u,
                                  struct cell cell)
{
    const int64_t at = cell_offset(&model->grid, cell);
    struct star star = {u[at], {{0}}};
    UNROLL_ALL
    for (int face = 0; face < 6; face++)
        if (face < 2 * cell.dims)
            star.beyond[face / 2][face % 2] = u[neighbour_of(model, at, face / 2, face % 2)];
    return star;
}

KERNEL_INLINE double heating(const struct volume_model *model, const double *u, struct cell cell)
{
    const struct star star = star_at(model, u, cell);
    return star_heating(model, cell, &star);
}

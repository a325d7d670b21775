/* Putting a particle at its new place, and noting what the next stage must know of that. */
#pragma once

#include "sph_flow.h"

KERNEL_INLINE bool has_spilled(const struct sph_move *move, const double x[3], double height)
{
    bool outside = false;
    for (int axis = 0; axis < 3; axis++)
        outside = outside || x[axis] < move->inner_lo[axis] || x[axis] > move->inner_hi[axis];
    return height > move->rim && outside;
}

KERNEL_INLINE void place(const struct sph_move *move, int32_t i, const double x[3], int32_t type)
{
    const struct sph_particles *particles = &move->particles;
    double moved[3];
    for (int axis = 0; axis < 3; axis++)
        moved[axis] = x[axis] - particles->view.anchor[axis][i];
    const double height = particles->physics.dims == 2 ? x[1] : x[2];
    const bool spilled = type == SPH_FLUID && has_spilled(move, x, height);
    if (spilled)
        particles->view.type[i] = SPH_SPILLED;
    if (spilled || length_squared(moved) > move->stale_squared)
        raise_to(&move->control->extremes.highest[SPH_LIST_IS_STALE], 1);
    if (height > move->ceiling)
        raise_to(&move->control->extremes.highest[SPH_ABOVE_CEILING], 1);
    publish_position(particles, i, x, type);
}

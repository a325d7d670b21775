/* The parts of a velocity Verlet step, for one atom. */
#pragma once

#include "each.h"
#include "md_kernels.h"
#include "vector.h"

KERNEL_INLINE void half_kick(double v[3], const double force[3], const struct md_species *species)
{
    for (int axis = 0; axis < 3; axis++)
        v[axis] = fma(species->half_kick, force[axis], v[axis]);
}

/* Move atom i for one step at the velocity v. Positions stay finite whatever v is, so a run that
 * has blown up can go on safely until the host sees the alarm. */
KERNEL_INLINE void move_atom(const struct md_atoms *atoms, const struct md_opening *opening,
                             int32_t i, int32_t type, const double v[3])
{
    double x[3];
    vector_load(x, atoms->view.position, i);
    if (opening->dt * opening->dt * length_squared(v) <= opening->longest_move_squared) {
        for (int axis = 0; axis < 3; axis++)
            x[axis] = fma(opening->dt, v[axis], x[axis]);
    } else if (atomic_lower(&opening->alarm->step, opening->step) >= opening->step) {
        atomic_lower(&opening->alarm->label, (uint64_t)atoms->label[i]);
    }

    if (opening->stale_squared > 0) {
        double moved[3];
        for (int axis = 0; axis < 3; axis++)
            moved[axis] = x[axis] - atoms->view.anchor[axis][i];
        if (length_squared(moved) > opening->stale_squared)
            atomic_raise(&opening->alarm->list_is_stale, 1);
    }
    vector_store(atoms->next_position, i, x);
    if (atoms->next_point)
        atoms->next_point[i] = space_point(&atoms->view.space, x, type);
}

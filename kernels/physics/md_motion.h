/* The parts of a velocity Verlet step, for one atom. */
#pragma once

#include "gate.h"
#include "md_kernels.h"
#include "vector.h"

KERNEL_INLINE struct gate gate_of_step(struct md_control *control, uint64_t step)
{
    const struct gate gate = {&control->halt, step};
    return gate;
}

KERNEL_INLINE double mass_of(const struct md_atoms *atoms, int32_t i)
{
    return atoms->species[atoms->view.type[i]].mass;
}

KERNEL_INLINE double kinetic_energy(const struct md_atoms *atoms, int32_t i)
{
    double v[3];
    vector_load(v, atoms->velocity, i);
    return 0.5 * mass_of(atoms, i) * length_squared(v);
}

KERNEL_INLINE bool is_frozen(const struct md_atoms *atoms, int32_t i)
{
    return atoms->species[atoms->view.type[i]].half_kick == 0;
}

/* To the limbs of one of the control block's sums. Returns whether that has missed it. */
KERNEL_INLINE bool add_term(uint64_t limbs[], double term, double scale)
{
    for (int limb = 0; limb < EXACT_SUM_LIMBS; limb++)
        limbs[limb] += (uint64_t)exact_sum_limb(exact_sum_integer(term, scale), limb);
    return !exact_sum_takes(term, scale);
}

KERNEL_INLINE void add_kinetic_term(const struct md_pairs *pairs, int32_t i,
                                    uint64_t sums[MD_KINETIC_WORDS])
{
    const bool missed =
        add_term(sums, kinetic_energy(&pairs->atoms, i), pairs->next.control->sum_scale);
    sums[EXACT_SUM_LIMBS] += missed;
}

KERNEL_INLINE void add_kinetic(const struct md_pairs *pairs, int32_t item, uint64_t sums[])
{
    const int32_t i = pairs->atoms.list.owned[pairs->first_row + item];
    if (!gate_is_closed(pairs->gate))
        add_kinetic_term(pairs, i, sums);
}

KERNEL_INLINE void half_kick(double v[3], const double force[3], const struct md_species *species)
{
    for (int axis = 0; axis < 3; axis++)
        v[axis] = fma(species->half_kick, force[axis], v[axis]);
}

KERNEL_INLINE void note_runaway(struct md_control *control, uint64_t step, int64_t label)
{
    if (atomic_lower(&control->runaway.step, step) >= step) {
        atomic_lower(&control->runaway.label, (uint64_t)label);
        atomic_lower(&control->last_step, step);
    }
}

/* Move atom i for one step at the velocity v. Positions stay finite whatever v is, so a run that
 * has blown up can go on safely until the host learns of it. */
KERNEL_INLINE void move_atom(const struct md_atoms *atoms, const struct md_opening *opening,
                             int32_t i, int32_t type, const double v[3])
{
    struct md_control *control = opening->control;
    double x[3];
    vector_load(x, atoms->view.position, i);
    const bool runs_away =
        !(opening->dt * opening->dt * length_squared(v) <= opening->longest_move_squared);
    if (!runs_away) {
        for (int axis = 0; axis < 3; axis++)
            x[axis] = fma(opening->dt, v[axis], x[axis]);
    } else {
        note_runaway(control, opening->step, atoms->label[i]);
    }

    if (opening->stale_squared > 0) {
        double moved[3];
        for (int axis = 0; axis < 3; axis++)
            moved[axis] = x[axis] - atoms->view.anchor[axis][i];
        if (runs_away || length_squared(moved) > opening->stale_squared)
            close_gate(gate_of_step(control, opening->step));
    }
    vector_store(atoms->next_position, i, x);
    if (atoms->next_point)
        atoms->next_point[i] = space_point(&atoms->view.space, x, type);
}

/* The same in a box that changes, where positions are those in the frame. */
KERNEL_INLINE void move_in_frame(const struct md_atoms *atoms, const struct md_opening *opening,
                                 int32_t i, int32_t type, const double v[3])
{
    const struct md_stretch *stretch = &opening->control->stretch;
    const double in_frame[3] = {v[0] * stretch->per_middle[0], v[1] * stretch->per_middle[1],
                                v[2] * stretch->per_middle[2]};
    struct md_opening stretched = *opening;
    stretched.stale_squared = stretch->stale_squared;
    move_atom(atoms, &stretched, i, type, in_frame);
}

/* Close the step with atom i's new force. Then store the force, or open the next step with it. */
KERNEL_INLINE void apply_force(const struct md_pairs *job, bool continues, int32_t i, int32_t type,
                               const double force[3])
{
    const struct md_atoms *atoms = &job->atoms;
    double v[3];
    vector_load(v, atoms->velocity, i);
    if (job->closes)
        half_kick(v, force, &atoms->species[type]);

    /* Two half kicks and not one whole, or the bits would depend on when there is output. */
    if (continues) {
        half_kick(v, force, &atoms->species[type]);
        move_atom(atoms, &job->next, i, type, v);
    } else {
        vector_store(atoms->force, i, force);
    }
    vector_store(atoms->velocity, i, v);
}

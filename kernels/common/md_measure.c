/* Sums over the atoms. */
#include "physics/md_motion.h"

KERNEL_INLINE double unwrapped(const struct particle_view *view, int32_t i, int axis)
{
    return fma((double)view->image[axis][i], view->space.length[axis], view->position[axis][i]);
}

KERNEL_INLINE void set_origin(const struct md_atoms *atoms, int32_t row)
{
    const int32_t i = atoms->list.owned[row];
    for (int axis = 0; axis < 3; axis++)
        atoms->origin[axis][i] = unwrapped(&atoms->view, i, axis);
}

void md_set_origins(const struct md_atoms *atoms)
{
    FOR_EACH(set_origin, atoms, atoms->owned, STREAM_MAIN);
}

KERNEL_INLINE double displacement(const struct md_atoms *atoms, int32_t i, int axis)
{
    return unwrapped(&atoms->view, i, axis) - atoms->origin[axis][i];
}

KERNEL_INLINE double virial_trace(const struct md_atoms *atoms, int32_t i)
{
    return atoms->virial[0][i] + atoms->virial[1][i] + atoms->virial[2][i];
}

KERNEL_INLINE double stress(const struct md_atoms *atoms, int32_t i, int component)
{
    return fma(mass_of(atoms, i) * atoms->velocity[tensor_row(component)][i],
               atoms->velocity[tensor_column(component)][i], atoms->virial[component][i]);
}

struct summary_job {
    struct md_atoms atoms;
    double suspect_kinetic;
};

KERNEL_INLINE double term(const struct summary_job *job, int32_t row, int quantity)
{
    const struct md_atoms *atoms = &job->atoms;
    const int32_t i = atoms->list.owned[row];
    double moved[3], force[3];
    switch (quantity) {
    case MD_KINETIC:
        return kinetic_energy(atoms, i);
    case MD_POTENTIAL:
        return atoms->energy[i];
    case MD_CUT_ENERGY:
        return atoms->cut_energy[i];
    case MD_VIRIAL:
        return virial_trace(atoms, i);
    case MD_FORCE_SQUARED:
        vector_load(force, atoms->force, i);
        return length_squared(force);
    case MD_DISPLACEMENT_SQUARED:
        for (int axis = 0; axis < 3; axis++)
            moved[axis] = displacement(atoms, i, axis);
        return length_squared(moved);
    case MD_SUSPECT:
        return kinetic_energy(atoms, i) < job->suspect_kinetic &&
                       fabs(atoms->energy[i] + virial_trace(atoms, i)) < HUGE_VAL
                   ? HUGE_VAL
                   : (double)atoms->label[i];
    default:
        if (quantity >= MD_MASS_DISPLACEMENT)
            return mass_of(atoms, i) * displacement(atoms, i, quantity - MD_MASS_DISPLACEMENT);
        if (quantity >= MD_DISPLACEMENT)
            return displacement(atoms, i, quantity - MD_DISPLACEMENT);
        if (quantity >= MD_STRESS)
            return stress(atoms, i, quantity - MD_STRESS);
        return mass_of(atoms, i) * atoms->velocity[quantity - MD_MOMENTUM][i];
    }
}

void md_summarize(const struct md_atoms *atoms, double suspect_kinetic,
                  const struct summary_scales *scales, struct summary summaries[])
{
    const struct summary_job job = {*atoms, suspect_kinetic};
    SUMMARIZE(term, &job, atoms->owned, scales, summaries);
}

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

struct summary_job {
    struct md_atoms atoms;
    struct md_survey survey;
};

/* Origins are in the frame too, so what the box's change alone does to an atom is no part of it. */
KERNEL_INLINE double displacement(const struct summary_job *job, int32_t i, int axis)
{
    return (unwrapped(&job->atoms.view, i, axis) - job->atoms.origin[axis][i]) *
           job->survey.stretch[axis];
}

KERNEL_INLINE double displacement_squared(const struct summary_job *job, int32_t i)
{
    double moved[3];
    for (int axis = 0; axis < 3; axis++)
        moved[axis] = displacement(job, i, axis) - job->survey.centre[axis];
    return length_squared(moved);
}

KERNEL_INLINE double momentum(const struct summary_job *job, int32_t i, int axis)
{
    return job->survey.at_rest ? 0 : mass_of(&job->atoms, i) * job->atoms.velocity[axis][i];
}

KERNEL_INLINE double virial_trace(const struct md_atoms *atoms, int32_t i)
{
    return atoms->virial[0][i] + atoms->virial[1][i] + atoms->virial[2][i];
}

KERNEL_INLINE double force_squared(const struct md_atoms *atoms, int32_t i)
{
    double force[3];
    vector_load(force, atoms->force, i);
    return is_frozen(atoms, i) ? 0 : length_squared(force);
}

/* Of a quantity that has several components, or one for each type. */
KERNEL_INLINE double component(const struct summary_job *job, int32_t i, int quantity)
{
    const struct md_atoms *atoms = &job->atoms;
    if (quantity >= MD_TYPE_DISPLACEMENT)
        return atoms->view.type[i] == quantity - MD_TYPE_DISPLACEMENT ? displacement_squared(job, i)
                                                                      : 0;
    if (quantity >= MD_AXIS_TWICE_KINETIC)
        return momentum(job, i, quantity - MD_AXIS_TWICE_KINETIC) *
               atoms->velocity[quantity - MD_AXIS_TWICE_KINETIC][i];
    if (quantity >= MD_AXIS_VIRIAL)
        return atoms->virial[quantity - MD_AXIS_VIRIAL][i];
    if (quantity >= MD_MASS_DISPLACEMENT)
        return mass_of(atoms, i) * displacement(job, i, quantity - MD_MASS_DISPLACEMENT);
    if (quantity >= MD_DISPLACEMENT)
        return displacement(job, i, quantity - MD_DISPLACEMENT);
    if (quantity >= MD_STRESS)
        return fma(momentum(job, i, tensor_row(quantity - MD_STRESS)),
                   atoms->velocity[tensor_column(quantity - MD_STRESS)][i],
                   atoms->virial[quantity - MD_STRESS][i]);
    return momentum(job, i, quantity - MD_MOMENTUM);
}

KERNEL_INLINE double term(const struct summary_job *job, int32_t row, int index)
{
    const struct md_atoms *atoms = &job->atoms;
    const int32_t i = atoms->list.owned[row];
    switch (job->survey.first + index) {
    case MD_KINETIC:
        return job->survey.at_rest ? 0 : kinetic_energy(atoms, i);
    case MD_POTENTIAL:
        return atoms->energy[i];
    case MD_CUT_ENERGY:
        return atoms->cut_energy[i];
    case MD_VIRIAL:
        return virial_trace(atoms, i);
    case MD_FORCE_SQUARED:
        return force_squared(atoms, i);
    case MD_DISPLACEMENT_SQUARED:
        return displacement_squared(job, i);
    case MD_SUSPECT:
        return kinetic_energy(atoms, i) < job->survey.suspect_kinetic &&
                       fabs(atoms->energy[i] + virial_trace(atoms, i)) < HUGE_VAL
                   ? HUGE_VAL
                   : (double)atoms->label[i];
    default:
        return component(job, i, job->survey.first + index);
    }
}

void md_summarize(const struct md_atoms *atoms, const struct md_survey *survey,
                  const struct summary_scales *scales, struct summary summaries[])
{
    const struct summary_job job = {*atoms, *survey};
    SUMMARIZE(term, &job, atoms->owned, scales, summaries);
}

/* The integer sums of three-body forces, before and after kernels/pairs/md_bonds.h adds to them. */
#include "physics/md_motion.h"

KERNEL_INLINE void clear_force_sum(const struct md_atoms *atoms, int32_t i)
{
    for (int axis = 0; axis < 3; axis++)
        atoms->force_sum[axis][i] = 0;
}

void md_clear_force_sums(const struct md_atoms *atoms)
{
    FOR_EACH(clear_force_sum, atoms, atoms->view.count, STREAM_MAIN);
}

struct taking_job {
    struct md_pairs pairs;
    bool continues;
};

KERNEL_INLINE void take_force_sum(const struct taking_job *job, int32_t row)
{
    const struct md_atoms *atoms = &job->pairs.atoms;
    const int32_t i = atoms->list.owned[row];
    double force[3];
    for (int axis = 0; axis < 3; axis++)
        force[axis] = (double)(int64_t)atoms->force_sum[axis][i] * MD_FORCE_QUANTUM;
    if (!gate_is_closed(job->pairs.gate))
        apply_force(&job->pairs, job->continues, i, atoms->view.type[i], force);
}

void md_take_force_sums(const struct md_pairs *pairs, enum md_pass pass)
{
    const struct taking_job job = {*pairs, pass == MD_PASS_CONTINUE};
    FOR_EACH(take_force_sum, &job, pairs->atoms.owned, STREAM_MAIN);
    if (pairs->sums)
        md_add_kinetic(pairs, pairs->atoms.owned, STREAM_MAIN);
}

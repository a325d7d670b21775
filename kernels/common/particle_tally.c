/* Integer sums over the owned particles. */
#include "each.h"
#include "particle_kernels.h"
#include "physics/hash.h"

struct profile_job {
    struct particle_view view;
    bool has_roles;
    int axis;
    uint64_t *work;
};

KERNEL_INLINE void add_work(const struct profile_job *job, int32_t i)
{
    const struct particle_view *view = &job->view;
    if (view->id[i] < 0)
        return;
    double x = view->position[job->axis][i];
    space_wrap(&view->space, job->axis, &x);
    atomic_add(&job->work[space_cell(&view->space, job->axis, x)],
               job->has_roles && view->type[i] == PARTICLE_ACTIVE ? PARTICLE_ACTIVE_WORK : 1);
}

void particle_add_work(const struct particle_view *view, bool has_roles, int axis, uint64_t *work)
{
    const struct profile_job job = {*view, has_roles, axis, work};
    FOR_EACH(add_work, &job, view->count, STREAM_MAIN);
}

KERNEL_INLINE void add_hash(const struct particle_hashing *job, int32_t i)
{
    if (job->id[i] < 0)
        return;
    uint64_t hash = (uint64_t)job->name[i];
    for (int column = 0; column < job->columns; column++)
        hash = hash_entry(hash, hash_double_bits(job->column[column][i]));
    atomic_add(&job->sums[i % PARTICLE_HASH_SUMS], hash);
}

void particle_add_hashes(const struct particle_hashing *hashing, int64_t count)
{
    FOR_EACH(add_hash, hashing, count, STREAM_MAIN);
}

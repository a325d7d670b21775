/* Kernels that find particles for an audit. They use neither cells nor lists. */
#include "each.h"
#include "particle_kernels.h"
#include "physics/hash.h"
#include "physics/vector.h"

struct range_job {
    struct particle_view view;
    const int32_t *index;
};

KERNEL_INLINE double coordinate(const struct range_job *job, int32_t item, int axis)
{
    return job->view.position[axis][job->index[item]];
}

void particle_summarize_positions(const struct particle_view *view, const int32_t *index,
                                  int64_t count, struct summary summaries[3])
{
    const struct range_job job = {*view, index};
    const struct summary_scales ranges_only = {3, {0}};
    SUMMARIZE(coordinate, &job, count, &ranges_only, summaries);
}

KERNEL_INLINE bool is_near(const struct particle_search *search, int32_t i, const double place[3])
{
    double apart[3];
    for (int axis = 0; axis < 3; axis++) {
        apart[axis] =
            space_nearest(&search->view.space, axis, search->view.position[axis][i] - place[axis]);
        if (fabs(apart[axis]) > search->radius)
            return false;
    }
    return length_squared(apart) <= search->radius * search->radius;
}

KERNEL_INLINE void find_near(const struct particle_search *search, int32_t member)
{
    const int32_t i = search->members[member];
    for (int64_t place = 0; place < search->place_count; place++)
        if (is_near(search, i, search->places + 3 * place)) {
            search->view.order[atomic_increment(search->found)] = i;
            return;
        }
}

void particle_find_near(const struct particle_search *search, int64_t members)
{
    FOR_EACH(find_near, search, members, STREAM_MAIN);
}

KERNEL_INLINE void hash_place(const struct place_hashing *job, int32_t item)
{
    const struct particle_view *view = &job->view;
    const int32_t i = job->index[item];
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int boxes = job->image ? image_along(job->image[item], axis) : 0;
        const double length = view->space.length[axis];
        hash = hash_entry(hash, job->points
                                    ? view->point[i].at[axis] +
                                          (uint32_t)boxes * space_ticks(&view->space, length)
                                    : hash_double_bits(view->position[axis][i] + boxes * length));
    }
    atomic_add(&job->sums[item % PARTICLE_HASH_SUMS], job->image ? 0 - hash : hash);
}

void particle_hash_places(const struct place_hashing *hashing, int64_t count)
{
    FOR_EACH(hash_place, hashing, count, STREAM_MAIN);
}

/* Kernels that keep the forms of a position in step. */
#include "each.h"
#include "particle_kernels.h"

KERNEL_INLINE void wrap(const struct particle_view *view, int32_t i)
{
    for (int axis = 0; axis < 3 && view->id[i] >= 0; axis++) {
        const double before = view->position[axis][i];
        double x = before;
        const int32_t boxes = space_wrap(&view->space, axis, &x);
        if (x != before) {
            view->position[axis][i] = x;
            view->image[axis][i] += boxes;
        }
    }
}

void particle_wrap(const struct particle_view *view)
{
    FOR_EACH(wrap, view, view->count, STREAM_MAIN);
}

struct leaving_job {
    struct particle_view view;
    struct particle_leaving leaving;
};

/* -1 for a particle that stays, or that has gone further than a neighbour is sure to reach. */
KERNEL_INLINE int link_to_leave_by(const struct leaving_job *job, int32_t i)
{
    const struct space *space = &job->view.space;
    const struct box *owned = &job->leaving.owned;
    int way = 0;
    for (int axis = 2; axis >= 0; axis--) {
        double x = job->view.position[axis][i];
        const int64_t boxes = space_wrap(space, axis, &x);
        const int64_t cell = job->leaving.leaves_along[axis]
                                 ? space_cell(space, axis, x) + boxes * space->cells[axis]
                                 : owned->lo[axis];
        if (cell < owned->lo[axis] - space->reach[axis] ||
            cell >= owned->hi[axis] + space->reach[axis])
            return -1;
        way = 3 * way + 1 + (cell >= owned->hi[axis]) - (cell < owned->lo[axis]);
    }
    return job->leaving.link[way];
}

KERNEL_INLINE void list_leaver(const struct leaving_job *job, int32_t i)
{
    const struct particle_leaving *leaving = &job->leaving;
    const int link = job->view.id[i] >= 0 ? link_to_leave_by(job, i) : -1;
    const int32_t entry =
        link < 0 ? 0 : leaving->first[link] + atomic_increment(&leaving->counts[link]);
    const bool leaves = link >= 0 && entry < leaving->first[link + 1];
    if (leaves)
        leaving->leavers[entry] = i;
    job->view.bin[i] = leaves ? link : -1;
    wrap(&job->view, i);
}

void particle_list_leavers(const struct particle_view *view, const struct particle_leaving *leaving)
{
    const struct leaving_job job = {*view, *leaving};
    FOR_EACH(list_leaver, &job, view->count, STREAM_MAIN);
}

struct point_job {
    struct particle_view view;
    bool anchor;
};

KERNEL_INLINE void make_point(const struct point_job *job, int32_t i)
{
    const struct particle_view *view = &job->view;
    if (view->id[i] < 0)
        return;
    const double x[3] = {view->position[0][i], view->position[1][i], view->position[2][i]};
    view->point[i] = space_point(&view->space, x, view->type[i]);
    for (int axis = 0; axis < 3 && job->anchor; axis++)
        view->anchor[axis][i] = x[axis];
}

void particle_make_points(const struct particle_view *view, bool anchor)
{
    const struct point_job job = {*view, anchor};
    FOR_EACH(make_point, &job, view->count, STREAM_MAIN);
}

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

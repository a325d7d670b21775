/* Heat in several materials: what every method needs. */
#include "physics/volumes.h"

struct link_job {
    struct volume_model model;
    int index;
    struct material now;
};

KERNEL_INLINE void link_material(const struct link_job *job, int32_t own)
{
    const struct volume_model *model = &job->model;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        model->links[(own * model->count + job->index) * 3 + axis] = link_between(
            &model->materials[own], &job->now, model->spacing[axis], model->arithmetic);
}

void volumes_link_to(const struct volume_model *model, int index, const struct material *now)
{
    const struct link_job job = {*model, index, *now};
    FOR_EACH(link_material, &job, model->count, STREAM_MAIN);
}

struct fill_job {
    struct volume_model model;
    double *u, everywhere;
};

KERNEL_INLINE void fill(const struct fill_job *job, struct cell cell)
{
    const int64_t at = cell_offset(&job->model.grid, cell);
    const struct material *own = material_of(&job->model, cell);
    const double value = isnan(job->everywhere) ? own->initial : job->everywhere;
    if (own->kind != MATERIAL_SOLID)
        job->u[at] = 0;
    else if (!isnan(value))
        job->u[at] = value;
}

DEFINE_EACH_CELL(each_fill, fill, struct fill_job)

void volumes_fill(const struct volume_model *model, double *u, double everywhere)
{
    const struct fill_job job = {*model, u, everywhere};
    each_fill(&job, cells_owned(&model->grid, gate_open()));
}

struct sum_job {
    struct volume_model model;
    const double *u;
    const int64_t *surface;
    double weight;
    bool heat;
};

/* The list is launched as one row of cells. */
KERNEL_INLINE double surface_flow(const struct sum_job *job, struct cell item)
{
    const struct volume_model *model = &job->model;
    const int64_t entry = job->surface[item.x], at = entry >> 3;
    const int axis = (int)(entry >> 1 & 3);
    const int64_t beyond = neighbour_of(model, at, axis, (int)(entry & 1));
    return job->weight * link_flow(link_of(model, model->map[at], model->map[beyond], axis),
                                   job->u[at], job->u[beyond]);
}

DEFINE_CELL_SUM(sum_flows, surface_flow, struct sum_job)

void volumes_add_flows(const struct volume_model *model, const double *u, const int64_t *surface,
                       int64_t count, double weight, struct tally *sum)
{
    const int64_t most = INT64_C(1) << 30;
    for (int64_t first = 0; first < count; first += most) {
        const struct sum_job job = {*model, u, surface + first, weight, false};
        const int64_t row[3] = {min64(count - first, most), 1, 1};
        struct cell_launch cells = cells_summed(&model->grid, gate_open(), sum);
        cells.box = box_of_shape(row);
        sum_flows(&job, cells);
    }
}

struct carry_job {
    struct tally *sum;
};

KERNEL_INLINE void carry(const struct carry_job *job, int32_t only)
{
    (void)only;
    tally_carry(job->sum);
}

void volumes_carry(struct tally *sum)
{
    const struct carry_job job = {sum};
    FOR_EACH(carry, &job, 1, STREAM_MAIN);
}

KERNEL_INLINE double content(const struct sum_job *job, struct cell cell)
{
    const int64_t at = cell_offset(&job->model.grid, cell);
    return job->u[at] * (job->heat ? material_of(&job->model, cell)->capacity : 1);
}

DEFINE_CELL_SUM(sum_contents, content, struct sum_job)

void volumes_add_cells(const struct volume_model *model, const double *u, bool heat,
                       struct tally *sum)
{
    const struct sum_job job = {*model, u, NULL, 1, heat};
    sum_contents(&job, cells_summed(&model->grid, gate_open(), sum));
}

struct view_job {
    struct volume_model model;
    const double *u;
    struct volume_view view;
    double spacing; /* along a flux */
};

KERNEL_INLINE void view_cell(const struct view_job *job, struct cell cell)
{
    const struct volume_model *model = &job->model;
    const struct volume_view *view = &job->view;
    const int64_t at = cell_offset(&model->grid, cell), to = cell_offset(&view->layout, cell);
    double *values = (double *)view->values;
    if (view->what == VIEW_MATERIAL)
        ((int32_t *)view->values)[to] = model->map[at];
    else if (view->what != VIEW_TEMPERATURE) /* the mean of two faces */
        values[to] = (face_flow(model, job->u, cell, view->what, 0) -
                      face_flow(model, job->u, cell, view->what, 1)) *
                     job->spacing / 2;
    else if (material_of(model, cell)->kind == MATERIAL_SOLID)
        values[to] = job->u[at];
    else
        values[to] = view->air ? view->air[model->map[at]] : NAN;
}

DEFINE_EACH_CELL(each_view, view_cell, struct view_job)

void volumes_view(const struct volume_model *model, const double *u, struct box box,
                  const struct volume_view *view)
{
    const struct view_job job = {*model, u, *view, view->what < 3 ? model->spacing[view->what] : 0};
    struct cell_launch cells = cells_owned(&model->grid, gate_open());
    cells.box = box;
    each_view(&job, cells);
}

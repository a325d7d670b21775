/* Counting sorts. Places are drawn with atomics, so the order within a bin is arbitrary until
 * particle_order_by_id() fixes it. */
#include "each.h"
#include "particle_kernels.h"

KERNEL_INLINE void enter_bin(const struct particle_view *view, int32_t i, int32_t bin,
                             int32_t *counts)
{
    view->bin[i] = bin;
    view->place[i] = bin < 0 ? -1 : atomic_increment(&counts[bin]);
}

struct cell_job {
    struct particle_view view;
    struct particle_report *report;
};

KERNEL_INLINE void bin_by_cell(const struct cell_job *job, int32_t i)
{
    const struct particle_view *view = &job->view;
    const int64_t cell =
        view->id[i] < 0 ? -1
                        : box_cell_number(view->held, particle_cell(view, i, 0),
                                          particle_cell(view, i, 1), particle_cell(view, i, 2));
    enter_bin(view, i, (int32_t)cell, view->cell_start);
    if (view->place[i] >= PARTICLE_MAX_PER_CELL)
        atomic_raise(&job->report->crowded, i + 1);
}

void particle_bin_by_cell(const struct particle_view *view, struct particle_report *report)
{
    const struct cell_job job = {*view, report};
    FOR_EACH(bin_by_cell, &job, view->count, STREAM_MAIN);
}

struct owner_job {
    struct particle_view view;
    struct particle_owners owners;
    int32_t *counts;
};

KERNEL_INLINE void bin_by_owner(const struct owner_job *job, int32_t i)
{
    const struct particle_owners *owners = &job->owners;
    int64_t owner = owners->rank;
    if (job->view.id[i] >= 0) {
        int64_t place[3];
        for (int axis = 0; axis < 3; axis++)
            place[axis] = interval_holding(owners->cuts[axis], owners->ranks[axis],
                                           particle_cell(&job->view, i, axis));
        owner = cell_number(owners->ranks, place[0], place[1], place[2]);
    }
    int32_t bin = owner == owners->rank ? -1 : (int32_t)owner;
    if (bin >= 0 && owners->peer_count > 0)
        for (bin = 0; bin < owners->peer_count && owners->peer[bin] != owner;)
            bin++;
    enter_bin(&job->view, i, bin, job->counts);
}

void particle_bin_by_owner(const struct particle_view *view, const struct particle_owners *owners,
                           int32_t *counts)
{
    const struct owner_job job = {*view, *owners, counts};
    FOR_EACH(bin_by_owner, &job, view->count, STREAM_MAIN);
}

struct id_job {
    struct particle_view view;
    const int64_t *first, *end;
    int bins;
    int32_t *counts;
};

KERNEL_INLINE void bin_by_id(const struct id_job *job, int32_t i)
{
    const int64_t id = job->view.id[i], bin = interval_holding(job->first, job->bins, id);
    const bool wanted = id >= job->first[bin] && id < job->end[bin];
    enter_bin(&job->view, i, wanted ? (int32_t)bin : -1, job->counts);
}

void particle_bin_by_id(const struct particle_view *view, const int64_t *first, const int64_t *end,
                        int bins, int32_t *counts)
{
    const struct id_job job = {*view, first, end, bins, counts};
    FOR_EACH(bin_by_id, &job, view->count, STREAM_MAIN);
}

struct order_job {
    struct particle_view view;
    const int32_t *bin_start;
};

KERNEL_INLINE void order(const struct order_job *job, int32_t i)
{
    const struct particle_view *view = &job->view;
    if (view->bin[i] >= 0)
        view->order[job->bin_start[view->bin[i]] + view->place[i]] = i;
}

void particle_order(const struct particle_view *view, const int32_t *bin_start)
{
    const struct order_job job = {*view, bin_start};
    FOR_EACH(order, &job, view->count, STREAM_MAIN);
}

KERNEL_INLINE void disown(const struct particle_view *view, int32_t i)
{
    if (view->bin[i] >= 0)
        view->id[i] = -1;
}

void particle_disown_binned(const struct particle_view *view)
{
    FOR_EACH(disown, view, view->count, STREAM_MAIN);
}

/* A cell holds few particles, so each simply counts the lower ids in it. */
KERNEL_INLINE void order_by_id(const struct particle_view *view, int32_t i)
{
    const int32_t cell = view->bin[i];
    if (cell < 0)
        return;
    const int32_t first = view->cell_start[cell], end = view->cell_start[cell + 1];
    const int64_t id = view->id[i];
    int32_t sorted = first;
    for (int32_t member = first; member < end; member++)
        sorted += view->id[view->order[member]] < id;
    view->place[sorted] = i;
}

void particle_order_by_id(const struct particle_view *view)
{
    FOR_EACH(order_by_id, view, view->count, STREAM_MAIN);
}

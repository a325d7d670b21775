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

struct clearing_job {
    struct particle_counts counts;
    int32_t *leavers;
    int64_t room;
};

enum { REPORT_WORDS = sizeof(struct particle_report) / sizeof(uint64_t), CLEARED_PER_ITEM = 4 };

KERNEL_INLINE void clear(const struct clearing_job *job, int32_t item)
{
    if (item < REPORT_WORDS)
        ((uint64_t *)job->counts.report)[item] = 0;
    for (int64_t k = 0, at = (int64_t)item * CLEARED_PER_ITEM; k < CLEARED_PER_ITEM; k++, at++) {
        if (at < job->counts.all)
            job->counts.of_cells[at] = 0;
        if (at < job->room)
            job->leavers[at] = -1;
    }
}

void particle_clear_counts(const struct particle_counts *counts, int32_t *leavers, int64_t room)
{
    const struct clearing_job job = {*counts, leavers, room};
    FOR_EACH(clear, &job,
             max64(divide_up(max64(counts->all, room), CLEARED_PER_ITEM), REPORT_WORDS),
             STREAM_MAIN);
}

struct cell_job {
    struct particle_view view;
    struct box owned;
    struct particle_counts counts;
};

/* -1 for one that this rank does not own. */
KERNEL_INLINE int32_t owned_cell_of(const struct cell_job *job, int32_t i)
{
    int32_t cell[3];
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = particle_cell(&job->view, i, axis);
        if (cell[axis] < job->owned.lo[axis] || cell[axis] >= job->owned.hi[axis]) {
            atomic_raise_word(&job->counts.report->stranded, 1);
            return -1;
        }
    }
    return (int32_t)box_cell_number(job->view.held, cell[0], cell[1], cell[2]);
}

KERNEL_INLINE void bin_by_cell(const struct cell_job *job, int32_t i)
{
    const struct particle_view *view = &job->view;
    const struct particle_counts *counts = &job->counts;
    if (view->bin[i] >= 0)
        view->id[i] = -1;
    const int32_t cell = view->id[i] < 0 ? -1 : owned_cell_of(job, i);
    enter_bin(view, i, cell, counts->of_cells);
    if (view->place[i] >= PARTICLE_MAX_PER_CELL)
        atomic_raise_word(&counts->report->crowded, (uint64_t)i + 1);
    if (cell >= 0 && counts->active && view->type[i] >= PARTICLE_ACTIVE)
        atomic_increment(
            &(view->type[i] == PARTICLE_ACTIVE ? counts->active : counts->passive)[cell]);
}

void particle_bin_by_cell(const struct particle_view *view, struct box owned,
                          const struct particle_counts *counts)
{
    const struct cell_job job = {*view, owned, *counts};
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
    enter_bin(&job->view, i, owner == owners->rank ? -1 : (int32_t)owner, job->counts);
}

void particle_bin_by_owner(const struct particle_view *view, const struct particle_owners *owners,
                           int32_t *counts)
{
    const struct owner_job job = {*view, *owners, counts};
    FOR_EACH(bin_by_owner, &job, view->count, STREAM_MAIN);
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

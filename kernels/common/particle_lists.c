/* Lists of cells, and of the particles in them. */
#include "each.h"
#include "particle_kernels.h"

struct cells_job {
    struct index_list cells;
    struct box held, box;
    uint8_t image;
};

KERNEL_INLINE void list_cell(const struct cells_job *job, int32_t k)
{
    const int64_t one_cell[3] = {1, 1, 1};
    const struct box cell = box_tile(job->box, one_cell, k);
    job->cells.index[k] = (int32_t)box_cell_number(job->held, cell.lo[0], cell.lo[1], cell.lo[2]);
    job->cells.image[k] = job->image;
}

void particle_list_cells(struct index_list cells, int64_t first, struct box held, struct box box,
                         uint8_t image)
{
    const struct cells_job job = {{cells.index + first, cells.image + first}, held, box, image};
    FOR_EACH(list_cell, &job, box_cells(box), STREAM_MAIN);
}

/* The listed cells start with those that the rank owns. */
SHARED_INLINE int32_t owned_cells(const struct particle_layout *layout)
{
    return layout->cells_before[2];
}

SHARED_INLINE int32_t listed_cells(const struct particle_layout *layout)
{
    return layout->cells_before[layout->sections];
}

KERNEL_INLINE bool has_active_in_reach(const struct particle_layout *layout, int32_t cell)
{
    const int *reach = layout->view.space.reach;
    const int64_t row = box_size(layout->view.held, 0),
                  plane = row * box_size(layout->view.held, 1);
    int32_t active = 0;
    for (int z = -reach[2]; z <= reach[2]; z++)
        for (int y = -reach[1]; y <= reach[1] && active == 0; y++)
            for (int x = -reach[0]; x <= reach[0]; x++)
                active |= layout->counts.active[cell + z * plane + y * row + x];
    return active != 0;
}

KERNEL_INLINE void count_listed(const struct particle_layout *layout, int32_t k)
{
    const struct particle_counts *counts = &layout->counts;
    const int32_t cell = layout->cells.index[k];
    counts->of_listed[k] = counts->of_cells[cell];
    if (!counts->active || k >= owned_cells(layout))
        return;
    const int32_t passive = counts->passive[cell];
    counts->of_rows[k] = counts->active[cell];
    counts->of_rows[owned_cells(layout) + k] =
        passive > 0 && has_active_in_reach(layout, cell) ? passive : 0;
}

/* The one prefix sum runs on from each array into the next. */
KERNEL_INLINE int32_t count_before(const int32_t *summed, int32_t k)
{
    return summed[k] - summed[0];
}

KERNEL_INLINE void report_section(const struct particle_layout *layout, int32_t section)
{
    const struct particle_counts *counts = &layout->counts;
    struct particle_report *report = counts->report;
    const uint64_t members =
        (uint64_t)count_before(counts->of_listed, layout->cells_before[section]);
    report->members_before[section] = members;
    if (section == 0 || section > 2)
        return;

    const int32_t cells = layout->cells_before[section];
    uint64_t active = members, all = 0;
    if (counts->active) {
        active = (uint64_t)count_before(counts->of_rows, cells);
        all = (uint64_t)count_before(counts->of_rows, owned_cells(layout) + cells);
    }
    report->rows_before[section - 1] = active;
    report->rows_before[section + 1] = all;
    if (section == 2) {
        report->count = (uint64_t)counts->of_listed[0];
        report->owned = members;
        report->active = active;
        report->appended = (uint64_t)layout->appended;
        report->most_work = report->work = PARTICLE_ACTIVE_WORK * active + members - active;
    }
}

void particle_lay_out(const struct particle_layout *layout)
{
    FOR_EACH(count_listed, layout, listed_cells(layout), STREAM_MAIN);
    device_prefix_sums(layout->counts.of_cells, layout->counts.summed);
    FOR_EACH(report_section, layout, layout->sections + 1, STREAM_MAIN);
}

struct members_job {
    struct index_list members, cells;
    const int32_t *summed, *cell_start;
    int32_t *place;
    int32_t first_ghost_cell;
};

KERNEL_INLINE void list_members(const struct members_job *job, int32_t k)
{
    const int32_t first = count_before(job->summed, k), end = count_before(job->summed, k + 1);
    const int32_t start = job->cell_start[job->cells.index[k]];
    const uint8_t image = job->cells.image[k];
    for (int32_t entry = first; entry < end; entry++) {
        job->members.index[entry] = start + (entry - first);
        job->members.image[entry] = image;
        if (k >= job->first_ghost_cell)
            job->place[start + (entry - first)] = -1;
    }
}

void particle_list_members(const struct particle_layout *layout, struct index_list members,
                           int32_t first_ghost_cell)
{
    const struct members_job job = {members,
                                    layout->cells,
                                    layout->counts.of_listed,
                                    layout->counts.of_cells,
                                    layout->view.place,
                                    first_ghost_cell};
    FOR_EACH(list_members, &job, listed_cells(layout), STREAM_MAIN);
}

KERNEL_INLINE void add_return(const struct particle_returns *returns, int32_t k)
{
    for (int axis = 0; axis < 3 && !gate_is_closed(returns->gate); axis++)
        if (returns->returned[axis][k] != 0)
            atomic_add(&returns->column[axis][returns->members[k]], returns->returned[axis][k]);
}

void particle_add_returns(const struct particle_returns *returns, int64_t count)
{
    FOR_EACH(add_return, returns, count, STREAM_MAIN);
}

struct rows_job {
    struct particle_layout layout;
    int32_t *rows;
};

KERNEL_INLINE void list_rows(const struct rows_job *job, int32_t k)
{
    const struct particle_layout *layout = &job->layout;
    const int32_t *summed = layout->counts.of_rows,
                  *start = layout->counts.of_cells + layout->cells.index[k];
    int32_t active = count_before(summed, k),
            passive = count_before(summed, owned_cells(layout) + k);
    const int32_t passive_end = count_before(summed, owned_cells(layout) + k + 1);
    for (int32_t i = start[0]; i < start[1]; i++)
        if (layout->view.type[i] == PARTICLE_ACTIVE)
            job->rows[active++] = i;
        else if (layout->view.type[i] > PARTICLE_ACTIVE && passive < passive_end)
            job->rows[passive++] = i;
}

void particle_list_rows(const struct particle_layout *layout, int32_t *rows)
{
    const struct rows_job job = {*layout, rows};
    FOR_EACH(list_rows, &job, owned_cells(layout), STREAM_MAIN);
}

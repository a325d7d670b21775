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

struct members_job {
    struct index_list members, cells;
    const int32_t *first, *cell_start;
};

KERNEL_INLINE void list_members(const struct members_job *job, int32_t k)
{
    const int32_t first = job->first[k], end = job->first[k + 1];
    const int32_t start = job->cell_start[job->cells.index[k]];
    const uint8_t image = job->cells.image[k];
    for (int32_t entry = first; entry < end; entry++) {
        job->members.index[entry] = start + (entry - first);
        job->members.image[entry] = image;
    }
}

void particle_list_members(struct index_list members, struct index_list cells, int64_t cell_count,
                           const int32_t *first, const int32_t *cell_start)
{
    const struct members_job job = {members, cells, first, cell_start};
    FOR_EACH(list_members, &job, cell_count, STREAM_MAIN);
}

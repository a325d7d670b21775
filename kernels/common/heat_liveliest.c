/* Where a heat field changes fastest. */
#include "each.h"
#include "heat_kernels.h"
#include "physics/hash.h"

struct search_job {
    struct heat_problem problem;
    const void *u;
    int64_t tile[3];
    uint64_t *key;
};

KERNEL_INLINE double change_at(const struct search_job *job, int64_t at)
{
    const struct grid_layout *grid = &job->problem.grid;
    double change = 0;
    for (int axis = 0; axis < grid->dims; axis++)
        change +=
            job->problem.weight[HEAT_X + axis] *
            (grid_get(grid, job->u, at - grid->stride[axis]) - 2 * grid_get(grid, job->u, at) +
             grid_get(grid, job->u, at + grid->stride[axis]));
    return fabs(change);
}

KERNEL_INLINE void search_tile(const struct search_job *job, int32_t index)
{
    const struct box tile = box_tile(job->problem.grid.owned, job->tile, index);
    double most = 0;
    for (int64_t z = tile.lo[2]; z < tile.hi[2]; z++)
        for (int64_t y = tile.lo[1]; y < tile.hi[1]; y++)
            for (int64_t x = tile.lo[0]; x < tile.hi[0]; x++)
                most =
                    larger_double(change_at(job, grid_offset(&job->problem.grid, x, y, z)), most);

    /* Doubles that are not negative have the order of their bits. */
    atomic_lower(job->key, ~hash_double_bits(most) >> 32 << 32 | (uint32_t)index);
}

void heat_find_liveliest(const struct heat_problem *problem, const void *u, const int64_t tile[3],
                         uint64_t *key)
{
    const struct search_job job = {*problem, u, {tile[0], tile[1], tile[2]}, key};
    FOR_EACH(search_tile, &job, min64(box_tile_count(problem->grid.owned, tile), INT32_MAX),
             STREAM_MAIN);
}

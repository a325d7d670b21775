/* The cells of the pipeline that a sweep does not compute. */
#include "each.h"
#include "philox.h"
#include "pipeline_kernels.h"

struct edge_job {
    struct grid_layout grid;
    double *field;
    int axis; /* that the edge runs along */
    bool random;
    uint32_t seed;
};

KERNEL_INLINE void fill_edge(const struct edge_job *job, int32_t item)
{
    const int64_t distance = job->grid.owned.lo[job->axis] + item;
    const int64_t x = job->axis == 0 ? distance - 1 : -1, y = job->axis == 1 ? distance - 1 : -1;
    const double noise = random_uniform(
        random_draw(job->seed, RANDOM_PIPELINE_EDGE, (uint64_t)distance, (uint64_t)job->axis));
    job->field[grid_offset(&job->grid, x, y, 0)] =
        (double)distance + (job->random && distance > 0 ? noise : 0);
}

void pipeline_fill_edges(const struct grid_layout *grid, double *field, bool random, uint32_t seed)
{
    for (int axis = 0; axis < 2; axis++) {
        const struct edge_job job = {*grid, field, axis, random, seed};
        if (grid->owned.lo[1 - axis] == 0)
            FOR_EACH(fill_edge, &job, box_size(grid->owned, axis) + 1, STREAM_MAIN);
    }
}

struct negation_job {
    double *to;
    const double *from;
};

KERNEL_INLINE void negate(const struct negation_job *job, int32_t item)
{
    job->to[item] = -job->from[item];
}

void pipeline_negate(double *to, const double *from)
{
    const struct negation_job job = {to, from};
    FOR_EACH(negate, &job, 1, STREAM_MAIN);
}

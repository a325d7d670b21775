/* A sweep across the ranks: take some rows from the left, compute them, and pass them on. */
#include "workloads/pipeline/state.h"

#include "parallel/exchange.h"
#include "parallel/ranks.h"
#include "pipeline_kernels.h"

static double *cell_at(const struct pipeline *pipeline, int64_t x, int64_t y)
{
    return (double *)pipeline->field.values.data + grid_offset(&pipeline->grid.layout, x, y, 0);
}

/* Send or receive values that lie a row of the field apart. */
static void pass(const struct pipeline *pipeline, enum direction direction, int rank, double *first,
                 int64_t count)
{
    const int64_t pitch = pipeline->grid.layout.stride[1] * (int64_t)sizeof *first;
    struct exchange exchange = {.copy = {.from.stride = pitch, .to.stride = pitch}};
    struct item_range items = {0};
    items.count[direction] = count;
    copying_add_array(&exchange.copy, first, sizeof *first);
    exchange_add(&exchange, rank, items);
    exchange_run(&exchange);
}

static void sweep_rows(struct pipeline *pipeline, struct box rows)
{
    const int64_t y = rows.lo[1], count = box_size(rows, 1);
    const int rank = ranks_self();
    if (rank > 0)
        pass(pipeline, RECEIVED, rank - 1, cell_at(pipeline, rows.lo[0] - 1, y), count);
    pipeline_sweep(&pipeline->grid.layout, pipeline->field.values.data, rows,
                   pipeline->workspace.data);
    if (rank < ranks_count() - 1)
        pass(pipeline, SENT, rank + 1, cell_at(pipeline, rows.hi[0] - 1, y), count);
}

/* Give the first rank's cell (-1, y) minus the far corner. The next sweep cannot start before. */
static void feed_back(struct pipeline *pipeline, int64_t y)
{
    const int64_t *shape = pipeline->grid.layout.shape;
    const int last = ranks_count() - 1;
    if (ranks_self() == last) {
        double *to = last == 0 ? cell_at(pipeline, -1, y) : pipeline->corner.data;
        pipeline_negate(to, cell_at(pipeline, shape[0] - 1, shape[1] - 1));
        if (last > 0)
            pass(pipeline, SENT, 0, to, 1);
    } else if (ranks_self() == 0) {
        pass(pipeline, RECEIVED, last, cell_at(pipeline, -1, y), 1);
    }
}

int64_t pipeline_advance(void *self, int64_t steps, double end_time)
{
    struct pipeline *pipeline = self;
    steps = workload_steps_until(end_time, (double)pipeline->step, 1, steps);
    for (int64_t step = 0; step < steps; step++) {
        for (struct box rest = pipeline->grid.layout.owned; box_cells(rest) > 0;)
            sweep_rows(pipeline, box_peel(&rest, 1, 0, pipeline->rows_per_message));
        feed_back(pipeline, -1);
    }
    pipeline->step += steps;
    return steps;
}

/* In the ghost row after the last, which is no part of the state. */
void pipeline_warm_up(void *self)
{
    struct pipeline *pipeline = self;
    struct box spare = pipeline->grid.layout.owned;
    spare.lo[1] = spare.hi[1]++;
    sweep_rows(pipeline, spare);
    feed_back(pipeline, spare.lo[1]);
}

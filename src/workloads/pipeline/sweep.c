/* A sweep across the ranks: take some rows from the left, compute them, and pass them on. */
#include "workloads/pipeline/state.h"

#include "parallel/ranks.h"
#include "parallel/timers.h"
#include "pipeline_kernels.h"

static double *cell_at(const struct pipeline *pipeline, int64_t x, int64_t y)
{
    return (double *)pipeline->field.values.data + grid_offset(&pipeline->grid.layout, x, y, 0);
}

static void talk_to(struct pipeline *pipeline, struct exchange_peer peer, void *values)
{
    device_wait(STREAM_MAIN);
    timers_enter(TIMER_HALO);
    exchange_with(pipeline->exchange, peer, values, values);
    timers_enter(TIMER_COMPUTE);
}

static void sweep_rows(struct pipeline *pipeline, struct box rows)
{
    const struct grid_layout *layout = &pipeline->grid.layout;
    const int64_t word = sizeof(double), pitch = layout->stride[1] * word;
    const int64_t count = box_size(rows, 1);
    const int rank = ranks_self();
    void *message = pipeline->message.data;
    if (rank > 0) {
        talk_to(pipeline, (struct exchange_peer){rank - 1, .receive_bytes = count * word}, message);
        device_copy_rows(cell_at(pipeline, rows.lo[0] - 1, rows.lo[1]), pitch, message, word, word,
                         count, STREAM_MAIN);
    }
    pipeline_sweep(layout, pipeline->field.values.data, rows, pipeline->workspace.data);
    if (rank < ranks_count() - 1) {
        device_copy_rows(message, word, cell_at(pipeline, rows.hi[0] - 1, rows.lo[1]), pitch, word,
                         count, STREAM_MAIN);
        talk_to(pipeline, (struct exchange_peer){rank + 1, .send_bytes = count * word}, message);
    }
}

/* Give the first rank's cell (-1, y) minus the far corner. The next sweep cannot start before. */
static void feed_back(struct pipeline *pipeline, int64_t y)
{
    const int64_t *shape = pipeline->grid.layout.shape;
    const int last = ranks_count() - 1;
    if (ranks_self() == last) {
        double *to = last == 0 ? cell_at(pipeline, -1, y) : pipeline->message.data;
        pipeline_negate(to, cell_at(pipeline, shape[0] - 1, shape[1] - 1));
        if (last > 0)
            talk_to(pipeline, (struct exchange_peer){0, .send_bytes = sizeof *to}, to);
    } else if (ranks_self() == 0) {
        talk_to(pipeline, (struct exchange_peer){last, .receive_bytes = sizeof(double)},
                cell_at(pipeline, -1, y));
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

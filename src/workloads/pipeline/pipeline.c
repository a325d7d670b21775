/* The life of a pipeline run: keys, layout, set-up and saved state. */
#include "workloads/pipeline/pipeline.h"

#include "base/text.h"
#include "parallel/ranks.h"
#include "pipeline_kernels.h"
#include "workloads/pipeline/state.h"
#include "workloads/variant.h"

#include <inttypes.h>
#include <stdlib.h>

static const char DATASET[] = "grid";

static const struct key KEYS[] = {
    {.name = "pipeline.cells",
     .type = KEY_INTEGER,
     .fewest = 2,
     .most = 2,
     .min = 2,
     .max = GRID_MAX_AXIS_CELLS,
     .fallback = "2000 2000",
     .fixed = true,
     .help = "Columns and rows, with the edges. The ranks share out the columns."},
    {.name = "pipeline.edges",
     .type = KEY_WORD,
     .words = "ramp random",
     .fallback = "ramp",
     .fixed = true,
     .help = "The first row and column: 0, 1, 2 and so on, or that plus a random fraction."},
    {.name = "pipeline.rows_per_message",
     .type = KEY_INTEGER,
     .words = "auto",
     .min = 1,
     .max = GRID_MAX_AXIS_CELLS,
     .fallback = "auto",
     .scope = SCOPE_RUN,
     .help = "How many rows a rank computes before it passes their last cells to the next."},
    {0},
};

static void *pipeline_configure(struct input *input, const struct checkpoint *restart)
{
    (void)restart;
    struct pipeline *pipeline = memory_alloc(1, sizeof *pipeline);
    pipeline->input = input;
    (void)variant_choose(input, "pipeline"); /* it has none */
    if (!input_is(input, "pipeline.edges", "random"))
        input_warn_idle(input, "run.seed", "pipeline.edges",
                        "only [pipeline] edges = random draws numbers");
    /* Rows cannot start before their message has come. */
    input_resolve(input, "parallel.overlap", &(struct value){.count = 1});
    return pipeline;
}

static struct grid grid_of_rank(const struct pipeline *pipeline, int rank)
{
    return grid_create(&pipeline->decomposition, rank, (enum face[3][2]){{FACE_RIM}}, 1,
                       sizeof(double));
}

/* Short messages get the last rank started soon. But on a GPU each costs the time that the
 * wavefront takes to cross the band. */
static int64_t choose_rows_per_message(const struct input *input, int64_t rows, int64_t ranks)
{
    const char *key = "pipeline.rows_per_message";
    if (!input_is(input, key, "auto"))
        return min64(input_integer(input, key), rows);
    return ranks == 1 ? rows : divide_up(rows, ranks * (device_is_gpu() ? 1 : 8));
}

static int64_t workspace_bytes(const struct pipeline *pipeline, struct box owned)
{
    return pipeline_workspace_bytes(box_peel(&owned, 1, 0, pipeline->rows_per_message));
}

static struct plan pipeline_plan(void *self, int ranks, const struct checkpoint *restart)
{
    struct pipeline *pipeline = self;
    const struct input *input = pipeline->input;
    const int64_t *cells = input_get(input, "pipeline.cells")->integer;
    struct plan plan = {.dims = 2, .shape = {cells[0], cells[1], 1}, .step_group = 1};
    if (restart->store)
        store_get_integers(restart->store, "cells", plan.shape, 2);
    else if (input_is(input, "run.scaling", "weak"))
        plan.shape[0] *= ranks;
    grid_check_size(input, "pipeline.cells", plan.dims, plan.shape);
    decomposition_choose_line(input, 0, ranks, plan.ranks);
    if (ranks >= plan.shape[0])
        input_refuse(input, "pipeline.cells",
                     "leaves %" PRId64 " columns to compute, for %d ranks. Use more columns, or "
                     "fewer ranks.",
                     plan.shape[0] - 1, ranks);

    const int64_t computed[3] = {plan.shape[0] - 1, plan.shape[1] - 1, 1};
    pipeline->decomposition = decomposition_create(2, computed, plan.ranks);
    pipeline->rows_per_message = choose_rows_per_message(input, computed[1], ranks);
    const struct grid largest = grid_of_rank(pipeline, ranks - 1);
    plan.device_bytes = largest.field_bytes + workspace_bytes(pipeline, largest.layout.owned) +
                        pipeline->rows_per_message * (int64_t)sizeof(double);
    if (ranks > 1) {
        plan.traffic = (struct halo_traffic){
            (int)min64(ranks - 1, 2), (double)divide_up(computed[1], pipeline->rows_per_message),
            (double)computed[1] * sizeof(double), 1 / (double)box_size(largest.layout.owned, 0)};
    }

    /* A cell takes an addition and a subtraction, and is written once. */
    plan.flops_per_step = 2 * (double)box_cells(box_of_shape(computed));
    plan.bytes_per_step = sizeof(double) * (double)box_cells(box_of_shape(computed));
    plan.work_per_step = 1e-6 * plan.flops_per_step;
    snprintf(plan.summary, sizeof plan.summary, "%s cells, %" PRId64 " row%s per message",
             text_shape(plan.dims, plan.shape).text, pipeline->rows_per_message,
             pipeline->rows_per_message > 1 ? "s" : "");
    return plan;
}

static struct box with_cells_before(struct box box)
{
    box.lo[0]--;
    box.lo[1]--;
    return box;
}

static struct box whole_problem(const struct pipeline *pipeline)
{
    return with_cells_before(box_of_shape(pipeline->grid.layout.shape));
}

static void pipeline_start(void *self, const struct checkpoint *restart)
{
    struct pipeline *pipeline = self;
    pipeline->grid = grid_of_rank(pipeline, ranks_self());
    const struct grid_layout *layout = &pipeline->grid.layout;
    pipeline->field = field_create(&pipeline->grid);
    pipeline->corner = buffer_create(MEMORY_DEVICE, sizeof(double));
    pipeline->workspace = buffer_create(MEMORY_DEVICE, workspace_bytes(pipeline, layout->owned));
    device_fill(pipeline->workspace.data, PIPELINE_WORKSPACE_BYTE, pipeline->workspace.bytes,
                STREAM_MAIN);

    pipeline->step = restart->step;
    if (restart->store)
        field_load(&pipeline->field, whole_problem(pipeline), with_cells_before(layout->owned),
                   restart->store, DATASET);
    else
        pipeline_fill_edges(layout, pipeline->field.values.data,
                            input_is(pipeline->input, "pipeline.edges", "random"),
                            (uint32_t)input_integer(pipeline->input, "run.seed"));
    pipeline->gain = pipeline_expected_gain(pipeline);
}

static double pipeline_share(const void *self)
{
    const struct pipeline *pipeline = self;
    return grid_share(&pipeline->grid);
}

static double pipeline_time(const void *self)
{
    return (double)((const struct pipeline *)self)->step;
}

static uint64_t pipeline_digest(const void *self)
{
    return field_digest(&((const struct pipeline *)self)->field);
}

static struct snapshot_mesh pipeline_snapshot(const void *self, struct store *store)
{
    const struct pipeline *pipeline = self;
    struct box part = with_cells_before(pipeline->grid.layout.owned);
    part.lo[0] += ranks_self() > 0;
    field_save(&pipeline->field, whole_problem(pipeline), part, store, DATASET);
    return (struct snapshot_mesh){.spacing = {1, 1, 1}};
}

static void pipeline_save(const void *self, struct store *checkpoint)
{
    const struct box whole = whole_problem(self);
    store_put_integers(checkpoint, "cells", (int64_t[]){box_size(whole, 0), box_size(whole, 1)}, 2);
    pipeline_snapshot(self, checkpoint);
}

static void pipeline_destroy(void *self)
{
    struct pipeline *pipeline = self;
    buffer_destroy(&pipeline->corner);
    buffer_destroy(&pipeline->workspace);
    field_destroy(&pipeline->field);
    decomposition_destroy(&pipeline->decomposition);
    free(pipeline);
}

const struct workload pipeline_workload = {
    .name = "pipeline",
    .description = "the p2p wavefront of the Parallel Research Kernels",
    .keys = KEYS,
    .rate_unit = "MFlop/s",
    .default_steps = 100,
    .configure = pipeline_configure,
    .plan = pipeline_plan,
    .start = pipeline_start,
    .warm_up = pipeline_warm_up,
    .advance = pipeline_advance,
    .time = pipeline_time,
    .measure = pipeline_measure,
    .digest = pipeline_digest,
    .share = pipeline_share,
    .save = pipeline_save,
    .snapshot = pipeline_snapshot,
    .destroy = pipeline_destroy,
};

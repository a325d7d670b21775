/* The life of an SGEMM run: keys, layout, set-up and saved state. */
#include "workloads/sgemm/sgemm.h"

#include "parallel/ranks.h"
#include "parallel/timers.h"
#include "workloads/sgemm/state.h"

#include <inttypes.h>
#include <stdlib.h>

static const char DATASET[] = "c";

static const struct key KEYS[] = {
    {.name = "sgemm.size",
     .type = KEY_INTEGER,
     .min = 1,
     .max = SGEMM_MAX_SIZE,
     .fallback = "1024",
     .fixed = true,
     .help = "Rows and columns of each matrix. Weak scaling keeps the operations per rank."},
    {.name = "sgemm.kernel",
     .type = KEY_WORD,
     .words = "own vendor",
     .fallback = "own",
     .help = "Our tiled kernel, or cuBLAS or hipBLAS, whose last bits may depend on the ranks."},
    {.name = "sgemm.alpha",
     .type = KEY_REAL,
     .min = -1e6,
     .max = 1e6,
     .fallback = "1",
     .fixed = true,
     .help = "Each step sets C = alpha A B + beta C."},
    {.name = "sgemm.beta",
     .type = KEY_REAL,
     .min = -1,
     .max = 1,
     .fallback = "1",
     .fixed = true,
     .help = "With 1, a fault in any step stays in C for the next check to find."},
    {0},
};

static void *sgemm_configure(struct input *input, const struct checkpoint *restart)
{
    (void)restart;
    struct sgemm *sgemm = memory_alloc(1, sizeof *sgemm);
    sgemm->input = input;
    sgemm->alpha = (float)input_real(input, "sgemm.alpha");
    sgemm->beta = (float)input_real(input, "sgemm.beta");
    sgemm->variant = variant_choose(input, "sgemm");
    if (input_is(input, "sgemm.kernel", "vendor")) {
        if (sgemm->variant)
            input_refuse(input, "run.kernels", "contradicts sgemm.kernel = vendor. Remove one.");
        sgemm->library = sgemm_vendor();
        if (!sgemm->library.name)
            input_refuse(
                input, "sgemm.kernel",
                "needs cuBLAS or hipBLAS, and this %s build has neither. Use own, or a GPU "
                "build that found one.",
                device_backend());
    }
    return sgemm;
}

/* A and B are not saved, so a restart needs the seed that drew them. */
static void choose_problem(struct sgemm *sgemm, int ranks, const struct checkpoint *restart)
{
    int64_t seed = input_integer(sgemm->input, "run.seed");
    sgemm->size = input_integer(sgemm->input, "sgemm.size");
    if (restart->store) {
        store_get_integers(restart->store, "size", &sgemm->size, 1);
        store_get_integers(restart->store, "seed", &seed, 1);
    } else if (input_is(sgemm->input, "run.scaling", "weak")) {
        sgemm->size = llround((double)sgemm->size * cbrt(ranks));
    }
    sgemm->seed = (uint32_t)seed;
    if (sgemm->size > SGEMM_MAX_SIZE)
        input_refuse(sgemm->input, "sgemm.size",
                     "makes matrices of size %" PRId64 ", which is too large. The limit is %d.",
                     sgemm->size, SGEMM_MAX_SIZE);
}

static void decompose(struct sgemm *sgemm, int ranks, const struct plan *plan)
{
    sgemm->by_rows = decomposition_create(2, plan->shape, plan->ranks);
    sgemm->by_columns = decomposition_create(2, plan->shape, (const int64_t[3]){ranks, 1, 1});
    for (int64_t *cut = sgemm->by_columns.cuts[0]; *cut < sgemm->size; cut++)
        *cut -= *cut % SGEMM_ROW_ALIGNMENT;
}

static int64_t largest_panel_bytes(const struct sgemm *sgemm)
{
    int64_t bytes = 0;
    for (int rank = 0; rank < sgemm->by_columns.ranks[0]; rank++)
        bytes = max64(bytes, sgemm_part(&sgemm->by_columns, rank).field_bytes);
    return bytes;
}

static struct plan sgemm_plan(void *self, int ranks, const struct checkpoint *restart)
{
    struct sgemm *sgemm = self;
    choose_problem(sgemm, ranks, restart);
    const int64_t size = sgemm->size;
    struct plan plan = {
        .dims = 2, .shape = {size, size, 1}, .step_group = 1, .single_precision = true};
    decomposition_choose_line(sgemm->input, 1, ranks, plan.ranks);
    decompose(sgemm, ranks, &plan);

    const int64_t in_boxes = ranks > 1 ? 3 : 0; /* two panels, with room to grow */
    const int64_t panels = min64(ranks, 1 + LENGTH(sgemm->visitors)) + in_boxes;
    const int64_t check_bytes = 3 * size * (int64_t)sizeof(double);
    plan.device_bytes = 2 * sgemm_part(&sgemm->by_rows, ranks - 1).field_bytes +
                        panels * largest_panel_bytes(sgemm) + check_bytes;

    plan.traffic = (struct halo_traffic){(int)min64(ranks - 1, 2), ranks - 1,
                                         (double)((ranks - 1) * largest_panel_bytes(sgemm)), 0};

    /* A, B and C are read, and C is written. */
    const double n = (double)size;
    plan.bytes_per_step = 4 * n * n * sizeof(float);
    plan.flops_per_step = n * n * (2 * n - 1);
    plan.work_per_step = 1e-9 * plan.flops_per_step;
    snprintf(plan.summary, sizeof plan.summary, "size %" PRId64 ", alpha = %g, beta = %g, by %s",
             size, sgemm->alpha, sgemm->beta,
             sgemm->library.name ? sgemm->library.name : "our own kernel");
    return plan;
}

static void sgemm_start(void *self, const struct checkpoint *restart)
{
    struct sgemm *sgemm = self;
    sgemm->rows = sgemm_part(&sgemm->by_rows, ranks_self());
    sgemm->panel = sgemm_part(&sgemm->by_columns, ranks_self());
    sgemm->a = field_create(&sgemm->rows);
    sgemm->b = field_create(&sgemm->panel);
    sgemm->c = field_create(&sgemm->rows);
    for (int index = 0; index < min64(ranks_count() - 1, LENGTH(sgemm->visitors)); index++)
        sgemm->visitors[index] = buffer_create(MEMORY_DEVICE, largest_panel_bytes(sgemm));
    sgemm->check = sgemm_check_create(sgemm);
    if (sgemm->library.name)
        sgemm->library.open();

    const struct grid_layout *rows = &sgemm->rows.layout;
    sgemm_fill(rows, sgemm->a.values.data, SGEMM_A, sgemm->seed);
    sgemm_fill(&sgemm->panel.layout, sgemm->b.values.data, SGEMM_B, sgemm->seed);

    /* The warm-up changes C, so it comes before C has its values. */
    timers_enter(TIMER_COMPUTE);
    sgemm_multiply(sgemm);
    sgemm->step = restart->step;
    if (restart->store)
        field_load(&sgemm->c, box_of_shape(rows->shape), rows->owned, restart->store, DATASET);
    else
        sgemm_fill(rows, sgemm->c.values.data, SGEMM_C, sgemm->seed);
}

static int64_t sgemm_advance(void *self, int64_t steps, double end_time)
{
    struct sgemm *sgemm = self;
    steps = workload_steps_until(end_time, (double)sgemm->step, 1, steps);
    for (int64_t step = 0; step < steps; step++)
        sgemm_multiply(sgemm);
    sgemm->step += steps;
    return steps;
}

static double sgemm_time(const void *self)
{
    return (double)((const struct sgemm *)self)->step;
}

static uint64_t sgemm_digest(const void *self)
{
    return field_digest(&((const struct sgemm *)self)->c);
}

static double sgemm_share(const void *self)
{
    const struct sgemm *sgemm = self;
    return (double)box_size(sgemm->rows.layout.owned, 1) / (double)sgemm->size;
}

static struct snapshot_mesh sgemm_snapshot(const void *self, struct store *store)
{
    const struct sgemm *sgemm = self;
    const struct grid_layout *rows = &sgemm->rows.layout;
    field_save(&sgemm->c, box_of_shape(rows->shape), rows->owned, store, DATASET);
    return (struct snapshot_mesh){.spacing = {1, 1, 1}};
}

static void sgemm_save(const void *self, struct store *checkpoint)
{
    const struct sgemm *sgemm = self;
    store_put_integers(checkpoint, "size", &sgemm->size, 1);
    store_put_integers(checkpoint, "seed", &(int64_t){sgemm->seed}, 1);
    sgemm_snapshot(self, checkpoint);
}

static void sgemm_destroy(void *self)
{
    struct sgemm *sgemm = self;
    if (sgemm->a.grid && sgemm->library.name) /* a dry run has not opened it */
        sgemm->library.close();
    sgemm_check_destroy(&sgemm->check);
    for (int index = 0; index < LENGTH(sgemm->visitors); index++)
        buffer_destroy(&sgemm->visitors[index]);
    field_destroy(&sgemm->a);
    field_destroy(&sgemm->b);
    field_destroy(&sgemm->c);
    decomposition_destroy(&sgemm->by_rows);
    decomposition_destroy(&sgemm->by_columns);
    free(sgemm);
}

const struct workload sgemm_workload = {
    .name = "sgemm",
    .description = "dense matrix products in single precision",
    .keys = KEYS,
    .rate_unit = "GFlop/s",
    .default_steps = 10,
    .rates_each_rank = true,
    .configure = sgemm_configure,
    .plan = sgemm_plan,
    .start = sgemm_start,
    .advance = sgemm_advance,
    .time = sgemm_time,
    .measure = sgemm_measure,
    .digest = sgemm_digest,
    .share = sgemm_share,
    .save = sgemm_save,
    .snapshot = sgemm_snapshot,
    .destroy = sgemm_destroy,
};

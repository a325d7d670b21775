/* The life of a heat run: layout, set-up and time steps. */
#include "workloads/heat/heat.h"

#include "base/text.h"
#include "grid/ghost_check.h"
#include "grid/halo.h"
#include "grid/halo_plan.h"
#include "parallel/ranks.h"
#include "workloads/heat/boxes.h"
#include "workloads/heat/state.h"
#include "workloads/heat/volumes/volumes.h"

#include <stdlib.h>

static void *heat_configure(struct input *input, const struct checkpoint *restart)
{
    struct heat *heat = memory_alloc(1, sizeof *heat);
    heat->input = input;
    heat->config = heat_config_read(input, restart);
    heat->operations = heat->config.is_uniform ? &heat_uniform : &heat_volumes;
    return heat;
}

static void heat_vet_changes(const void *self, const struct checkpoint *restart)
{
    const struct heat *heat = self;
    heat_config_vet_changes(&heat->config, heat->input, restart);
}

/* Finite volumes need no mirrors: what lies beyond a face is a material like any other. */
static struct grid grid_of_rank(const struct heat *heat, int rank)
{
    const struct heat_config *config = &heat->config;
    enum face faces[3][2];
    for (int face = 0; face < 6; face++) {
        const enum face kind = config->faces[face / 2][face % 2];
        faces[face / 2][face % 2] = kind == FACE_MIRROR && !config->is_uniform ? FACE_RIM : kind;
    }
    const int depth = config->method == METHOD_EXPLICIT ? config->steps_per_pass : MULTIGRID_DEPTH;
    return grid_create(&heat->decomposition, rank, faces, depth, config->real_bytes);
}

static struct plan heat_plan(void *self, int ranks, const struct checkpoint *restart)
{
    struct heat *heat = self;
    const struct heat_config *config = &heat->config;
    struct plan plan = {.dims = config->dims,
                        .shape = {config->cells[0], config->cells[1], config->cells[2]},
                        .step_group = config->steps_per_pass,
                        .audit_steps = config->steps_per_pass};
    if (restart->store)
        heat_saved_shape(restart, plan.shape);
    const bool per_rank = !restart->store && input_is(heat->input, "run.scaling", "weak");
    decomposition_choose_ranks(heat->input, plan.dims, plan.shape, "cells", per_rank, ranks,
                               plan.ranks);
    for (int axis = 0; axis < 3 && per_rank; axis++)
        plan.shape[axis] *= plan.ranks[axis];
    heat_config_check_size(heat->input, plan.dims, plan.shape);
    heat->decomposition = decomposition_create(plan.dims, plan.shape, plan.ranks);
    heat->decomposition.loopback = input_integer(heat->input, "parallel.loopback");

    const struct grid largest = grid_of_rank(heat, ranks - 1);
    plan.device_bytes = 2 * largest.field_bytes + halo_device_bytes(&largest);
    const struct grid middle = grid_of_rank(heat, decomposition_middle_rank(&heat->decomposition));
    plan.traffic = halo_plan_traffic(&middle, config->steps_per_pass);
    const double cells = (double)box_cells(box_of_shape(plan.shape));
    plan.work_per_step = 1e-6 * cells;
    /* A pass reads and writes each cell once. A step has a fused multiply-add for the centre, and
     * one with an addition for each axis. */
    plan.bytes_per_step = cells * 2 * config->real_bytes / config->steps_per_pass;
    plan.flops_per_step = cells * (2 + 3 * plan.dims);
    plan.single_precision = config->real_bytes == sizeof(float);
    snprintf(plan.summary, sizeof plan.summary,
             "%s cells in %s precision, dt = %g, %d step%s per pass",
             text_shape(plan.dims, plan.shape).text, input_get(heat->input, "heat.precision")->text,
             config->rates.dt, config->steps_per_pass, config->steps_per_pass > 1 ? "s" : "");
    if (!config->is_uniform)
        volumes_plan(heat, &largest, &middle, &plan);
    heat_regions_check(&config->regions);
    heat_boxes_check_layers(&config->regions, &config->materials);
    heat->probes = heat_probes_read(heat->input, &config->materials, &largest, config->spacing);
    return plan;
}

static void heat_start(void *self, const struct checkpoint *restart)
{
    struct heat *heat = self;
    heat->grid = grid_of_rank(heat, ranks_self());
    heat->now = field_create(&heat->grid);
    heat->next = field_create(&heat->grid);
    heat->halo = halo_create(&heat->grid);
    const int64_t mode = heat->config.mode;
    if (heat->config.initial == INITIAL_SINE)
        heat->sine =
            sine_create(&heat->config, &heat->grid.layout, (const int64_t[3]){mode, mode, mode}, 0);

    heat->operations->start(heat, restart);
    field_assign(&heat->next, &heat->now); /* for the fixed faces, which no pass writes */
}

static void heat_warm_up(void *self)
{
    struct heat *heat = self;
    heat->operations->warm_up(heat);
    (void)field_check_ghosts(&heat->now);
}

static int64_t advance(void *self, int64_t steps, double end_time)
{
    struct heat *heat = self;
    return heat->operations->advance(heat, steps, end_time);
}

static int64_t audit(void *self, int64_t steps, double end_time, struct audit *found)
{
    struct heat *heat = self;
    return heat->operations->audit(heat, steps, end_time, found);
}

static void measure(const void *self, struct measurement *measurement)
{
    const struct heat *heat = self;
    heat->operations->measure(heat, measurement);
    heat_probes_observe(&heat->probes, &heat->now, heat_time(heat), measurement);
}

static void save(const void *self, struct store *checkpoint)
{
    const struct heat *heat = self;
    heat->operations->save(heat, checkpoint);
}

static struct snapshot_mesh snapshot(const void *self, struct store *store)
{
    const struct heat *heat = self;
    const double *spacing = heat->config.spacing;
    heat->operations->snapshot(heat, store);
    return (struct snapshot_mesh){.spacing = {spacing[0], spacing[1], spacing[2]}};
}

static void revise_plan(const void *self, struct plan *plan)
{
    const struct heat *heat = self;
    if (heat->volumes)
        volumes_revise_plan(heat->volumes, plan);
}

static double heat_share(const void *self)
{
    const struct heat *heat = self;
    return grid_share(&heat->grid);
}

static uint64_t heat_digest(const void *self)
{
    const struct heat *heat = self;
    return field_digest(&heat->now);
}

static void heat_destroy(void *self)
{
    struct heat *heat = self;
    if (heat->volumes)
        volumes_destroy(heat->volumes);
    heat_probes_destroy(&heat->probes);
    if (heat->halo)
        halo_destroy(heat->halo);
    sine_destroy(&heat->sine);
    sine_destroy(&heat->balance.weights);
    field_destroy(&heat->now);
    field_destroy(&heat->next);
    decomposition_destroy(&heat->decomposition);
    heat_config_destroy(&heat->config);
    free(heat);
}

const struct workload heat_workload = {
    .name = "heat",
    .description = "heat diffusion on a 2-D or 3-D grid",
    .keys = heat_keys,
    .rate_unit = "Mcell-updates/s",
    .default_steps = 500,
    .configure = heat_configure,
    .vet_changes = heat_vet_changes,
    .plan = heat_plan,
    .start = heat_start,
    .warm_up = heat_warm_up,
    .advance = advance,
    .audit = audit,
    .time = heat_time,
    .measure = measure,
    .digest = heat_digest,
    .revise_plan = revise_plan,
    .share = heat_share,
    .save = save,
    .snapshot = snapshot,
    .destroy = heat_destroy,
};

/* The cost of a run by finite volumes, and its start. */
#include "workloads/heat/volumes/volumes.h"

#include "base/text.h"
#include "grid/multigrid.h"
#include "parallel/timers.h"

/* The plan of a solve is that of one iteration, since nobody knows yet how many it will take. */
static void plan_solver(const struct heat *heat, const struct grid *largest,
                        const struct grid *middle, struct plan *plan)
{
    const double cells = (double)box_cells(box_of_shape(plan->shape));
    if (cells > (double)TALLY_MAX_TERMS)
        input_refuse(heat->input, "heat.cells",
                     "is too large for a solve: the limit is %.1e cells.", (double)TALLY_MAX_TERMS);
    const struct multigrid_cost cost = multigrid_cost(middle, heat->config.spacing);
    plan->device_bytes +=
        largest->field_bytes + multigrid_cost(largest, heat->config.spacing).device_bytes;
    plan->iterates = true;
    plan->traffic.messages += cost.traffic.messages;
    plan->traffic.bytes += cost.traffic.bytes;

    /* The method's own vectors; each level's transfers; and its four sweeps and residual. */
    const double matrix = sizeof(float) * (plan->dims + 1.0);
    plan->bytes_per_step = 105 * cells + 32 * cost.cells + (5 * matrix + 96) * cost.smoothed_cells;
    plan->flops_per_step = (12 + 5 * plan->dims) * cells + 4 * cost.cells +
                           (4 + 14 * plan->dims) * cost.smoothed_cells;
}

void volumes_plan(const struct heat *heat, const struct grid *largest, const struct grid *middle,
                  struct plan *plan)
{
    const struct heat_config *config = &heat->config;
    const double cells = (double)box_cells(box_of_shape(plan->shape));
    plan->device_bytes += largest->field_bytes / (int64_t)sizeof(double);
    plan->bytes_per_step = cells * (2 * sizeof(double) + 1);
    plan->flops_per_step = cells * (2 + 8 * plan->dims);
    if (config->method != METHOD_EXPLICIT)
        plan_solver(heat, largest, middle, plan);

    const int length = snprintf(
        plan->summary, sizeof plan->summary, "%s cells with %d region%s, %s",
        text_shape(plan->dims, plan->shape).text, config->regions.count,
        config->regions.count == 1 ? "" : "s", input_get(heat->input, "heat.method")->text);
    if (config->method != METHOD_STEADY)
        snprintf(plan->summary + length, sizeof plan->summary - (size_t)length, ", dt = %g",
                 config->rates.dt);
}

void volumes_revise_plan(const struct volumes *volumes, struct plan *plan)
{
    const double iterations =
        volumes->solves > 0 ? (double)volumes->iterations / (double)volumes->solves : 1;
    plan->bytes_per_step *= iterations;
    plan->flops_per_step *= iterations;
}

static void create_solver(struct heat *heat)
{
    const struct heat_config *config = &heat->config;
    struct solver_settings settings = {config->theta, input_real(heat->input, "heat.tolerance"),
                                       input_integer(heat->input, "heat.max_iterations"), 0};
    for (int index = 0; index <= config->materials.regions; index++)
        if (heat->volumes->cells[index] > 0)
            settings.stiffness =
                fmax(settings.stiffness,
                     volumes_stiffness(heat, index) +
                         config->materials.items[index].constant.capacity / config->rates.dt);
    heat->volumes->solver = solver_create(&heat->grid, heat->halo, config->spacing, settings);
}

/* The levels take their shapes from the links at time 0, so that a restart gets the same ones. */
static void build_solver(const struct heat *heat)
{
    struct volumes *volumes = heat->volumes;
    volumes_set_time(heat, &volumes->model, 0, false);
    solver_build(volumes->solver, &volumes->model);
    volumes_set_time(heat, &volumes->model, heat_time(heat), false);
    solver_update(volumes->solver, &volumes->model);
}

static void start(struct heat *heat, const struct checkpoint *restart)
{
    volumes_create(heat);
    struct volumes *volumes = heat->volumes;
    if (heat->config.method != METHOD_EXPLICIT)
        create_solver(heat);
    if (restart->store) {
        volumes_load(heat, restart);
    } else {
        heat_fill_initial(heat);
        volumes_fill(&volumes->model, heat->now.values.data, NAN);
        volumes_begin_balance(heat);
    }
    volumes_set_time(heat, &volumes->model, heat_time(heat), true);
    volumes_set_time(heat, &volumes->earlier, heat_time(heat), true);

    timers_enter(TIMER_COMPUTE);
    volumes_refresh(heat, &heat->now);
    if (volumes->solver)
        build_solver(heat);
}

const struct heat_operations heat_volumes = {
    .start = start,
    .warm_up = volumes_warm_up,
    .advance = volumes_take_steps,
    .audit = volumes_audit,
    .measure = volumes_measure,
    .save = volumes_save,
    .snapshot = volumes_snapshot,
};

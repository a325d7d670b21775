/* One step of each method. */
#include "workloads/heat/volumes/volumes.h"

#include "grid/sweep.h"
#include "parallel/overlap.h"

void volumes_refresh(const struct heat *heat, const struct field *field)
{
    halo_refresh(heat->halo, &field->values.data, 1, sizeof(double), gate_open());
}

/* For the balance: what comes through the surfaces in some time. */
static void count_gain(const struct heat *heat, double seconds)
{
    const struct volumes *volumes = heat->volumes;
    if (seconds > 0)
        volumes_add_flows(&volumes->model, heat->now.values.data, volumes->surface.data,
                          volumes->first[volumes->model.count], seconds,
                          volumes->balance.gained.data);
}

static void move_on(struct heat *heat)
{
    const struct field newest = heat->next;
    heat->next = heat->now;
    heat->now = newest;
    heat->step++;
}

static void update_box(void *context, struct box box, enum stream stream)
{
    const struct heat *heat = context;
    volumes_step(&heat->volumes->model, heat->next.values.data, heat->now.values.data, box, stream);
}

static void sweep_once(void *context)
{
    struct heat *heat = context;
    const int64_t edge_columns = GRID_ROW_ALIGNMENT / sizeof(double);
    sweep_run(&(struct sweep){heat->halo, &heat->now, {edge_columns, 1, 1}, update_box, heat});
}

static void step_explicit(struct heat *heat)
{
    count_gain(heat, heat->config.rates.dt);
    sweep_once(heat);
    move_on(heat);
    volumes_set_time(heat, &heat->volumes->model, heat_time(heat), false);
}

static bool conductances_differ(const struct heat_materials *materials, double then, double now)
{
    bool differ = false;
    for (int index = 0; index < materials->count; index++)
        differ = differ || heat_material_at(&materials->items[index], then).transfer !=
                               heat_material_at(&materials->items[index], now).transfer;
    return differ;
}

static void solve(struct heat *heat)
{
    struct volumes *volumes = heat->volumes;
    volumes->latest = solver_run(volumes->solver, &volumes->earlier, &volumes->model,
                                 heat->now.values.data, heat->next.values.data);
    volumes->solves++;
    volumes->iterations += volumes->latest.iterations;
    move_on(heat);
}

/* The sum of a residual's cells is at most this. */
static double unsolved(const struct heat *heat)
{
    const struct solve_outcome *latest = &heat->volumes->latest;
    const double cells = (double)box_cells(box_of_shape(heat->grid.layout.shape));
    return sqrt(cells) * latest->residual * latest->right_side + cells * SOLVE_NEGLIGIBLE;
}

static void step_implicit(struct heat *heat)
{
    struct volumes *volumes = heat->volumes;
    const double dt = heat->config.rates.dt, theta = heat->config.theta;
    const double begin = heat_time(heat), end = heat_time_at(heat, heat->step + 1);
    count_gain(heat, (1 - theta) * dt);

    const struct volume_model spare = volumes->earlier;
    volumes->earlier = volumes->model;
    volumes->model = spare;
    volumes_set_time(heat, &volumes->model, end, false);
    if (conductances_differ(&heat->config.materials, begin, end))
        solver_update(volumes->solver, &volumes->model);
    solve(heat);

    count_gain(heat, theta * dt);
    volumes->balance.unsolved += dt * unsolved(heat);
}

/* Each step solves anew, so that several time the solver. */
static void step_steady(struct heat *heat)
{
    volumes_fill(&heat->volumes->model, heat->now.values.data, heat->config.guess);
    volumes_refresh(heat, &heat->now);
    solve(heat);
    heat->volumes->balance.unsolved = unsolved(heat);
}

void volumes_warm_up(struct heat *heat)
{
    struct volumes *volumes = heat->volumes;
    if (volumes->solver)
        solver_warm_up(volumes->solver, &volumes->model, heat->now.values.data,
                       heat->next.values.data);
    else
        overlap_tune(sweep_once, heat);
    volumes_carry(volumes->balance.gained.data);
}

int64_t volumes_take_steps(struct heat *heat, int64_t steps, double end_time)
{
    static void (*const take_step[])(struct heat *) = {[METHOD_EXPLICIT] = step_explicit,
                                                       [METHOD_IMPLICIT] = step_implicit,
                                                       [METHOD_STEADY] = step_steady};
    struct volumes *volumes = heat->volumes;
    const int64_t first = heat->step;
    steps = workload_steps_until(end_time, heat_time(heat), heat->config.rates.dt, steps);
    while (heat->step < first + steps && solve_is_sound(&volumes->latest))
        take_step[heat->config.method](heat);
    if (!volumes->solver)
        volumes_refresh(heat, &heat->now);
    volumes_carry(volumes->balance.gained.data);
    return heat->step - first;
}

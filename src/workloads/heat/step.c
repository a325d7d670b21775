/* Time steps, by temporal blocking: a pass over memory takes several, after one exchange of a halo
 * that is as many cells deep. */
#include "workloads/heat/state.h"

#include "grid/sweep.h"
#include "parallel/overlap.h"

struct pass {
    struct heat *heat;
    int steps;
};

static void update_box(void *context, struct box box, enum stream stream)
{
    const struct pass *pass = context;
    const struct heat *heat = pass->heat;
    void *next = heat->next.values.data;
    const void *now = heat->now.values.data;
    if (!heat->config.variant)
        heat_advance(&heat->problem, next, now, box, pass->steps, stream);
    else if (box_cells(box) > 0)
        heat->config.variant->heat(&heat->problem, next, now, box, stream);
}

/* Compute `next` from `now`. */
static void run_pass(struct heat *heat, int steps)
{
    struct sweep sweep = {.halo = heat->halo,
                          .field = &heat->now,
                          .update = update_box,
                          .context = &(struct pass){heat, steps}};
    heat_thinnest_box(&heat->grid.layout, steps, sweep.edge);
    sweep_run(&sweep);
}

static void run_whole_pass(void *self)
{
    struct heat *heat = self;
    run_pass(heat, heat->config.steps_per_pass);
}

void heat_warm_up_passes(struct heat *heat)
{
    overlap_tune(run_whole_pass, heat);

    /* The shorter passes before an output have kernels of their own. */
    const struct box corner = box_tile(heat->grid.layout.owned, (const int64_t[3]){1, 1, 1}, 0);
    for (int steps = 1; steps < heat->config.steps_per_pass; steps++)
        update_box(&(struct pass){heat, steps}, corner, STREAM_MAIN);
}

double heat_time(const void *self)
{
    const struct heat *heat = self;
    return heat_time_at(heat, heat->step);
}

int64_t heat_take_steps(struct heat *heat, int64_t steps, double end_time)
{
    steps = workload_steps_until(end_time, heat_time(heat), heat->config.rates.dt, steps);

    for (int64_t left = steps; left > 0; left -= heat->config.steps_per_pass) {
        run_pass(heat, (int)min64(left, heat->config.steps_per_pass));
        const struct field newest = heat->next;
        heat->next = heat->now;
        heat->now = newest;
    }
    heat->step += steps;
    return steps;
}

/* One material between plain faces, in explicit steps. */
#include "workloads/heat/scheme.h"
#include "workloads/heat/state.h"

static void start(struct heat *heat, const struct checkpoint *restart)
{
    heat->problem.grid = heat->grid.layout;
    heat->problem.live = grid_within_rims(&heat->grid);
    heat_weights(&heat->config, &heat->config.rates, heat->problem.weight);
    heat_probes_place(&heat->probes, &heat->grid, NULL);
    if (restart->store)
        heat_load(heat, restart);
    else
        heat_initialize(heat);
}

static void warm_up(struct heat *heat)
{
    heat_warm_up_passes(heat);
    heat_choose_patch(heat);
}

const struct heat_operations heat_uniform = {
    .start = start,
    .warm_up = warm_up,
    .advance = heat_take_steps,
    .audit = heat_audit,
    .measure = heat_measure,
    .save = heat_save,
    .snapshot = heat_save_temperature,
};

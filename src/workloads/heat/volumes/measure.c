/* Observables, the heat balance, and the checks of a solve. */
#include "workloads/heat/volumes/volumes.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

static struct tally over_ranks(struct tally mine)
{
    reduce_sum_each((int64_t *)mine.limb, TALLY_LIMBS);
    mine.largest = (uint64_t)-reduce_min(-(int64_t)mine.largest);
    tally_carry(&mine);
    return mine;
}

struct tally volumes_gained(const struct volumes *volumes)
{
    struct tally mine;
    buffer_download(&mine, &volumes->balance.gained);
    return over_ranks(mine);
}

/* Sums are taken in the first `count` of the tallies, between these two. */
static struct tally *open_sums(const struct volumes *volumes, int count, double estimate)
{
    struct tally *empty = memory_alloc(count, sizeof *empty);
    for (int index = 0; index < count; index++)
        empty[index] = tally_empty(estimate);
    device_copy(volumes->tallies.data, empty, count * (int64_t)sizeof *empty, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    free(empty);
    return volumes->tallies.data;
}

static void close_sums(const struct volumes *volumes, int count, double totals[])
{
    struct tally *mine = memory_alloc(1, volumes->tallies.bytes);
    buffer_download(mine, &volumes->tallies);
    for (int index = 0; index < count; index++)
        totals[index] = tally_total(over_ranks(mine[index]));
    free(mine);
}

static double sum_of_cells(const struct heat *heat, bool times_capacity, double estimate)
{
    double total;
    volumes_add_cells(&heat->volumes->model, heat->now.values.data, times_capacity,
                      open_sums(heat->volumes, 1, estimate));
    close_sums(heat->volumes, 1, &total);
    return total;
}

/* Sums over the solid cells, and the largest sizes of what drives them. */
struct totals {
    double cells, capacity, power, stiffness;
    double all_power;     /* with sinks counted as sources */
    double outside, flux; /* a temperature, and a flow into one cell */
};

static struct totals totals_of(const struct heat *heat)
{
    const struct heat_config *config = &heat->config;
    const double thinnest = fmin(config->spacing[0], fmin(config->spacing[1], config->spacing[2]));
    struct totals totals = {0};
    for (int index = 0; index < config->materials.count; index++) {
        const struct heat_material *material = &config->materials.items[index];
        const double cells = (double)heat->volumes->cells[index];
        totals.outside = fmax(totals.outside, timed_largest(&material->temperature));
        totals.flux = fmax(totals.flux, timed_largest(&material->flux) / thinnest);
        if (material->constant.kind != MATERIAL_SOLID || cells == 0)
            continue;
        totals.cells += cells;
        totals.capacity += cells * material->constant.capacity;
        totals.power += cells * material->constant.power;
        totals.all_power += cells * fabs(material->constant.power);
        totals.stiffness += cells * volumes_stiffness(heat, index);
    }
    for (int face = 0; face < 6; face++)
        if (heat_face_is_fixed(config, face / 2, face % 2))
            totals.outside = fmax(totals.outside, fabs(config->fixed_at[face / 2][face % 2]));
    return totals;
}

/* Over the solid cells. */
static struct field_statistics range_of(const struct heat *heat, const struct totals *totals)
{
    const struct grid_layout *layout = &heat->grid.layout;
    volumes_view(&heat->volumes->model, heat->now.values.data, layout->owned,
                 &(struct volume_view){VIEW_TEMPERATURE, NULL, *layout, heat->next.values.data});
    struct field_statistics range = field_range(&heat->next);
    range.not_finite -= box_cells(box_of_shape(layout->shape)) - (int64_t)totals->cells;
    return range;
}

static double hottest_of(const struct field_statistics *range, const struct totals *totals)
{
    return fmax(fmax(fabs(range->lowest), fabs(range->highest)), totals->outside);
}

/* Roughly, of any flow into a cell. */
static double flow_size(const struct totals *totals, double hottest)
{
    return (totals->stiffness * hottest + totals->all_power) / totals->cells + totals->flux;
}

static double stored_heat(const struct heat *heat, const struct totals *totals, double hottest)
{
    return sum_of_cells(heat, true, totals->capacity / totals->cells * hottest);
}

void volumes_begin_balance(struct heat *heat)
{
    const struct totals totals = totals_of(heat);
    const struct field_statistics range = range_of(heat, &totals);
    const double hottest = hottest_of(&range, &totals);
    const struct tally empty = tally_empty(heat->config.rates.dt * flow_size(&totals, hottest));
    heat->volumes->balance =
        (struct volume_balance){heat->step, stored_heat(heat, &totals, hottest), hottest, 0,
                                buffer_upload(&empty, sizeof empty)};
}

/* Returns their sum, per volume of a cell. */
static double observe_flows(const struct heat *heat, double estimate,
                            struct measurement *measurement)
{
    const struct volumes *volumes = heat->volumes;
    const struct heat_materials *materials = &heat->config.materials;
    struct tally *sums = open_sums(volumes, materials->count, estimate);
    for (int index = 0; index < materials->count; index++)
        volumes_add_flows(&volumes->model, heat->now.values.data,
                          (const int64_t *)volumes->surface.data + volumes->first[index],
                          volumes->first[index + 1] - volumes->first[index], 1, &sums[index]);
    double flows[UINT8_MAX + 1], sum = 0;
    close_sums(volumes, materials->count, flows);
    for (int index = 0; index < materials->count; index++) {
        sum += flows[index];
        if (materials->items[index].flow)
            measurement_observe(measurement, materials->items[index].flow,
                                flows[index] * heat_cell_volume(&heat->config));
    }
    return sum;
}

static void check_solve(const struct heat *heat, struct measurement *measurement)
{
    const struct solve_outcome *latest = &heat->volumes->latest;
    measurement_check(measurement, "convergence", latest->residual, latest->tolerance);
    measurement_count(measurement, latest->iterations);
    if (measurement_failure(measurement))
        measurement_explain(measurement,
                            "The solve did not converge in %" PRId64
                            " iterations. Raise [heat] max_iterations or tolerance%s.",
                            latest->iterations,
                            heat->config.method == METHOD_STEADY ? "" : ", or lower dt");
    measurement_check(measurement, "true_residual", latest->true_residual,
                      solve_true_limit(latest));
    measurement_count(measurement, latest->iterations);
}

/* In watts for a steady state, and else in joules. The limit is all that rounding and the solves'
 * tolerance can explain. */
static void check_balance(const struct heat *heat, const struct totals *totals, double hottest,
                          double flow, struct measurement *measurement)
{
    const struct volume_balance *balance = &heat->volumes->balance;
    const double steps = (double)(heat->step - balance->step), dt = heat->config.rates.dt;
    const double size = fmax(fmax(hottest, balance->hottest), DBL_MIN / DBL_EPSILON);
    const double flows = totals->stiffness * size + totals->all_power +
                         totals->flux * (double)heat->volumes->surface_faces;
    double error = steps > 0 ? flow + totals->power : 0, rounded = flows;
    if (heat->config.method != METHOD_STEADY) {
        error = stored_heat(heat, totals, hottest) - balance->heat -
                tally_total(volumes_gained(heat->volumes)) - totals->power * steps * dt;

        /* A pulse of flux may have made it hotter in between. */
        const double pulse = totals->flux * (double)heat->volumes->surface_faces * steps * dt;
        rounded = (steps + 1) * (totals->capacity * size + pulse + dt * flows);
    }
    const double volume = heat_cell_volume(&heat->config);
    measurement_check(measurement, "heat_balance", fabs(error) * volume,
                      (4 * DBL_EPSILON * rounded + 2 * balance->unsolved) * volume);
    measurement_count(measurement, heat->step - balance->step);
}

void volumes_measure(const struct heat *heat, struct measurement *measurement)
{
    const struct volumes *volumes = heat->volumes;
    const struct totals totals = totals_of(heat);
    const struct field_statistics range = range_of(heat, &totals);
    const double hottest = hottest_of(&range, &totals);
    measurement_observe(measurement, "mean_temperature",
                        sum_of_cells(heat, false, hottest) / totals.cells);
    measurement_observe(measurement, "min_temperature", range.lowest);
    measurement_observe(measurement, "max_temperature", range.highest);
    const double flow = observe_flows(heat, flow_size(&totals, hottest), measurement);
    if (volumes->solver) {
        measurement_observe(measurement, "iterations", (double)volumes->latest.iterations);
        measurement_observe(measurement, "residual", volumes->latest.residual);
        check_solve(heat, measurement);
    }
    measurement_check(measurement, "finite", (double)range.not_finite, 0);
    check_balance(heat, &totals, hottest, flow, measurement);
    if (measurement_failure(measurement) && range.not_finite == 0)
        measurement_explain(measurement, MEASUREMENT_BLAME_MACHINE);
}

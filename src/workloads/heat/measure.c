/* Observables, and how far the field is from what theory says. */
#include "parallel/reduce.h"
#include "workloads/heat/scheme.h"
#include "workloads/heat/state.h"

#include <float.h>

/* A step rounds each cell by at most 2.5 epsilon of the largest temperature, and a stable scheme
 * does not amplify earlier errors. So these limits hold for every correct run. */
static const double EPSILONS_PER_STEP = 4, EPSILONS_AT_START = 64;

static double rounding_limit(const struct heat *heat, int64_t steps, double size)
{
    const double smallest = heat->config.real_bytes == sizeof(double) ? DBL_MIN : FLT_MIN;
    return (EPSILONS_AT_START + EPSILONS_PER_STEP * (double)steps) * heat_epsilon(&heat->config) *
           fmax(size, smallest);
}

static double distance_from_mode(const struct heat *heat, double base, double amplitude)
{
    const struct heat_pattern mode = sine_pattern(&heat->sine, base, amplitude);
    return reduce_max(heat_distance(&heat->grid.layout, heat->now.values.data, &mode));
}

struct checking {
    const struct heat *heat;
    struct measurement *measurement;
    struct heat_theory theory;
    double worst_share; /* of an error in what it is an error of */
};

/* `scale` is the change of temperature that the error matters against. */
static void check_error(struct checking *checking, const char *name, double error, double size,
                        double scale)
{
    const struct heat *heat = checking->heat;
    measurement_check(checking->measurement, name, error, rounding_limit(heat, heat->step, size));
    measurement_count(checking->measurement, heat->step);
    const double harmless = rounding_limit(heat, 0, size) / HEAT_ROUNDING_SHARE;
    checking->worst_share = fmax(checking->worst_share, error / (scale + harmless));
}

static void check_balance(struct checking *checking, double weighted_mean, double span)
{
    const struct heat *heat = checking->heat;
    const struct heat_balance *balance = &heat->balance;
    const struct heat_change change = heat_balance_change(balance, heat->step);
    const bool has_fixed_face = heat_has_fixed_face(&heat->config);
    const double weight = has_fixed_face ? balance->weights.mean : 1;
    const double moved = fabs(change.by_source) + fabs(change.total - change.by_source);

    /* Twice the size, since the rounded weights of the stencil differ from the input's. */
    check_error(checking, "heat_balance",
                fabs(weighted_mean - balance->first - change.total) / weight,
                2 * heat_theory_size(&checking->theory),
                has_fixed_face && change.by_source != 0 ? moved / weight : span);
    measurement_count(checking->measurement, heat->step - balance->step);
}

/* Through a fixed face, from the mean temperatures on both sides of it. */
static double flow_through(const struct heat *heat, int axis, int side, double size)
{
    const struct heat_config *config = &heat->config;
    if (!heat_face_is_fixed(config, axis, side))
        return 0;
    const struct box rim = grid_own_rim(&heat->grid, axis, side);
    const struct box within = box_shift(rim, axis, side ? -1 : 1);
    const double drop = field_weigh(&heat->now, rim, (struct grid_weights){0}, size).mean -
                        field_weigh(&heat->now, within, (struct grid_weights){0}, size).mean;
    return drop * (double)box_cells(box_of_shape(heat->grid.layout.shape)) *
           heat_cell_volume(config) * config->materials.items->constant.conductivity /
           pow(config->spacing[axis], 2);
}

static void observe_flows(const struct heat *heat, double size, struct measurement *measurement)
{
    const struct heat_materials *materials = &heat->config.materials;
    for (int face = 0; face < 2 * heat->config.dims && materials->in_watts; face++) {
        const char *name = materials->items[heat_face_material(materials, face / 2, face % 2)].flow;
        if (name)
            measurement_observe(measurement, name, flow_through(heat, face / 2, face % 2, size));
    }
}

void heat_measure(const struct heat *heat, struct measurement *measurement)
{
    const struct heat_theory theory = heat_theory_at(heat, &heat->config.rates, heat->step);
    const double size = heat_theory_size(&theory), span = theory.highest - theory.lowest;
    const struct field_statistics field = field_weigh(&heat->now, heat->grid.layout.owned,
                                                      heat_balance_weights(&heat->balance), size);
    const bool is_mode = !isnan(theory.amplitude);

    measurement_observe(measurement, "mean_temperature", field.mean);
    measurement_observe(measurement, "min_temperature", field.lowest);
    measurement_observe(measurement, "max_temperature", field.highest);
    if (heat_starts_as_mode(&heat->config))
        measurement_observe(measurement, "analytic_error",
                            is_mode ? distance_from_mode(heat, theory.added, theory.true_amplitude)
                                    : NAN);
    observe_flows(heat, size, measurement);

    struct checking checking = {heat, measurement, theory, 0};
    measurement_check(measurement, "finite", (double)field.not_finite, 0);
    measurement_check(measurement, "maximum_principle",
                      fmax(fmax(theory.lowest - field.lowest, field.highest - theory.highest), 0),
                      rounding_limit(heat, heat->step, size));
    if (!heat_has_fixed_face(&heat->config))
        check_error(&checking, "conservation", fabs(field.mean - theory.mean), size,
                    theory.added != 0 ? fabs(theory.added) : span);
    if (is_mode)
        check_error(&checking, "analytic_solution",
                    distance_from_mode(heat, theory.added, theory.amplitude), fmax(size, 1), span);
    if (!heat_follows_mode(heat) && !measurement_failure(measurement))
        check_balance(&checking, field.weighted_mean, span);
    if (measurement_failure(measurement) && field.not_finite == 0)
        measurement_explain(measurement, MEASUREMENT_BLAME_MACHINE);

    /* In single precision those limits soon allow anything, and rounding can really swallow all
     * that a step changes. */
    if (heat->config.real_bytes == sizeof(float) && !measurement_failure(measurement)) {
        measurement_check(measurement, "precision", checking.worst_share, HEAT_ROUNDING_SHARE);
        if (measurement_failure(measurement))
            measurement_explain(measurement,
                                "A step changes the temperature by too little for single "
                                "precision. Set [heat] precision = double.");
    }
}

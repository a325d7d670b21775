/* What the field must be like, and how far it is from that. */
#include "parallel/reduce.h"
#include "workloads/heat/scheme.h"
#include "workloads/heat/state.h"

#include <float.h>

/* A step rounds each cell by at most 2.5 epsilon of the largest temperature, and a stable scheme
 * does not amplify earlier errors. So these limits hold for every correct run. */
static const double EPSILONS_PER_STEP = 4, EPSILONS_AT_START = 64;

/* Whether the field starts as the sine mode, and its fixed faces are nodes of that mode. */
static bool starts_as_mode(const struct heat_config *config)
{
    bool fits = config->initial == INITIAL_SINE;
    for (int face = 0; face < 6; face++)
        if (heat_face_is_fixed(config, face / 2, face % 2))
            fits = fits && config->fixed_at[face / 2][face % 2] == 0;
    return fits;
}

static double largest_size(const struct heat_theory *theory)
{
    return fmax(fabs(theory->lowest), fabs(theory->highest));
}

struct heat_theory heat_theory_at_start(const struct heat *heat)
{
    const struct heat_config *config = &heat->config;
    const struct field_statistics range = field_measure(&heat->now, 1);
    struct heat_theory theory = {.lowest = range.lowest, .highest = range.highest};
    for (int face = 0; face < 6; face++)
        if (heat_face_is_fixed(config, face / 2, face % 2)) {
            /* fmin and fmax pass over the NaN of a face that copies cells. */
            const double fixed_at = heat_rounded(config, config->fixed_at[face / 2][face % 2]);
            theory.lowest = fmin(theory.lowest, fixed_at);
            theory.highest = fmax(theory.highest, fixed_at);
        }
    theory.mean = field_measure(&heat->now, largest_size(&theory)).mean;
    theory.amplitude = theory.true_amplitude = starts_as_mode(config) ? 1 : NAN;
    return theory;
}

struct heat_theory heat_theory_at(const struct heat *heat, const struct heat_rates *rates,
                                  int64_t step)
{
    struct heat_theory theory = heat->origin;
    const int64_t steps = step - theory.step;
    if (steps == 0)
        return theory;
    double weight[HEAT_WEIGHTS];
    heat_weights(&heat->config, rates, weight);
    const double added = (double)steps * weight[HEAT_SOURCE];
    const bool leaks = heat_has_fixed_face(&heat->config);

    theory.step = step;
    theory.time += (double)steps * rates->dt;
    theory.lowest += fmin(added, 0);
    theory.highest += fmax(added, 0);
    theory.mean += added;
    theory.added += added;
    theory.amplitude *= leaks && added != 0 ? NAN : sine_discrete_decay(&heat->sine, weight, steps);
    theory.true_amplitude *= sine_true_decay(&heat->sine, &heat->config, rates, steps);
    return theory;
}

static double rounding_limit(const struct heat *heat, double size)
{
    const double smallest = heat->config.real_bytes == sizeof(double) ? DBL_MIN : FLT_MIN;
    return (EPSILONS_AT_START + EPSILONS_PER_STEP * (double)heat->step) *
           heat_epsilon(&heat->config) * fmax(size, smallest);
}

static double distance_from_mode(const struct heat *heat, double base, double amplitude)
{
    const struct heat_pattern mode = sine_pattern(&heat->sine, base, amplitude);
    return reduce_max(heat_distance(&heat->grid.layout, heat->now.values.data, &mode));
}

void heat_measure(const void *self, struct measurement *measurement)
{
    const struct heat *heat = self;
    const struct heat_theory theory = heat_theory_at(heat, &heat->config.rates, heat->step);
    const double size = largest_size(&theory), limit = rounding_limit(heat, size);
    const struct field_statistics field = field_measure(&heat->now, size);
    const bool is_mode = !isnan(theory.amplitude);

    measurement_observe(measurement, "mean_temperature", field.mean);
    measurement_observe(measurement, "min_temperature", field.lowest);
    measurement_observe(measurement, "max_temperature", field.highest);
    if (starts_as_mode(&heat->config))
        measurement_observe(measurement, "analytic_error",
                            is_mode ? distance_from_mode(heat, theory.added, theory.true_amplitude)
                                    : NAN);

    measurement_check(measurement, "finite", (double)field.not_finite, 0);
    measurement_check(measurement, "maximum_principle",
                      fmax(fmax(theory.lowest - field.lowest, field.highest - theory.highest), 0),
                      limit);
    if (!heat_has_fixed_face(&heat->config))
        measurement_check(measurement, "conservation", fabs(field.mean - theory.mean), limit);
    if (is_mode)
        measurement_check(measurement, "analytic_solution",
                          distance_from_mode(heat, theory.added, theory.amplitude),
                          rounding_limit(heat, fmax(size, 1)));
}

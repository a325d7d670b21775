#include "workloads/heat/scheme.h"

#include <float.h>

double heat_stability_limit(const struct heat_config *config, double diffusivity)
{
    double sum = 0;
    for (int axis = 0; axis < config->dims; axis++)
        sum += 1 / (config->spacing[axis] * config->spacing[axis]);
    return 1 / (2 * diffusivity * sum);
}

double heat_epsilon(const struct heat_config *config)
{
    return config->real_bytes == sizeof(double) ? DBL_EPSILON : FLT_EPSILON;
}

double heat_rounded(const struct heat_config *config, double value)
{
    return config->real_bytes == sizeof(double) ? value : (float)value;
}

static double exact_weight(const struct heat_config *config, const struct heat_rates *rates,
                           int axis)
{
    const double dt = fmin(rates->dt, heat_stability_limit(config, rates->diffusivity));
    return rates->diffusivity * dt / (config->spacing[axis] * config->spacing[axis]);
}

/* Weights that did not add up to exactly 1 would gain or lose heat in every step. On a lattice of a
 * quarter epsilon, they and the centre weight are all exact in the field's precision. */
void heat_weights(const struct heat_config *config, const struct heat_rates *rates,
                  double weight[HEAT_WEIGHTS])
{
    const double lattice = heat_epsilon(config) / 4;
    weight[HEAT_CENTRE] = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double exact = axis < config->dims ? exact_weight(config, rates, axis) : 0;
        weight[HEAT_X + axis] = floor(exact / lattice) * lattice;
        weight[HEAT_CENTRE] -= 2 * weight[HEAT_X + axis];
    }
    weight[HEAT_SOURCE] = heat_rounded(config, rates->source * rates->dt);
}

double heat_weight_error(const struct heat_config *config, const struct heat_rates *rates)
{
    double weight[HEAT_WEIGHTS], error = 0;
    heat_weights(config, rates, weight);
    for (int axis = 0; axis < config->dims; axis++)
        error = fmax(error, 1 - weight[HEAT_X + axis] / exact_weight(config, rates, axis));
    return error;
}

double heat_checked_fourier(const struct heat_config *config, int axis)
{
    double sum = 0, along = 0;
    for (int each = 0; each < config->dims; each++) {
        const double number =
            config->rates.diffusivity * config->rates.dt / pow(config->spacing[each], 2);
        sum += number;
        along += each == axis ? number : 0;
    }
    return along / fmax(2 * sum, 1); /* a dt that was rounded up from the limit runs at the limit */
}

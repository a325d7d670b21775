/* The numbers of the explicit scheme. */
#pragma once

#include "physics/heat.h"
#include "workloads/heat/config.h"

/* Rounding in single precision may cost this share of what is being computed. */
#define HEAT_ROUNDING_SHARE 0.01

double heat_stability_limit(const struct heat_config *config, double diffusivity);

/* The weights as the kernels use them. */
void heat_weights(const struct heat_config *config, const struct heat_rates *rates,
                  double weight[HEAT_WEIGHTS]);

/* The largest relative error that rounding leaves in the weight of an axis. */
double heat_weight_error(const struct heat_config *config, const struct heat_rates *rates);

/* The relative spacing of numbers in the field's precision. */
double heat_epsilon(const struct heat_config *config);

/* A value as the field would hold it. */
double heat_rounded(const struct heat_config *config, double value);

/* diffusivity * dt / spacing^2 for the checks, which must not take it from the kernels' weights. */
double heat_checked_fourier(const struct heat_config *config, int axis);

/* The sine mode: a product of one wave per axis, each fitted to its two faces. The scheme and the
 * heat equation both keep its shape and only shrink it, so both solutions are known exactly. */
#pragma once

#include "heat_kernels.h"
#include "workloads/heat/config.h"

struct sine {
    double wave_number[3]; /* radians per cell */
    double mean;           /* over the grid */
    struct buffer profile[3];
};

/* Mode 0 is flat, and suits an axis without a fixed face. A periodic wave starts at the phase
 * `shift`. */
struct sine sine_create(const struct heat_config *config, const struct grid_layout *grid,
                        const int64_t mode[3], double shift);
void sine_destroy(struct sine *sine);

struct heat_pattern sine_pattern(const struct sine *sine, double base, double amplitude);

/* What some steps multiply the amplitude by: in the scheme, and in the heat equation itself. */
double sine_discrete_decay(const struct sine *sine, const double weight[HEAT_WEIGHTS],
                           int64_t steps);
double sine_true_decay(const struct sine *sine, const struct heat_config *config,
                       const struct heat_rates *rates, int64_t steps);

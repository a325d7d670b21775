/* The input of an SPH run, checked and with its defaults worked out. */
#pragma once

#include "base/input_changes.h"
#include "io/checkpoint.h"
#include "sph_kernels.h"
#include "workloads/sph/site_counts.h"
#include "workloads/sph/solids.h"

extern const struct key sph_keys[];

struct sph_config {
    struct scene scene;
    struct site_counts site_counts;
    struct sph_physics physics;
    struct solids solids;
    struct sph_zones zones;
    struct motion tank_motion;
    struct sph_forcing forcing; /* it borrows that motion's table */
    double expected_speed;      /* the highest at step 0 */
    double tank_reach;          /* from its pivot */
    bool tank_turns, mixed, symplectic;
    double cfl, skin; /* the skin is a length */
};

/* It borrows the input. */
void sph_config_read(struct sph_config *config, struct input *input,
                     const struct checkpoint *restart);
void sph_config_destroy(struct sph_config *config);

/* The time step of a calm flow. */
double sph_config_dt(const struct sph_config *config);

/* What rounding may do to a rate, as a share of the size of its terms. */
static inline double sph_rounding(const struct sph_config *config)
{
    return config->mixed ? 4e-6 : 1e-10;
}

/* The artificial viscosity is like a laminar one of alpha h c over this. */
static inline int sph_alpha_ratio(const struct sph_physics *physics)
{
    return 2 * physics->dims + 4;
}

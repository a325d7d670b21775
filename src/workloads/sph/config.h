/* The input of an SPH run, checked and with its defaults worked out. */
#pragma once

#include "base/input_changes.h"
#include "io/checkpoint.h"
#include "sph_kernels.h"
#include "workloads/sph/site_counts.h"

extern const struct key sph_keys[];

struct sph_config {
    struct scene scene;
    struct site_counts site_counts;
    struct sph_physics physics;
    double gravity[3], body_force[3];
    double shake_amplitude[3], shake_frequency; /* in radians per second */
    double expected_speed;                      /* the highest at step 0 */
    bool mixed, symplectic;
    double cfl, skin; /* the skin is a length */
};

/* It borrows the input. */
void sph_config_read(struct sph_config *config, struct input *input,
                     const struct checkpoint *restart);
void sph_config_destroy(struct sph_config *config);

struct sph_forcing sph_config_forcing(const struct sph_config *config);

/* Of a free particle, as seen from the tank. */
void sph_config_acceleration(const struct sph_config *config, double time, double acceleration[3]);

/* The artificial viscosity is like a laminar one of alpha h c over this. */
static inline int sph_alpha_ratio(const struct sph_physics *physics)
{
    return 2 * physics->dims + 4;
}

/* The equations of docs/sph.md, by loops over all particles of a sample. They are the audit's
 * second opinion, so on purpose they share no formula with the kernels. */
#pragma once

#include "particles/sample.h"
#include "workloads/sph/config.h"

/* The values of a sampled particle. */
enum { PLAIN_VELOCITY = 0, PLAIN_DENSITY = 3, PLAIN_EARLIER_RATE };

struct plain_flow {
    const struct sph_physics *physics;
    struct sample *sample;
    const struct space *space;
    const struct sph_solid *solids;
    const struct sph_zones *zones;
    struct sph_frame frame;
    double highest_speed;
};

struct plain_rates {
    double of[SPH_RATES]; /* the velocity and the density */
    double shift[3];      /* a velocity */
    bool at_barrier;
};

/* Sort the sample, and give the walls within `radius` of its centre their density and velocity. */
void plain_flow_prepare(const struct plain_flow *flow, double radius);

/* For a fluid particle of the sample, whose walls within the kernel have been prepared. */
struct plain_rates plain_flow_rates(const struct plain_flow *flow, const struct sampled *particle);

double plain_pressure(const struct sph_physics *physics, double density);

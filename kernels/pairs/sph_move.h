/* Advancing the fluid from its rates, and looking for faults in it. */
#pragma once

#include "physics/sph_stride.h"
#include "sph_place.h"

struct prepare_job {
    struct sph_particles particles;
    const int32_t *members;
};

KERNEL_INLINE void prepare_member(const struct prepare_job *job, int32_t member)
{
    const struct sph_particles *particles = &job->particles;
    const int32_t i = job->members[member];
    double v[3] = {0, 0, 0}, density = particles->physics.density;
    const int32_t type = particles->view.type[i];
    if (type < SPH_WALL || type >= SPH_BODY)
        vector_load(v, particles->velocity, i);
    if (type < SPH_WALL)
        density = particles->density[i];
    publish(particles, i, v, density);
}

static inline void prepare(const struct sph_particles *particles, const int32_t *members,
                           int64_t count)
{
    const struct prepare_job job = {*particles, members};
    FOR_EACH(prepare_member, &job, count, STREAM_MAIN);
}

/* A particle whose numbers have blown up stays where it is, so that no kernel goes astray before
 * the host sees the fault. */
KERNEL_INLINE void move_particle(const struct sph_move *move, int32_t row)
{
    const struct sph_particles *particles = &move->particles;
    const struct sph_physics *physics = &particles->physics;
    const struct stride stride = stride_of(move->control, move->stage);
    const int32_t i = particles->list.owned[row];
    if (gate_is_closed(move->gate))
        return;
    double rate[SPH_RATES], earlier[SPH_RATES], x[3], v[3], step[3];
    double density = particles->density[i];
    vector_load(x, particles->view.position, i);
    vector_load(v, particles->velocity, i);
    for (int k = 0; k < SPH_RATES; k++) {
        rate[k] = ((const real *)particles->rate[k])[i];
        earlier[k] = ((const real *)particles->earlier_rate[k])[i];
    }

    integrate(&stride, &density, rate[SPH_DENSITY_RATE], earlier[SPH_DENSITY_RATE]);
    /* The bulk viscosity: the density leads by a time, at the latest rate. */
    density = fma(physics->relaxation, rate[SPH_DENSITY_RATE] - earlier[SPH_DENSITY_RATE], density);
    for (int axis = 0; axis < 3; axis++) {
        step[axis] = stride_time(&stride) * integrate(&stride, &v[axis], rate[axis], earlier[axis]);
        if (physics->shifts && stride.stage != SPH_PREDICT) {
            const double shift = stride.dt * ((const real *)particles->shift[axis])[i];
            const double most = 0.1 * physics->spacing[axis];
            step[axis] += fmin(fmax(shift, -most), most);
        }
        x[axis] += step[axis];
    }

    for (int k = 0; k < SPH_RATES; k++)
        ((real *)particles->earlier_rate[k])[i] = (real)rate[k];
    publish(particles, i, v, density);
    raise_to(&move->control->extremes.highest[SPH_SPEED_SQUARED], length_squared(v));
    raise_to(&move->control->extremes.highest[SPH_ACCELERATION_SQUARED], length_squared(rate));
    if (length_squared(step) < physics->smoothing * physics->smoothing && fabs(density) < HUGE_VAL)
        place(move, i, x, SPH_FLUID);
    else
        atomic_lower(&move->control->extremes.faulty[SPH_NOT_FINITE],
                     (uint64_t)particles->view.id[i]);
    if (fabs(sph_excess(physics, density)) > move->density_tolerance)
        atomic_lower(&move->control->extremes.faulty[SPH_DENSITY_OUT_OF_BOUNDS],
                     (uint64_t)particles->view.id[i]);
}

static inline void move_fluid(const struct sph_move *move, int64_t rows)
{
    FOR_EACH(move_particle, move, rows, STREAM_MAIN);
}

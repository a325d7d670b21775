/* Advancing the fluid from its rates, and looking for faults in it. */
#pragma once

#include "sph_flow.h"

struct prepare_job {
    struct sph_particles particles;
    const int32_t *members;
};

KERNEL_INLINE void prepare_member(const struct prepare_job *job, int32_t member)
{
    const struct sph_particles *particles = &job->particles;
    const int32_t i = job->members[member];
    double v[3] = {0, 0, 0}, density = particles->physics.density;
    if (particles->view.type[i] < SPH_WALL) {
        vector_load(v, particles->velocity, i);
        density = particles->density[i];
    }
    publish(particles, i, v, density);
}

static inline void prepare(const struct sph_particles *particles, const int32_t *members,
                           int64_t count)
{
    const struct prepare_job job = {*particles, members};
    FOR_EACH(prepare_member, &job, count, STREAM_MAIN);
}

struct stride {
    enum sph_stage stage;
    double dt, earlier_dt; /* the latter is 0 if there are no earlier rates */
};

/* Advance u, which is the density or a velocity component. Returns its mean over the stage, as far
 * as positions are concerned.
 *
 * Velocity Verlet needs the next rates to finish a step, and those depend on u. So u holds a
 * prediction, which the next step puts right before all else. */
KERNEL_INLINE double integrate(const struct stride *stride, double *u, double rate, double earlier)
{
    const double half_dt = 0.5 * stride->dt, before = *u;
    if (stride->stage == SPH_PREDICT) {
        *u = fma(half_dt, rate, before);
        return before;
    }
    if (stride->stage == SPH_CORRECT)
        return *u = fma(stride->dt, rate, fma(-half_dt, earlier, before));
    const double corrected = fma(0.5 * stride->earlier_dt, rate - earlier, before);
    *u = fma(stride->dt, rate, corrected);
    return fma(half_dt, rate, corrected);
}

KERNEL_INLINE bool has_spilled(const struct sph_move *move, const double x[3], double height)
{
    bool outside = false;
    for (int axis = 0; axis < 3; axis++)
        outside = outside || x[axis] < move->inner_lo[axis] || x[axis] > move->inner_hi[axis];
    return height > move->rim && outside;
}

KERNEL_INLINE void place(const struct sph_move *move, int32_t i, const double x[3])
{
    const struct sph_particles *particles = &move->particles;
    double moved[3];
    for (int axis = 0; axis < 3; axis++)
        moved[axis] = x[axis] - particles->view.anchor[axis][i];
    const double height = particles->physics.dims == 2 ? x[1] : x[2];
    const bool spilled = has_spilled(move, x, height);
    if (spilled)
        particles->view.type[i] = SPH_SPILLED;
    if (spilled || length_squared(moved) > move->stale_squared)
        raise_to(&move->control->extremes.highest[SPH_LIST_IS_STALE], 1);
    if (height > move->ceiling)
        raise_to(&move->control->extremes.highest[SPH_ABOVE_CEILING], 1);
    publish_position(particles, i, x);
}

/* A particle whose numbers have blown up stays where it is, so that no kernel goes astray before
 * the host sees the fault. */
KERNEL_INLINE void move_particle(const struct sph_move *move, int32_t row)
{
    const struct sph_particles *particles = &move->particles;
    const struct sph_physics *physics = &particles->physics;
    const struct stride stride = {move->stage, move->control->dt, move->control->clock.earlier_dt};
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
    for (int axis = 0; axis < 3; axis++) {
        step[axis] = (stride.stage == SPH_VERLET ? stride.dt : 0.5 * stride.dt) *
                     integrate(&stride, &v[axis], rate[axis], earlier[axis]);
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
        place(move, i, x);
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

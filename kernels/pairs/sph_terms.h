/* What one pair of particles adds to the rates of the fluid. docs/sph.md has the equations. */
#pragma once

#include "physics/sph.h"
#include "sph_flow.h"

/* At this solid share, a particle is through the barrier. */
#define BARRIER_END 0.999

/* With a third of this, Taylor-Green vortices lose a tenth too much energy. */
#define FULL_TANK_SHIFTING 6

/* The pass, with the factors of its inner loop worked out in `real`. That loop has its lengths in
 * SITE_UNIT, which spares each pair three products. */
struct pair_job {
    struct sph_pass pass;
    real unit, per_unit;
    real per_support, softening;
    real stratification[3];
    real artificial, laminar;
    real cell_diagonal_squared, per_spacing[3];
};

static inline struct pair_job pair_job_of(const struct sph_pass *pass)
{
    const struct sph_physics *physics = &pass->particles.physics;
    const double unit = SITE_UNIT(&pass->particles.view.space);
    const double h = physics->smoothing / unit, c = physics->sound_speed;
    struct pair_job job;
    job.pass = *pass;
    job.unit = (real)unit;
    job.per_unit = (real)(1 / unit);
    job.per_support = (real)(0.5 / h);
    job.softening = (real)(0.01 * h * h);
    job.artificial = (real)(2 * physics->alpha * h / c);
    job.laminar = (real)(4 * physics->viscosity / (c * c) / unit);
    job.cell_diagonal_squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double spacing = axis < physics->dims ? physics->spacing[axis] / unit : 0;
        job.stratification[axis] = (real)(physics->gravity[axis] / (c * c) * unit);
        job.per_spacing[axis] = (real)(unit / physics->spacing[axis]);
        job.cell_diagonal_squared += (real)(spacing * spacing);
    }
    return job;
}

struct particle {
    site where;
    struct flow flow;
    real head; /* for the centre; a neighbour's takes fewer registers if it is found later */
};

KERNEL_INLINE struct particle particle_at(const struct sph_particles *particles, int32_t i)
{
    const struct flow flow = flow_of(particles, i);
    const struct particle particle = {site_of(&particles->view, i, true), flow,
                                      tait_head(flow.excess)};
    return particle;
}

KERNEL_INLINE struct particle neighbour_of(const struct sph_particles *particles, int32_t j,
                                           bool by_texture)
{
    struct particle particle = particle_at(particles, j);
    if (by_texture)
        particle.where = site_by_texture(&particles->view, j, true);
    return particle;
}

/* As separate(), in SITE_UNIT. */
KERNEL_INLINE real separate_in_units(const struct particle *a, const struct particle *b,
                                     real apart[3])
{
    for (int axis = 0; axis < 3; axis++)
        apart[axis] = units_apart(&a->where, &b->where, axis);
    return real_dot(apart, apart);
}

/* All lack the factor that is the same for every pair. */
struct sums {
    real force[3], outflow, diffusion, strain_rate;
    real crowding[3], fullness; /* for shifting */
    real solid, solid_gradient[3];
};

KERNEL_INLINE struct sums sums_in_metres(const struct pair_job *job, struct sums sums)
{
    sums.outflow *= job->unit;
    sums.strain_rate *= job->per_unit;
    sums.fullness *= job->unit * job->unit;
    for (int axis = 0; axis < 3; axis++) {
        sums.force[axis] *= job->unit;
        sums.crowding[axis] *= job->unit;
        sums.solid_gradient[axis] *= job->per_unit;
    }
    return sums;
}

/* Wall particles lie on a lattice, and the weights of the corners of a lattice cell add up to 1. So
 * the solid share is 0 where fluid starts, 1/2 on a wall's face and 1 half a spacing behind it, and
 * does not vary along a flat wall. */
KERNEL_INLINE void add_solid(const struct pair_job *job, const real apart[3], struct sums *sums)
{
    real weight[3], slope[3];
    for (int axis = 0; axis < 3; axis++) {
        const real x = apart[axis] * job->per_spacing[axis];
        const real inside = real_max(1 - real_max(x, -x), 0);
        weight[axis] = inside * inside * real_fma(-2, inside, 3);
        slope[axis] = -6 * x * inside * job->per_spacing[axis];
    }
    sums->solid += weight[0] * weight[1] * weight[2];
    for (int axis = 0; axis < 3; axis++)
        sums->solid_gradient[axis] += slope[axis] * weight[(axis + 1) % 3] * weight[(axis + 2) % 3];
}

KERNEL_INLINE double barrier_strength(const struct sph_physics *physics, real solid)
{
    return physics->barrier.stiffness * fmax(solid - physics->barrier.start, 0.0);
}

/* What the sums lack. */
SHARED_INLINE double gradient_factor(const struct sph_physics *physics)
{
    return 5 * wendland_peak(physics) * physics->volume / (physics->smoothing * physics->smoothing);
}

/* Each kind has the terms of those before it. The extras are no-slip walls, a laminar viscosity
 * and shifting. */
enum pair_kind { PAIRS_BASIC, PAIRS_WITH_BODIES, PAIRS_WITH_EXTRAS };

SHARED_INLINE enum pair_kind pair_kind_of(const struct sph_physics *physics)
{
    if (physics->no_slip || physics->viscosity > 0 || physics->shifts)
        return PAIRS_WITH_EXTRAS;
    return physics->has_bodies ? PAIRS_WITH_BODIES : PAIRS_BASIC;
}

KERNEL_INLINE void add_pair(const struct pair_job *job, enum pair_kind kind,
                            const struct particle *a, const struct particle *b, struct sums *sums)
{
    const struct sph_particles *particles = &job->pass.particles;
    const bool extras = kind == PAIRS_WITH_EXTRAS, wall = b->where.type != SPH_FLUID;
    const bool fixed = kind == PAIRS_BASIC
                           ? wall
                           : (uint32_t)(b->where.type - SPH_WALL) < (uint32_t)(SPH_BODY - SPH_WALL);
    const bool rubs = !wall || (extras && particles->physics.no_slip);
    real apart[3], relative[3];
    const real r2 = separate_in_units(a, b, apart);
    for (int axis = 0; axis < 3; axis++)
        relative[axis] = a->flow.velocity[axis] - b->flow.velocity[axis];
    const real closeness = wendland_closeness(real_sqrt(r2), job->per_support);
    const real slope = closeness * closeness * closeness;
    const real by_volume = slope * real_reciprocal(1 + b->flow.excess);

    /* A fixed wall's velocity is a mirror image, for friction alone. It moves no mass. */
    const real parting = real_dot(relative, apart);
    const real outflow = extras && fixed ? real_dot(a->flow.velocity, apart) : parting;
    const real uneven = a->flow.excess - b->flow.excess - real_dot(job->stratification, apart);
    sums->outflow = real_fma(by_volume, outflow, sums->outflow);
    sums->diffusion = real_fma(wall ? 0 : by_volume, uneven, sums->diffusion);

    const real strain_rate = parting * real_reciprocal(r2 + job->softening);
    const real by_mean = rubs ? slope * real_reciprocal(2 + a->flow.excess + b->flow.excess) : 0;
    const real heads = (a->head + tait_head(b->flow.excess)) * real_reciprocal(1 + a->flow.excess);
    const real push =
        real_fma(by_volume, heads, job->artificial * by_mean * real_max(-strain_rate, 0));
    if (closeness > 0)
        sums->strain_rate = real_max(sums->strain_rate, strain_rate);
    for (int axis = 0; axis < 3; axis++)
        sums->force[axis] = real_fma(push, apart[axis], sums->force[axis]);

    for (int axis = 0; axis < 3 && extras; axis++) {
        sums->force[axis] = real_fma(-job->laminar * by_mean, relative[axis], sums->force[axis]);
        sums->crowding[axis] = real_fma(by_volume, apart[axis], sums->crowding[axis]);
    }
    if (extras)
        sums->fullness = real_fma(by_volume, r2, sums->fullness);
    if (fixed && r2 < job->cell_diagonal_squared)
        add_solid(job, apart, sums);
}

/* Toward where particles are sparse, and not at a free surface (Lind and others 2012). In a full
 * tank the pace is that of the fastest particle (Sun and others 2017): the lattice is torn most at
 * stagnation points, where a particle's own speed is 0. */
KERNEL_INLINE void store_shift(const struct sph_pass *pass, int32_t i, const struct flow *flow,
                               const struct sums *sums, real gradient)
{
    const struct sph_particles *particles = &pass->particles;
    const struct sph_physics *physics = &particles->physics;
    const real dims = (real)physics->dims, surface = physics->dims == 2 ? 1.5F : 2.75F;
    const real depth = real_max(gradient * sums->fullness - surface, 0) / (dims - surface);
    const real pace =
        physics->free_surface
            ? depth * real_sqrt(real_dot(flow->velocity, flow->velocity))
            : (real)(FULL_TANK_SHIFTING * sqrt(pass->control->clock.highest[SPH_SPEED_SQUARED]));
    for (int axis = 0; axis < 3; axis++)
        ((real *)particles->shift[axis])[i] =
            pace * (real)(2 * physics->smoothing) * gradient * sums->crowding[axis];
}

/* Whether a sum ends as 0 or -0 depends on the terms of 0 in it, and ranks differ in those. */
KERNEL_INLINE real unsigned_zero(real sum)
{
    return sum + 0;
}

KERNEL_INLINE void store_rates(const struct pair_job *job, int32_t i, const struct flow *flow,
                               const struct sums *in_units)
{
    const struct sph_particles *particles = &job->pass.particles;
    const struct sph_physics *physics = &particles->physics;
    const struct sums in_metres = sums_in_metres(job, *in_units), *sums = &in_metres;
    const double h = physics->smoothing, c = physics->sound_speed;
    const double gradient = gradient_factor(physics);
    const double barrier = barrier_strength(physics, sums->solid);
    for (int axis = 0; axis < 3; axis++)
        ((real *)particles->rate[axis])[i] =
            (real)(c * c *
                       (gradient * unsigned_zero(sums->force[axis]) -
                        barrier * sums->solid_gradient[axis]) +
                   job->pass.control->frame.acceleration[axis]);
    ((real *)particles->rate[SPH_DENSITY_RATE])[i] =
        (real)(-physics->density * gradient *
               ((1 + flow->excess) * unsigned_zero(sums->outflow) +
                2 * physics->delta * h * c * sums->diffusion));
    if (physics->shifts)
        store_shift(&job->pass, i, flow, sums, (real)gradient);

    raise_to(&job->pass.control->extremes.highest[SPH_STRAIN_RATE],
             unsigned_zero(sums->strain_rate));
    if (sums->solid > BARRIER_END)
        atomic_lower(&job->pass.control->extremes.faulty[SPH_THROUGH_WALL],
                     (uint64_t)particles->view.id[i]);
}

/* SPH's two passes over the neighbours, one thread per particle. Every pair is computed from both
 * ends, so each sum has one fixed order. */
#include "sph_move.h"
#include "sph_neighbours.h"
#include "sph_terms.h"

/* Walls get their pressure from the fluid (Adami, Hu and Adams 2012). */
KERNEL_INLINE void extrapolate_to_wall(const struct pair_job *job, int32_t item, bool listed,
                                       bool by_texture)
{
    const struct sph_particles *particles = &job->pass.particles;
    const struct sph_physics *physics = &particles->physics;
    const int32_t row = job->pass.first_row + item, i = particles->list.owned[row];
    const struct particle wall = particle_at(particles, i);
    real weight = 0, head = 0, velocity[3] = {0, 0, 0}, pull[3];
    for (int axis = 0; axis < 3; axis++)
        pull[axis] = (real)job->pass.control->pull[axis] * job->unit;
    if (gate_is_closed(job->pass.gate))
        return;
    FOR_EACH_QUAD (quad, particles, row, SEEKING_AS_PASSIVE, listed) {
        UNROLL
        for (int k = 0; k < QUAD; k++) {
            const struct particle fluid = neighbour_of(particles, quad.index[k], by_texture);
            real apart[3];
            const real r = real_sqrt(separate_in_units(&wall, &fluid, apart));
            const real w =
                quad.index[k] == i ? 0 : wendland_shape(wendland_closeness(r, job->per_support));
            weight += w;
            head = real_fma(w, head_carried(fluid.flow.excess, pull, apart), head);
            for (int axis = 0; axis < 3; axis++)
                velocity[axis] = real_fma(w, fluid.flow.velocity[axis], velocity[axis]);
        }
    }

    const bool wet = weight > (real)1e-20;
    double v[3];
    for (int axis = 0; axis < 3; axis++) {
        const double own = wall.where.type == SPH_SLIDING_WALL ? physics->sliding[axis] : 0;
        v[axis] = wet && physics->no_slip ? 2 * own - velocity[axis] / weight : own;
    }
    if (wall.where.type >= SPH_BODY)
        vector_load(v, particles->velocity, i);
    publish(particles, i, v,
            physics->density * (1 + (wet ? tait_excess(head_at_wall(physics, head / weight)) : 0)));
}

KERNEL_INLINE void walls_by_list(const struct pair_job *job, int32_t item)
{
    if (sites_have_texture(&job->pass.particles.view))
        extrapolate_to_wall(job, item, true, true);
    else
        extrapolate_to_wall(job, item, true, false);
}

KERNEL_INLINE void walls_by_search(const struct pair_job *job, int32_t item)
{
    extrapolate_to_wall(job, item, false, false);
}

static void walls(const struct sph_pass *pass, int64_t rows, enum stream stream)
{
    const struct pair_job job = pair_job_of(pass);
    if (sph_has_list(&pass->particles))
        FOR_EACH(walls_by_list, &job, rows, stream);
    else
        FOR_EACH(walls_by_search, &job, rows, stream);
}

/* Most quads are all fluid. Told so, the compiler drops every test for a wall. In double
 * precision that would cost too many registers. */
KERNEL_INLINE void add_quad(const struct pair_job *job, enum pair_kind kind,
                            const struct particle *centre, struct particle others[QUAD],
                            struct sums *sums)
{
    bool all_fluid = true;
    UNROLL
    for (int k = 0; k < QUAD; k++)
        all_fluid &= others[k].where.type == SPH_FLUID;
    if (sizeof(real) == sizeof(float) && holds_in_step(all_fluid)) {
        UNROLL
        for (int k = 0; k < QUAD; k++) {
            others[k].where.type = SPH_FLUID;
            add_pair(job, kind, centre, &others[k], sums);
        }
        return;
    }
    UNROLL
    for (int k = 0; k < QUAD; k++)
        add_pair(job, kind, centre, &others[k], sums);
}

KERNEL_INLINE void sum_rates(const struct pair_job *job, int32_t item, enum pair_kind kind,
                             bool listed, bool by_texture)
{
    const struct sph_particles *particles = &job->pass.particles;
    const int32_t row = job->pass.first_row + item, i = particles->list.owned[row];
    const struct particle centre = particle_at(particles, i);
    struct sums sums = {{0, 0, 0}, 0, 0, 0, {0, 0, 0}, 0, 0, {0, 0, 0}};
    if (gate_is_closed(job->pass.gate))
        return;
    FOR_EACH_QUAD (quad, particles, row, SEEKING_AS_ACTIVE, listed) {
        struct particle others[QUAD];
        UNROLL
        for (int k = 0; k < QUAD; k++)
            others[k] = neighbour_of(particles, quad.index[k], by_texture);
        add_quad(job, kind, &centre, others, &sums);
    }
    store_rates(job, i, &centre.flow, &sums);
}

#define DEFINE_RATES(name, kind)                                                                   \
    KERNEL_INLINE void name##_by_list(const struct pair_job *job, int32_t item)                    \
    {                                                                                              \
        if (sites_have_texture(&job->pass.particles.view))                                         \
            sum_rates(job, item, kind, true, true);                                                \
        else                                                                                       \
            sum_rates(job, item, kind, true, false);                                               \
    }                                                                                              \
    KERNEL_INLINE void name##_by_search(const struct pair_job *job, int32_t item)                  \
    {                                                                                              \
        sum_rates(job, item, kind, false, false);                                                  \
    }                                                                                              \
    static void name(const struct pair_job *job, int64_t rows, enum stream stream)                 \
    {                                                                                              \
        if (sph_has_list(&job->pass.particles))                                                    \
            FOR_EACH(name##_by_list, job, rows, stream);                                           \
        else                                                                                       \
            FOR_EACH(name##_by_search, job, rows, stream);                                         \
    }

DEFINE_RATES(rates_without_extras, PAIRS_BASIC)
DEFINE_RATES(rates_with_bodies, PAIRS_WITH_BODIES)
DEFINE_RATES(rates_with_extras, PAIRS_WITH_EXTRAS)

static void rates(const struct sph_pass *pass, int64_t rows, enum stream stream)
{
    const struct pair_job job = pair_job_of(pass);
    const enum pair_kind kind = pair_kind_of(&pass->particles.physics);
    if (kind == PAIRS_WITH_EXTRAS)
        rates_with_extras(&job, rows, stream);
    else if (kind == PAIRS_WITH_BODIES)
        rates_with_bodies(&job, rows, stream);
    else
        rates_without_extras(&job, rows, stream);
}

struct sph_kernels IN_PRECISION(sph_kernels)(void)
{
    const struct sph_kernels kernels = {prepare, walls, rates, move_fluid};
    return kernels;
}

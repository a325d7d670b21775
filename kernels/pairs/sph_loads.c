/* The loads of the fluid on solids, and the momentum that it gains from them. */
#include "sph_carry.h"
#include "sph_drive.h"
#include "sph_film.h"
#include "sph_neighbours.h"
#include "sph_terms.h"

struct load_job {
    struct pair_job pairs;
    const struct sph_solid *solid, *tank;
    double gradient;
    bool repels;
    uint64_t *sums;
};

/* A body's barrier turns with it, and is its own. */
KERNEL_INLINE void add_body_pair(const struct load_job *job, const struct particle *fluid,
                                 const struct particle *wall, struct sums *sums)
{
    const struct sph_particles *particles = &job->pairs.pass.particles;
    real apart[3];
    add_pair(&job->pairs, pair_kind_of(&particles->physics), fluid, wall, sums);
    if (separate_in_units(fluid, wall, apart) >= job->pairs.cell_diagonal_squared)
        return;
    double own[3] = {apart[0], apart[1], apart[2]};
    rotate(rotation_inverse(job->solid->pose.turn), own, own);
    for (int axis = 0; axis < 3; axis++)
        apart[axis] = (real)own[axis];
    add_solid(&job->pairs, apart, sums);
}

/* All fixed walls share one barrier. Of the force on an obstacle's foot, in a wall of the tank, the
 * part across that wall is the tank's. */
KERNEL_INLINE void add_fixed_pair(const struct load_job *job, const struct particle *fluid,
                                  const double x[3], const struct particle *wall, struct sums *sums)
{
    const struct sph_particles *particles = &job->pairs.pass.particles;
    struct sums pair = {{0, 0, 0}, 0, 0, 0, {0, 0, 0}, 0, 0, {0, 0, 0}};
    add_pair(&job->pairs, pair_kind_of(&particles->physics), fluid, wall, &pair);
    sums->solid += pair.solid;
    for (int axis = 0; axis < 3; axis++) {
        const double there =
            x[axis] - separation(&particles->view, &fluid->where, &wall->where, axis);
        const bool of_tank =
            wall->where.type < SPH_OBSTACLE || way_into_tank(job->tank, axis, there) != 0;
        if ((of_tank ? (int32_t)SPH_WALL : wall->where.type) != job->solid->type)
            continue;
        sums->force[axis] += pair.force[axis];
        sums->solid_gradient[axis] += pair.solid_gradient[axis];
    }
}

KERNEL_INLINE bool is_of_solid(const struct load_job *job, int32_t j)
{
    const int32_t own_type = job->solid->type, type = job->pairs.pass.particles.view.point[j].type;
    return own_type >= SPH_BODY ? type == own_type : type >= SPH_WALL && type < SPH_BODY;
}

KERNEL_INLINE void add_if_of_solid(const struct load_job *job, const struct particle *fluid,
                                   const double x[3], int32_t j, struct sums *sums)
{
    if (!is_of_solid(job, j))
        return;
    const struct particle wall = particle_at(&job->pairs.pass.particles, j);
    if (job->solid->type >= SPH_BODY)
        add_body_pair(job, fluid, &wall, sums);
    else
        add_fixed_pair(job, fluid, x, &wall, sums);
}

/* The very pairs that the rates have, with the other sign. Few rows have any, and those take long.
 * So each adds to the sums itself, and no other waits for it in a reduction. */
KERNEL_INLINE void load_of_row(const struct load_job *job, int32_t row, bool listed)
{
    const struct sph_particles *particles = &job->pairs.pass.particles;
    const struct sph_physics *physics = &particles->physics;
    const int32_t i = particles->list.owned[row];
    double x[3];
    vector_load(x, particles->view.position, i);
    const struct solid_place place = solid_locate(job->solid, physics, x);
    if (gate_is_closed(job->pairs.pass.gate) ||
        !solid_is_near(job->solid, physics, &place, 2 * physics->smoothing))
        return;

    const struct particle fluid = particle_at(particles, i);
    struct sums own = {{0, 0, 0}, 0, 0, 0, {0, 0, 0}, 0, 0, {0, 0, 0}};
    if (listed) {
        FOR_EACH_QUAD (quad, particles, row, SEEKING_AS_ACTIVE, true) {
            bool any = false; /* so that the four loads travel together */
            UNROLL
            for (int k = 0; k < QUAD; k++)
                any |= is_of_solid(job, quad.index[k]);
            for (int k = 0; k < QUAD && any; k++)
                add_if_of_solid(job, &fluid, x, quad.index[k], &own);
        }
    } else {
        FOR_EACH_CANDIDATE (j, particles, i)
            add_if_of_solid(job, &fluid, x, j, &own);
    }
    own = sums_in_metres(&job->pairs, own);

    double barrier[3], force[3];
    for (int axis = 0; axis < 3; axis++)
        barrier[axis] = barrier_strength(physics, own.solid) * own.solid_gradient[axis];
    rotate(job->solid->pose.turn, barrier, barrier);
    for (int axis = 0; axis < 3; axis++) {
        force[axis] = physics->smoothing * (barrier[axis] - job->gradient * own.force[axis]);
        if (job->repels && own.solid > physics->barrier.start)
            ((real *)particles->rate[axis])[i] -=
                (real)(physics->sound_speed * physics->sound_speed * barrier[axis]);
    }
    if (job->repels && own.solid > BARRIER_END)
        atomic_lower(&job->pairs.pass.control->extremes.faulty[SPH_THROUGH_WALL],
                     (uint64_t)particles->view.id[i]);
    add_load(job->solid, place.arm, force, job->sums);
}

KERNEL_INLINE void load_by_list(const struct load_job *job, int32_t row)
{
    load_of_row(job, row, true);
}

KERNEL_INLINE void load_by_search(const struct load_job *job, int32_t row)
{
    load_of_row(job, row, false);
}

static void load(const struct sph_pass *pass, int64_t rows, const struct sph_solids *solids,
                 int index, bool repels, uint64_t *sums)
{
    const struct load_job job = {pair_job_of(pass),
                                 solids->of + index,
                                 solids->of + solids->obstacles,
                                 gradient_factor(&pass->particles.physics),
                                 repels,
                                 sums};
    if (sph_has_list(&pass->particles))
        FOR_EACH(load_by_list, &job, rows, STREAM_MAIN);
    else
        FOR_EACH(load_by_search, &job, rows, STREAM_MAIN);
}

struct gain_job {
    struct sph_pass pass;
    uint64_t *sums;
};

KERNEL_INLINE void gain_of_row(const struct gain_job *job, int32_t row, uint64_t *sums)
{
    const struct sph_particles *particles = &job->pass.particles;
    const struct sph_physics *physics = &particles->physics;
    const double h = physics->smoothing, c = physics->sound_speed, unit = c * c / h;
    const int32_t i = particles->list.owned[row];
    if (gate_is_closed(job->pass.gate))
        return;
    const double friction = physics->alpha + 4 * physics->viscosity / (c * h);
    double size = fabs(sph_excess(physics, particles->density[i]));
    for (int axis = 0; axis < 3; axis++) {
        const double rate = ((const real *)particles->rate[axis])[i];
        const double pulled = job->pass.control->frame.acceleration[axis];
        sums[axis] += load_word((rate - pulled) / unit);
        size +=
            (fabs(rate) + fabs(pulled)) / unit + friction * fabs(particles->velocity[axis][i]) / c;
    }
    sums[SPH_GAIN_SIZE] += load_word(size);
}

DEFINE_SUM(sum_gains, gain_of_row, struct gain_job, SPH_GAIN_WORDS)

static void gain(const struct sph_pass *pass, int64_t rows, uint64_t *sums)
{
    const struct gain_job job = {*pass, sums};
    sum_gains(&job, rows, STREAM_MAIN);
}

struct sph_solid_kernels IN_PRECISION(sph_solid_kernels)(void)
{
    const struct sph_solid_kernels kernels = {label, load, films, gain, drive, carry};
    return kernels;
}

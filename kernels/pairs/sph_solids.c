/* What passes between the fluid and solids, beside the step of the fluid itself. */
#include "physics/sph_solid.h"
#include "sph_place.h"
#include "sph_terms.h"

/* ---- The particles of solids ---- */

struct label_job {
    struct sph_particles particles;
    struct sph_solids solids;
    int index;
};

KERNEL_INLINE bool lies_in(const struct sph_solid *solid, const struct sph_physics *physics,
                           const double x[3])
{
    const struct solid_place place = solid_locate(solid, physics, x);
    int64_t nearest[3];
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] = (int64_t)rint(place.site[axis]);
    return solid_has_site(solid, physics->dims, nearest);
}

KERNEL_INLINE void join_body(const struct label_job *job, int32_t i)
{
    const struct sph_particles *particles = &job->particles;
    const struct particle_view *view = &particles->view;
    if (view->id[i] < 0 || view->type[i] < SPH_BODY)
        return;
    const struct sph_solid *body = &job->solids.of[view->type[i] - SPH_BODY];
    double x[3];
    vector_load(x, view->position, i);
    const struct solid_place place = solid_locate(body, &particles->physics, x);
    double v[3];
    solid_velocity_at(body, place.arm, v);
    vector_store(particles->velocity, i, v);
    for (int axis = 0; axis < 3; axis++) {
        const double beyond = body->pose.centre[axis] + place.arm[axis] - x[axis];
        ((real *)particles->earlier_rate[axis])[i] = (real)rint(place.site[axis]);
        view->image[axis][i] = (int32_t)rint(beyond * body->per_period[axis]);
    }
}

/* The sites from a coordinate in a wall of the tank to the nearest one inside; 0 if it is inside.
 */
KERNEL_INLINE double way_into_tank(const struct sph_solid *tank, int axis, double x)
{
    const double own = rint((x - tank->pivot[axis] - tank->corner[axis]) * tank->per_spacing[axis]);
    const struct box *inside = &tank->shape.sites;
    return fmin(fmax(own, (double)inside->lo[axis]), (double)(inside->hi[axis] - 1)) - own;
}

/* A fixed obstacle goes on into the walls that it touches: the
 * kernel spreads the load on its foot over those. */
KERNEL_INLINE void label_particle(const struct label_job *job, int32_t i)
{
    const struct sph_particles *particles = &job->particles;
    const struct sph_solids *solids = &job->solids;
    if (particles->view.id[i] < 0 || particles->view.type[i] != SPH_WALL)
        return;
    double x[3];
    vector_load(x, particles->view.position, i);
    bool in_wall = false;
    for (int axis = 0; axis < 3; axis++) {
        const double sites = way_into_tank(&solids->of[solids->obstacles], axis, x[axis]);
        x[axis] += sites * particles->physics.spacing[axis];
        in_wall = in_wall || sites != 0;
    }
    const struct sph_solid *solid = &solids->of[job->index];
    if (!(in_wall && solid->type >= SPH_BODY) && lies_in(solid, &particles->physics, x))
        particles->view.type[i] = particles->view.point[i].type = solid->type;
}

static void label(const struct sph_particles *particles, const struct sph_solids *solids,
                  bool at_start)
{
    struct label_job job = {*particles, *solids, solids->obstacles};
    while (job.index-- > 0) /* the last lies on top */
        FOR_EACH(label_particle, &job, particles->view.count, STREAM_MAIN);
    if (at_start)
        FOR_EACH(join_body, &job, particles->view.count, STREAM_MAIN);
}

struct carry_job {
    struct sph_move move;
    const struct sph_solid *solids;
    const int32_t *members;
};

/* What a prescribed motion takes out through a wall waits just outside, where its point is still
 * unlike that of any fluid. */
KERNEL_INLINE void carry_member(const struct carry_job *job, int32_t member)
{
    const struct sph_move *move = &job->move;
    const struct sph_particles *particles = &move->particles;
    const struct sph_physics *physics = &particles->physics;
    const struct space *space = &particles->view.space;
    const int32_t i = job->members[member], type = particles->view.type[i];
    if (type < SPH_BODY || gate_is_closed(move->gate))
        return;
    const struct sph_solid *body = &job->solids[type - SPH_BODY];
    double arm[3], x[3], v[3], step[3];
    for (int axis = 0; axis < 3; axis++)
        arm[axis] = body->corner[axis] +
                    ((const real *)particles->earlier_rate[axis])[i] * physics->spacing[axis];
    rotate(body->pose.turn, arm, arm);
    solid_velocity_at(body, arm, v);
    for (int axis = 0; axis < 3; axis++) {
        x[axis] = body->pose.centre[axis] + arm[axis] -
                  particles->view.image[axis][i] * space->length[axis];
        if (!space->periodic[axis])
            x[axis] = fmin(fmax(x[axis], space->lo[axis] - space->range),
                           space->lo[axis] + space->length[axis] + space->range);
        step[axis] = x[axis] - particles->view.position[axis][i];
    }
    publish(particles, i, v, physics->density);
    raise_to(&move->control->extremes.highest[SPH_SPEED_SQUARED], length_squared(v));
    if (length_squared(step) < physics->smoothing * physics->smoothing)
        place(move, i, x, type);
    else
        atomic_lower(&move->control->extremes.faulty[SPH_NOT_FINITE],
                     (uint64_t)particles->view.id[i]);
}

static void carry(const struct sph_move *move, const struct sph_solids *solids,
                  const int32_t *members, int64_t count)
{
    const struct carry_job job = {*move, solids->of, members};
    FOR_EACH(carry_member, &job, count, STREAM_MAIN);
}

/* ---- Loads ---- */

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
    if (separate(&particles->view, &fluid->where, &wall->where, apart) >=
        job->pairs.cell_diagonal_squared)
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

/* The very pairs that the rates have, with the other sign. */
KERNEL_INLINE void load_of_row(const struct load_job *job, int32_t row, uint64_t *sums)
{
    const struct sph_particles *particles = &job->pairs.pass.particles;
    const struct sph_physics *physics = &particles->physics;
    const int32_t i = particles->list.owned[row], own_type = job->solid->type;
    double x[3];
    vector_load(x, particles->view.position, i);
    const struct solid_place place = solid_locate(job->solid, physics, x);
    if (gate_is_closed(job->pairs.pass.gate) ||
        !solid_is_near(job->solid, physics, &place, 2 * physics->smoothing))
        return;

    const struct particle fluid = particle_at(particles, i);
    struct sums own = {{0, 0, 0}, 0, 0, 0, {0, 0, 0}, 0, 0, {0, 0, 0}};
    for (int k = 0; k < neighbour_count(&particles->list, row); k++) {
        const int32_t j = neighbour_at(&particles->list, row, k);
        const int32_t type = particles->view.point[j].type;
        if (own_type >= SPH_BODY ? type != own_type : type == SPH_FLUID || type >= SPH_BODY)
            continue;
        const struct particle wall = particle_at(particles, j);
        if (own_type >= SPH_BODY)
            add_body_pair(job, &fluid, &wall, &own);
        else
            add_fixed_pair(job, &fluid, x, &wall, &own);
    }

    double barrier[3], force[3];
    for (int axis = 0; axis < 3; axis++)
        barrier[axis] = barrier_strength(own.solid) * own.solid_gradient[axis];
    rotate(job->solid->pose.turn, barrier, barrier);
    for (int axis = 0; axis < 3; axis++) {
        force[axis] = physics->smoothing * (barrier[axis] - job->gradient * own.force[axis]);
        if (job->repels && own.solid > BARRIER_START)
            ((real *)particles->rate[axis])[i] -=
                (real)(physics->sound_speed * physics->sound_speed * barrier[axis]);
    }
    if (job->repels && own.solid > BARRIER_END)
        atomic_lower(&job->pairs.pass.control->extremes.faulty[SPH_THROUGH_WALL],
                     (uint64_t)particles->view.id[i]);
    uint64_t words[SPH_FREEDOMS];
    load_words(job->solid, place.arm, force, words);
    for (int part = 0; part < SPH_FREEDOMS; part++)
        sums[part] += words[part];
}

DEFINE_SUM(sum_loads, load_of_row, struct load_job, SPH_FREEDOMS)

static void load(const struct sph_pass *pass, int64_t rows, const struct sph_solids *solids,
                 int index, bool repels, uint64_t *sums)
{
    const struct load_job job = {pair_job_of(pass),
                                 solids->of + index,
                                 solids->of + solids->obstacles,
                                 gradient_factor(&pass->particles.physics),
                                 repels,
                                 sums};
    sum_loads(&job, rows, STREAM_MAIN);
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

/* ---- Accelerations that differ from place to place ---- */

struct drive_job {
    struct sph_pass pass;
    struct sph_zones zones;
};

/* It rises with the square of the way in, so that the zone's own edge reflects little. */
KERNEL_INLINE double damping_rate(const struct sph_zone *zone, const double x[3])
{
    double depth = 1;
    for (int axis = 0; axis < 3; axis++)
        for (int side = 0; side < 2; side++) {
            const double inside = side ? zone->hi[axis] - x[axis] : x[axis] - zone->lo[axis];
            if (inside < 0)
                return 0;
            if (inside < zone->ramp[side][axis])
                depth = fmin(depth, inside / zone->ramp[side][axis]);
        }
    return zone->rate * depth * depth;
}

KERNEL_INLINE void drive_row(const struct drive_job *job, int32_t row)
{
    const struct sph_particles *particles = &job->pass.particles;
    const struct sph_frame *frame = &job->pass.control->frame;
    const int32_t i = particles->list.owned[row];
    if (gate_is_closed(job->pass.gate))
        return;
    double x[3], v[3], arm[3], acceleration[3], rate = 0;
    vector_load(x, particles->view.position, i);
    vector_load(v, particles->velocity, i);
    for (int axis = 0; axis < 3; axis++) {
        (void)space_wrap(&particles->view.space, axis, &x[axis]);
        arm[axis] = x[axis] - frame->middle[axis];
    }
    for (int zone = 0; zone < job->zones.count; zone++)
        rate = fmax(rate, damping_rate(&job->zones.of[zone], x));
    for (int axis = 0; axis < 3; axis++)
        acceleration[axis] = -rate * v[axis];
    frame_add_turning(frame, arm, v, acceleration);
    for (int axis = 0; axis < 3; axis++)
        if (acceleration[axis] != 0)
            ((real *)particles->rate[axis])[i] += (real)acceleration[axis];
}

static void drive(const struct sph_pass *pass, int64_t rows, const struct sph_zones *zones)
{
    const struct drive_job job = {*pass, *zones};
    FOR_EACH(drive_row, &job, rows, STREAM_MAIN);
}

struct sph_solid_kernels IN_PRECISION(sph_solid_kernels)(void)
{
    const struct sph_solid_kernels kernels = {label, load, gain, drive, carry};
    return kernels;
}

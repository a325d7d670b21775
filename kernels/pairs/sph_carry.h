/* The particles of solids: which solid each belongs to, and where a body takes it. */
#pragma once

#include "physics/sph_solid.h"
#include "sph_place.h"

struct label_job {
    struct sph_particles particles;
    struct sph_solids solids;
    int index;
};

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

static inline void label(const struct sph_particles *particles, const struct sph_solids *solids,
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

static inline void carry(const struct sph_move *move, const struct sph_solids *solids,
                         const int32_t *members, int64_t count)
{
    const struct carry_job job = {*move, solids->of, members};
    FOR_EACH(carry_member, &job, count, STREAM_MAIN);
}

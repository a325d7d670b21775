/* The film of fluid between a floater and a solid that it touches. No particle fits in there, and
 * without the film's pressure the fluid on the far side would hold the two together.
 *
 * So the other solid, and any empty gap before it, push on the body's particles as fluid would. The
 * pressure is hydrostatic, from that of the fluid around the film's rim in the stage before. */
#pragma once

#include "common/sph_load.h"
#include "sph_neighbours.h"
#include "sph_terms.h"

/* In h: how far behind a flat face the particles lie that take its load, in the mean. */
#define LOADED_DEPTH 0.42

/* In 1 / h: a gradient of the kernel's sum below this is rounding. */
#define LEAST_GRADIENT 1e-4

struct film_job {
    struct sph_pass pass;
    struct sph_solids solids;
    const int32_t *members;
    double peak, gradient; /* the factors of the kernel's sums; the second is in 1 / h */
    real per_support;
    int other; /* the floater across the film, or -1 for all that does not float */
    uint64_t *report;
};

KERNEL_INLINE bool is_across(const struct film_job *job, int32_t type)
{
    return type != SPH_FLUID &&
           job->other == (type < SPH_BODY ? -1 : job->solids.of[type - SPH_BODY].floater);
}

/* Sums of the kernel around one of the body's particles, and of its gradient. */
struct surroundings {
    double fluid, solid, empty;
    double head; /* of the fluid, carried to the particle, times its share */
    double outward[3], to_solid[3], to_empty[3];
};

KERNEL_INLINE struct surroundings surroundings_of(const struct film_job *job, int32_t i)
{
    const struct sph_particles *particles = &job->pass.particles;
    const site here = site_of(&particles->view, i, true);
    struct surroundings sums = {0, 0, 1, 0, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    real pull[3];
    for (int axis = 0; axis < 3; axis++)
        pull[axis] = (real)job->pass.control->pull[axis];
    FOR_EACH_CANDIDATE (j, particles, i) {
        const site there = site_of(&particles->view, j, true);
        real apart[3];
        const real r = real_sqrt(separate(&particles->view, &here, &there, apart));
        const real closeness = wendland_closeness(r, job->per_support);
        if (there.type == SPH_SPILLED || closeness == 0)
            continue;
        const bool own = there.type == here.type, across = is_across(job, there.type);
        const double share = job->peak * wendland_shape(closeness);
        const double slope = job->gradient * closeness * closeness * closeness;
        sums.empty -= share;
        sums.solid += across ? share : 0;
        if (there.type == SPH_FLUID) {
            sums.fluid += share;
            sums.head += share * head_carried(flow_of(particles, j).excess, pull, apart);
        }
        for (int axis = 0; axis < 3; axis++) {
            sums.outward[axis] += own ? slope * apart[axis] : 0;
            sums.to_solid[axis] -= across ? slope * apart[axis] : 0;
            sums.to_empty[axis] += slope * apart[axis];
        }
    }
    return sums;
}

/* Or 0, where the gradient is only rounding. */
KERNEL_INLINE void direction_of(const double gradient[3], double direction[3])
{
    const double size = sqrt(length_squared(gradient));
    for (int axis = 0; axis < 3; axis++)
        direction[axis] = size > LEAST_GRADIENT ? gradient[axis] * reciprocal_double(size) : 0;
}

KERNEL_INLINE bool is_near(const struct film_job *job, const double x[3])
{
    const struct sph_physics *physics = &job->pass.particles.physics;
    const double distance = 2 * (physics->smoothing + physics->spacing[0]);
    bool near = false;
    for (int index = 0; index <= job->solids.obstacles && !near; index++) {
        const struct sph_solid *solid = &job->solids.of[index];
        if (solid->floater != job->other)
            continue;
        const struct solid_place place = solid_locate(solid, physics, x);
        near = solid_is_near(solid, physics, &place, distance);
    }
    return near;
}

/* Whether what is empty lies before the other side, or else is the open air. */
KERNEL_INLINE bool is_covered(const struct film_job *job, const double x[3], const double normal[3])
{
    const struct sph_physics *physics = &job->pass.particles.physics;
    const double support = 2 * physics->smoothing, spacing = physics->spacing[0];
    for (int back = 0; back * spacing < support && length_squared(normal) > 0; back++) {
        double there[3];
        for (int axis = 0; axis < 3; axis++)
            there[axis] = x[axis] + (support - back * spacing) * normal[axis];
        for (int index = 0; index <= job->solids.obstacles; index++)
            if (job->solids.of[index].floater == job->other &&
                lies_in(&job->solids.of[index], physics, there))
                return true;
    }
    return false;
}

KERNEL_INLINE void add_to_floater(const struct film_job *job, const struct sph_solid *floater,
                                  const double x[3], const double force[3])
{
    const struct solid_place place = solid_locate(floater, &job->pass.particles.physics, x);
    add_load(floater, place.arm, force,
             job->report ? job->report + (int64_t)(floater->type - SPH_BODY) * SPH_FREEDOMS
                         : job->solids.sums + (int64_t)floater->floater * SPH_FREEDOMS);
}

/* `share` is the kernel's sum over the film, and `missing` its gradient. Along the film, the rise
 * of the pressure lifts the body, less so near the surface. Two floaters each find the force, and
 * both get the mean, so that they keep their momentum. */
KERNEL_INLINE void press(const struct film_job *job, const struct sph_solid *body,
                         const double x[3], const double arm[3], double share,
                         const double missing[3])
{
    const struct sph_physics *physics = &job->pass.particles.physics;
    const struct sph_film *film = &body->pose.film;
    const double *pull = job->pass.control->pull, h = physics->smoothing;
    const bool mutual = job->other >= 0;
    double across[3], force[3], reaction[3];
    direction_of(missing, across);
    const double steepness = vector_dot(pull, across), deep = 2 * h * sqrt(length_squared(pull));
    const double head =
        head_at_wall(physics, film->head + vector_dot(pull, arm) + LOADED_DEPTH * h * steepness);
    const double lift =
        h * share * (physics->free_surface && head < deep ? head * reciprocal_double(deep) : 1);
    for (int axis = 0; axis < 3; axis++) {
        reaction[axis] =
            (mutual ? 0.5 : 1) * film->share *
            (2 * head * missing[axis] + lift * (pull[axis] - steepness * across[axis]));
        force[axis] = -reaction[axis];
    }
    add_to_floater(job, body, x, force);
    for (int index = 0; index < job->solids.obstacles && mutual; index++)
        if (job->solids.of[index].floater == job->other)
            add_to_floater(job, &job->solids.of[index], x, reaction);
}

/* Air at its rim drains a level film. An upright one ends at the fluid's surface anyway. */
KERNEL_INLINE void add_to_rim(uint64_t rim[SPH_RIM_WORDS], const double pull[3],
                              const double arm[3], const double missing[3],
                              const struct surroundings *around, double cover)
{
    const double size = length_squared(missing), weight = sqrt(size),
                 down = vector_dot(pull, missing);
    if (weight <= LEAST_GRADIENT)
        return;
    const double level =
        down * down > 0 ? down * down * reciprocal_double(length_squared(pull) * size) : 0;
    const double head = around->head - around->fluid * vector_dot(pull, arm);
    atomic_add(&rim[SPH_RIM_HEAD], load_word(weight * head));
    atomic_add(&rim[SPH_RIM_WET], load_word(weight * around->fluid));
    atomic_add(&rim[SPH_RIM_DRY],
               load_word(weight * level * (1 - cover) * fmax(around->empty, 0.0)));
}

KERNEL_INLINE void add_film(const struct film_job *job, const struct sph_solid *body, int32_t i)
{
    const struct sph_particles *particles = &job->pass.particles;
    double x[3], normal[3], across[3], missing[3];
    vector_load(x, particles->view.position, i);
    if (!is_near(job, x))
        return;
    const struct surroundings around = surroundings_of(job, i);
    direction_of(around.outward, normal);
    const double cover = is_covered(job, x, normal);

    /* Where the rim is dry, what is empty to the side of a corner is air. */
    direction_of(around.to_solid, across);
    const double sideways = fmax(2 * body->pose.film.share - 1, 0.0);
    const double gap = (1 - sideways) * vector_dot(around.to_empty, across);
    for (int axis = 0; axis < 3; axis++)
        missing[axis] =
            around.to_solid[axis] + cover * (gap * across[axis] + sideways * around.to_empty[axis]);
    const struct solid_place place = solid_locate(body, &particles->physics, x);
    press(job, body, x, place.arm, around.solid + cover * around.empty, missing);
    if (!job->report)
        add_to_rim(job->solids.sums + sph_rim_words(&job->solids, body->floater),
                   job->pass.control->pull, place.arm, missing, &around, cover);
}

KERNEL_INLINE void film_of_member(const struct film_job *job, int32_t member)
{
    const int32_t i = job->members[member], type = job->pass.particles.view.type[i];
    if (type < SPH_BODY || gate_is_closed(job->pass.gate))
        return;
    const struct sph_solid *body = &job->solids.of[type - SPH_BODY];
    if (body->floater >= 0 && body->floater != job->other)
        add_film(job, body, i);
}

static inline void films(const struct sph_pass *pass, const struct sph_solids *solids,
                         const int32_t *members, int64_t count, uint64_t *report)
{
    const struct sph_physics *physics = &pass->particles.physics;
    struct film_job job = {*pass,
                           *solids,
                           members,
                           wendland_peak(physics) * physics->volume,
                           gradient_factor(physics) * physics->smoothing,
                           (real)(0.5 / physics->smoothing),
                           -1,
                           report};
    for (; job.other < (solids->floaters > 1 ? solids->floaters : 0); job.other++)
        FOR_EACH(film_of_member, &job, count, STREAM_MAIN);
}

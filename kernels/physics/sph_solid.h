/* Places as a solid sees them, and the words of loads. */
#pragma once

#include "exact_sum.h"
#include "sph_solid_kernels.h"

struct solid_place {
    double arm[3];  /* from the solid's centre, or that of its nearest image */
    double site[3]; /* on its own lattice, where sites are whole numbers */
};

SHARED_INLINE struct solid_place solid_locate(const struct sph_solid *solid,
                                              const struct sph_physics *physics, const double x[3])
{
    struct solid_place place;
    double middle[3], own[3];
    rotate(solid->pose.turn, solid->middle, middle);
    for (int axis = 0; axis < 3; axis++) {
        const double period = (double)solid->period[axis] * physics->spacing[axis];
        place.arm[axis] = x[axis] - solid->pose.centre[axis];
        place.arm[axis] -=
            period * rint((place.arm[axis] - middle[axis]) * solid->per_period[axis]);
    }
    rotate(rotation_inverse(solid->pose.turn), place.arm, own);
    for (int axis = 0; axis < 3; axis++)
        place.site[axis] = (own[axis] - solid->corner[axis]) * solid->per_spacing[axis];
    return place;
}

/* Whether any of its sites can be within a distance. */
SHARED_INLINE bool solid_is_near(const struct sph_solid *solid, const struct sph_physics *physics,
                                 const struct solid_place *place, double distance)
{
    const struct box *sites = &solid->shape.sites;
    double outside = -HUGE_VAL;
    for (int axis = 0; axis < 3; axis++)
        if (axis < physics->dims)
            outside = fmax(outside, fmax((double)sites->lo[axis] - place->site[axis],
                                         place->site[axis] - (double)(sites->hi[axis] - 1)) *
                                        physics->spacing[axis]);
    return solid->type == SPH_WALL ? outside > -distance || solid->has_strays : outside < distance;
}

/* With its periodic images. */
SHARED_INLINE bool solid_has_site(const struct sph_solid *solid, int dims, const int64_t site[3])
{
    const int64_t *period = solid->period;
    bool holds = false;
    for (int z = -(period[2] > 0); z <= (period[2] > 0); z++)
        for (int y = -(period[1] > 0); y <= (period[1] > 0); y++)
            for (int x = -(period[0] > 0); x <= (period[0] > 0); x++) {
                const int64_t there[3] = {site[0] + x * period[0], site[1] + y * period[1],
                                          site[2] + z * period[2]};
                holds = holds || shape_holds(&solid->shape, dims - 2, there);
            }
    return holds != (solid->type == SPH_WALL);
}

SHARED_INLINE bool lies_in(const struct sph_solid *solid, const struct sph_physics *physics,
                           const double x[3])
{
    const struct solid_place place = solid_locate(solid, physics, x);
    int64_t nearest[3];
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] = (int64_t)rint(place.site[axis]);
    return solid_has_site(solid, physics->dims, nearest);
}

/* The sites from a coordinate in a wall of the tank to the nearest one inside, or 0. */
SHARED_INLINE double way_into_tank(const struct sph_solid *tank, int axis, double x)
{
    const double own = rint((x - tank->pivot[axis] - tank->corner[axis]) * tank->per_spacing[axis]);
    const struct box *inside = &tank->shape.sites;
    return fmin(fmax(own, (double)inside->lo[axis]), (double)(inside->hi[axis] - 1)) - own;
}

SHARED_INLINE void solid_velocity_at(const struct sph_solid *solid, const double arm[3],
                                     double velocity[3])
{
    vector_cross(&solid->pose.velocity[SPH_ABOUT], arm, velocity);
    for (int axis = 0; axis < 3; axis++)
        velocity[axis] += solid->pose.velocity[axis];
}

SHARED_INLINE uint64_t load_word(double term)
{
    return (uint64_t)exact_sum_integer(term, SPH_LOAD_SCALE);
}

/* A force at `arm`, as the words of a load on a solid. */
SHARED_INLINE void load_words(const struct sph_solid *solid, const double arm[3],
                              const double force[3], uint64_t words[SPH_FREEDOMS])
{
    double torque[3];
    vector_cross(arm, force, torque);
    for (int axis = 0; axis < 3; axis++) {
        words[axis] = load_word(force[axis]);
        words[SPH_ABOUT + axis] = load_word(torque[axis] * solid->per_reach);
    }
}

/* One of the SPH_FREEDOMS parts of a load, with the force still in its unit. */
SHARED_INLINE double load_part(const struct sph_solid *solid, const uint64_t *words, int part)
{
    return (double)(int64_t)words[part] * (part < SPH_ABOUT ? 1 : solid->reach);
}

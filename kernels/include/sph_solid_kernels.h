/* Kernels for what SPH has besides fluid between fixed walls: the loads on solids, bodies that
 * move, and zones that damp. All pointers are to device memory, and work goes to the main stream.
 */
#pragma once

#include "physics/site_runs.h"
#include "sph_kernels.h"

/* Three along the axes, and three about them. */
enum { SPH_ABOUT = 3, SPH_FREEDOMS = 6 };

/* Of a floater's film (pairs/sph_film.h): its head, carried to the centre, and how much of that
 * acts. */
struct sph_film {
    double head, share;
};

/* Where a solid is. A checkpoint has these doubles in this order. */
struct sph_pose {
    double centre[3];     /* of mass, or the pivot */
    struct rotation turn; /* since step 0 */
    double angle[3];      /* the spin, summed over time */
    double velocity[SPH_FREEDOMS], earlier_rate[SPH_FREEDOMS];
    struct sph_film film;
};

/* An obstacle, or the tank. It takes its part of the lattice with it as it moves. */
struct sph_solid {
    struct sph_pose pose;
    struct shape shape;          /* the tank is all that lies outside its shape */
    int32_t type;                /* of its particles */
    bool has_strays;             /* the tank may have particles away from its walls */
    int32_t floater;             /* its number among those that float, or -1 */
    double corner[3], middle[3]; /* of the lattice and of its sites, from its centre at step 0 */
    int64_t period[3];           /* in sites, after which it repeats; or 0 */
    double reach;                /* from its centre */
    double per_spacing[3], per_period[3], per_reach; /* of lengths; 0 for no period */

    double pivot[3]; /* its centre at step 0 */
    struct sph_motion motion;

    double mass, inertia[3][3]; /* at step 0 */
    double contact_mass;
    bool is_free[SPH_FREEDOMS];
};

/* Loads are sums of integers, which no order changes. A force of the fluid is in units of a
 * particle's mass times c^2 / h, and a torque in those times the solid's reach. */
#define SPH_LOAD_SCALE 0x1p40

/* Between a floater and one with a lower number, or all that does not float. */
enum {
    SPH_CONTACT_OTHER_TORQUE = SPH_FREEDOMS,
    SPH_CONTACT_WEIGHT = SPH_CONTACT_OTHER_TORQUE + 3,
    SPH_CONTACT_WORDS
};

/* Sums over the faces around a floater's film. */
enum { SPH_RIM_HEAD, SPH_RIM_WET, SPH_RIM_DRY, SPH_RIM_WORDS };

struct sph_solids {
    struct sph_solid *of; /* the obstacles, and then the tank */
    int32_t obstacles, floaters;
    uint64_t *sums;           /* of a stage: the load on each floater, the contacts, and the rims */
    double contact_frequency; /* in radians per second */
};

/* Where the words of a contact start. `other` is -1 for what does not float. */
SHARED_INLINE int sph_contact_words(const struct sph_solids *solids, int floater, int other)
{
    return solids->floaters * SPH_FREEDOMS +
           (floater * (floater + 1) / 2 + other + 1) * SPH_CONTACT_WORDS;
}

SHARED_INLINE int sph_rim_words(const struct sph_solids *solids, int floater)
{
    return sph_contact_words(solids, solids->floaters, -1) + floater * SPH_RIM_WORDS;
}

SHARED_INLINE int sph_solid_words(const struct sph_solids *solids)
{
    return sph_rim_words(solids, solids->floaters);
}

SHARED_INLINE double sph_load_unit(const struct sph_physics *physics)
{
    return physics->density * physics->volume * physics->sound_speed * physics->sound_speed /
           physics->smoothing / SPH_LOAD_SCALE;
}

/* The pose that a prescribed motion gives. */
SHARED_INLINE void sph_prescribe(struct sph_solid *solid, double time)
{
    const struct sph_motion *motion = &solid->motion;
    struct sph_pose *pose = &solid->pose;
    const double angle = motion_at(motion, MOTION_ANGLE, time);
    const double spin = motion_speed(motion, MOTION_ANGLE, time);
    for (int axis = 0; axis < 3; axis++) {
        pose->centre[axis] = solid->pivot[axis] + motion_at(motion, axis, time);
        pose->angle[axis] = angle * motion->axis[axis];
        pose->velocity[axis] = motion_speed(motion, axis, time);
        pose->velocity[SPH_ABOUT + axis] = spin * motion->axis[axis];
    }
    pose->turn = rotation_by(pose->angle);
}

enum { SPH_MAX_ZONES = 8 };

struct sph_zone {
    double lo[3], hi[3];
    double ramp[2][3]; /* from each low and high face, the way to the full rate; or 0 */
    double rate;
};

struct sph_zones {
    struct sph_zone of[SPH_MAX_ZONES];
    int count;
};

/* The words of what the fluid gains: a force, and the size of the terms that it comes from. */
enum { SPH_GAIN_SIZE = 3, SPH_GAIN_WORDS };

struct sph_solid_kernels {
    /* Give the wall particles that lie in an obstacle its type. With `at_start`, those of a body
     * then keep their site where the fluid keeps its earlier rates. */
    void (*label)(const struct sph_particles *particles, const struct sph_solids *solids,
                  bool at_start);

    /* Add the load of the fluid's rows on one solid to SPH_FREEDOMS sums. With `repels`, also add
     * the barrier inside a body to their rates. */
    void (*load)(const struct sph_pass *pass, int64_t rows, const struct sph_solids *solids,
                 int index, bool repels, uint64_t *sums);

    /* Add the floaters' films to the solids' sums. With `report`, only add their loads there, in
     * SPH_FREEDOMS sums for each obstacle. */
    void (*films)(const struct sph_pass *pass, const struct sph_solids *solids,
                  const int32_t *members, int64_t count, uint64_t *report);

    /* Add what those rows gain from all their neighbours, by their rates. */
    void (*gain)(const struct sph_pass *pass, int64_t rows, uint64_t *sums);

    /* Add the damping, and the turning of the tank, to their rates. */
    void (*drive)(const struct sph_pass *pass, int64_t rows, const struct sph_zones *zones);

    /* Put the members that belong to bodies where those now are. */
    void (*carry)(const struct sph_move *move, const struct sph_solids *solids,
                  const int32_t *members, int64_t count);
};

C_LINKAGE struct sph_solid_kernels sph_solid_kernels_double(void);
C_LINKAGE struct sph_solid_kernels sph_solid_kernels_mixed(void);

/* Add the contacts of the members that belong to floaters to the solids' sums. */
C_LINKAGE void sph_sum_contacts(const struct sph_pass *pass, const struct sph_solids *solids,
                                const int32_t *members, int64_t count);

/* Take the bodies through a stage, by the sums of all ranks, and then clear those. */
C_LINKAGE void sph_advance_bodies(const struct sph_pass *pass, const struct sph_solids *solids,
                                  enum sph_stage stage);

/* Contact of floating bodies with the tank, with obstacles and with each other.
 *
 * Each particle of a floater that has entered another solid meets a spring, a dashpot and friction.
 * The force between the two is the mean over those particles, weighted by their depths. So a corner
 * is as stiff as a face, and a face is as stable as a corner. */
#include "sph_load.h"

#define DAMPING_RATIO 0.5
#define FRICTION 0.5

/* Solid shares. Below the first there is only rounding, and at the second a body is through. */
#define TOUCHING 1e-7
#define THROUGH 0.999

struct contact_job {
    struct sph_pass pass;
    struct sph_solids solids;
    const int32_t *members;
};

/* Linear between the sites. So it is 0 for a particle whose cell touches the solid's face, and
 * rises by 1 in a spacing. `outward` gets minus its gradient. */
KERNEL_INLINE double solid_share(const struct sph_solid *solid, const struct sph_physics *physics,
                                 const struct solid_place *place, double outward[3])
{
    double share = 0;
    for (int corner = 0; corner < 1 << physics->dims; corner++) {
        int64_t site[3];
        double weight[3];
        for (int axis = 0; axis < 3; axis++) {
            site[axis] = (int64_t)floor(place->site[axis]) + (corner >> axis & 1);
            weight[axis] = 1 - fabs(place->site[axis] - (double)site[axis]);
        }
        if (!solid_has_site(solid, physics->dims, site))
            continue;
        share += weight[0] * weight[1] * weight[2];
        for (int axis = 0; axis < 3; axis++)
            outward[axis] += (axis >= physics->dims ? 0 : 1 - 2 * (corner >> axis & 1)) *
                             weight[(axis + 1) % 3] * weight[(axis + 2) % 3] *
                             solid->per_spacing[axis];
    }
    rotate(solid->pose.turn, outward, outward);
    return share;
}

/* Per mass, and over h times the frequency squared. */
KERNEL_INLINE void contact_force(const struct contact_job *job, double depth,
                                 const double normal[3], const double velocity[3], double force[3])
{
    const double per_h = reciprocal_double(job->pass.particles.physics.smoothing);
    const double dashpot =
        2 * DAMPING_RATIO * per_h * reciprocal_double(job->solids.contact_frequency);
    const double parting = vector_dot(velocity, normal);
    const double push = fmax(depth * per_h - dashpot * parting, 0.0);
    double sliding[3];
    for (int axis = 0; axis < 3; axis++)
        sliding[axis] = velocity[axis] - parting * normal[axis];
    const double speed = sqrt(length_squared(sliding));
    const double drag =
        dashpot * speed > FRICTION * push ? FRICTION * push * reciprocal_double(speed) : dashpot;
    for (int axis = 0; axis < 3; axis++)
        force[axis] = push * normal[axis] - drag * sliding[axis];
}

KERNEL_INLINE void touch(const struct contact_job *job, int32_t i, const struct sph_solid *floater,
                         const struct sph_solid *other)
{
    const struct sph_particles *particles = &job->pass.particles;
    const struct sph_physics *physics = &particles->physics;
    double x[3], normal[3] = {0, 0, 0}, velocity[3], force[3];
    vector_load(x, particles->view.position, i);
    const struct solid_place place = solid_locate(other, physics, x);
    if (!solid_is_near(other, physics, &place, physics->smoothing))
        return;
    const double share = solid_share(other, physics, &place, normal);
    const double slope = sqrt(length_squared(normal));
    if (share > THROUGH)
        atomic_lower(&job->pass.control->extremes.faulty[SPH_THROUGH_WALL],
                     (uint64_t)particles->view.id[i]);
    if (share < TOUCHING || slope == 0)
        return;

    solid_velocity_at(other, place.arm, velocity);
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] *= reciprocal_double(slope);
        velocity[axis] = particles->velocity[axis][i] - velocity[axis];
    }
    contact_force(job, share * physics->spacing[0], normal, velocity, force);
    for (int axis = 0; axis < 3; axis++)
        force[axis] *= share;
    uint64_t words[SPH_FREEDOMS];
    uint64_t *sums =
        job->solids.sums + sph_contact_words(&job->solids, floater->floater, other->floater);
    load_words(other, place.arm, force, words);
    for (int axis = 0; axis < 3 && other->floater >= 0; axis++)
        atomic_add(&sums[SPH_CONTACT_OTHER_TORQUE + axis], words[SPH_ABOUT + axis]);
    vector_load(x, particles->view.position, i);
    const struct solid_place own = solid_locate(floater, physics, x);
    add_load(floater, own.arm, force, sums);
    atomic_add(&sums[SPH_CONTACT_WEIGHT], load_word(share));
}

KERNEL_INLINE void touch_all(const struct contact_job *job, int32_t member)
{
    const int32_t i = job->members[member], type = job->pass.particles.view.type[i];
    if (type < SPH_BODY || gate_is_closed(job->pass.gate))
        return;
    const struct sph_solid *floater = &job->solids.of[type - SPH_BODY];
    for (int index = 0; index <= job->solids.obstacles; index++)
        if (job->solids.of[index].floater < floater->floater)
            touch(job, i, floater, &job->solids.of[index]);
}

void sph_sum_contacts(const struct sph_pass *pass, const struct sph_solids *solids,
                      const int32_t *members, int64_t count)
{
    const struct contact_job job = {*pass, *solids, members};
    FOR_EACH(touch_all, &job, count, STREAM_MAIN);
}

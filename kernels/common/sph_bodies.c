/* The motion of rigid bodies. One thread does it all, and alike on every rank. */
#include "each.h"
#include "physics/sph_solid.h"
#include "physics/sph_stride.h"

struct bodies_job {
    struct sph_solids solids;
    struct sph_physics physics;
    const struct sph_control *control;
    enum sph_stage stage;
    struct gate gate;
};

/* Between a floater and another, or the tank, which stands for all that does not float. */
KERNEL_INLINE void add_contact(const struct bodies_job *job, const struct sph_solid *body,
                               const struct sph_solid *other, double load[SPH_FREEDOMS])
{
    const bool own = other->floater < body->floater;
    const uint64_t *words =
        job->solids.sums + (own ? sph_contact_words(&job->solids, body->floater, other->floater)
                                : sph_contact_words(&job->solids, other->floater, body->floater));
    if (words[SPH_CONTACT_WEIGHT] == 0)
        return;
    const double mass = other->floater < 0 ? body->contact_mass
                                           : 1 / (1 / body->contact_mass + 1 / other->contact_mass);
    const double frequency = job->solids.contact_frequency;
    const double unit = (own ? mass : -mass) * frequency * frequency * job->physics.smoothing /
                        (double)words[SPH_CONTACT_WEIGHT];
    for (int part = 0; part < SPH_FREEDOMS; part++) {
        const int skip = own || part < SPH_ABOUT ? 0 : SPH_CONTACT_OTHER_TORQUE - SPH_ABOUT;
        load[part] += unit * load_part(body, words + skip, part);
    }
}

/* The inertia, as the body now lies, times a vector. */
KERNEL_INLINE void times_inertia(const struct sph_solid *body, const double vector[3],
                                 double product[3])
{
    double own[3];
    rotate(rotation_inverse(body->pose.turn), vector, own);
    for (int axis = 0; axis < 3; axis++)
        product[axis] = vector_dot(body->inertia[axis], own);
    rotate(body->pose.turn, product, product);
}

/* Euler's equations, in a tank that may turn. About an axis that is not free, the rate is 0. */
KERNEL_INLINE void find_spin_rate(const struct sph_solid *body, const struct sph_frame *frame,
                                  const double torque[3], double rate[3])
{
    const double *spin = &body->pose.velocity[SPH_ABOUT];
    const bool *is_free = &body->is_free[SPH_ABOUT];
    double whole[3], momentum[3], gyroscopic[3], carried[3], left[3], matrix[3][3], minors[3][3];
    vector_cross(frame->spin, spin, carried);
    for (int axis = 0; axis < 3; axis++) {
        whole[axis] = spin[axis] + frame->spin[axis];
        carried[axis] += frame->spin_rate[axis];
    }
    times_inertia(body, whole, momentum);
    vector_cross(whole, momentum, gyroscopic);
    times_inertia(body, carried, left);
    for (int row = 0; row < 3; row++) {
        const double unit[3] = {(double)(row == 0), (double)(row == 1), (double)(row == 2)};
        times_inertia(body, unit, matrix[row]);
        for (int column = 0; column < 3; column++)
            if (!is_free[row] || !is_free[column])
                matrix[row][column] = unit[column];
        left[row] = is_free[row] ? torque[row] - gyroscopic[row] - left[row] : 0;
    }
    for (int row = 0; row < 3; row++)
        vector_cross(matrix[(row + 1) % 3], matrix[(row + 2) % 3], minors[row]);
    for (int row = 0; row < 3; row++)
        rate[row] = vector_dot(minors[row], left) / vector_dot(minors[0], matrix[0]);
}

KERNEL_INLINE void find_rates(const struct bodies_job *job, const struct sph_solid *body,
                              double rate[SPH_FREEDOMS])
{
    const struct sph_solids *solids = &job->solids;
    const struct sph_frame *frame = &job->control->frame;
    double load[SPH_FREEDOMS], arm[3];
    for (int part = 0; part < SPH_FREEDOMS; part++)
        load[part] = sph_load_unit(&job->physics) *
                     load_part(body, solids->sums + (int64_t)body->floater * SPH_FREEDOMS, part);
    for (int index = 0; index <= solids->obstacles; index++) {
        const struct sph_solid *other = &solids->of[index];
        if (other != body && (other->floater >= 0 || index == solids->obstacles))
            add_contact(job, body, other, load);
    }
    for (int axis = 0; axis < 3; axis++) {
        rate[axis] = load[axis] / body->mass + frame->acceleration[axis];
        arm[axis] = body->pose.centre[axis] - frame->middle[axis];
    }
    frame_add_turning(frame, arm, body->pose.velocity, rate);
    find_spin_rate(body, frame, &load[SPH_ABOUT], &rate[SPH_ABOUT]);
}

/* By the fluid's own scheme, so that what one loses the other gains. */
KERNEL_INLINE void advance_floater(const struct bodies_job *job, struct sph_solid *body)
{
    struct sph_pose *pose = &body->pose;
    const struct stride stride = stride_of(job->control, job->stage);
    double rate[SPH_FREEDOMS], step[SPH_FREEDOMS];
    find_rates(job, body, rate);
    for (int part = 0; part < SPH_FREEDOMS; part++) {
        rate[part] = body->is_free[part] ? rate[part] : 0;
        step[part] = stride_time(&stride) * integrate(&stride, &pose->velocity[part], rate[part],
                                                      pose->earlier_rate[part]);
        pose->earlier_rate[part] = rate[part];
    }
    for (int axis = 0; axis < 3; axis++) {
        pose->centre[axis] += step[axis];
        pose->angle[axis] += step[SPH_ABOUT + axis];
    }
    pose->turn = rotation_after(rotation_by(&step[SPH_ABOUT]), pose->turn);
}

/* With fluid on one side only, about half of its pressure acts, as under a dam. */
KERNEL_INLINE struct sph_film film_within(const uint64_t rim[SPH_RIM_WORDS])
{
    const double wet = (double)rim[SPH_RIM_WET], dry = (double)rim[SPH_RIM_DRY];
    const struct sph_film film = {wet > dry ? (double)(int64_t)rim[SPH_RIM_HEAD] / wet : 0,
                                  wet > dry ? (wet - dry) / (wet + dry) : 0};
    return film;
}

KERNEL_INLINE void advance_bodies(const struct bodies_job *job, int32_t only)
{
    (void)only;
    if (gate_is_closed(job->gate))
        return;
    for (int index = 0; index < job->solids.obstacles; index++) {
        struct sph_solid *solid = &job->solids.of[index];
        if (solid->floater >= 0) {
            advance_floater(job, solid);
            solid->pose.film =
                film_within(job->solids.sums + sph_rim_words(&job->solids, solid->floater));
        } else if (solid->type >= SPH_BODY) {
            sph_prescribe(solid, sph_time_after(job->control, job->stage));
        }
    }
    for (int word = 0; word < sph_solid_words(&job->solids); word++)
        job->solids.sums[word] = 0;
}

void sph_advance_bodies(const struct sph_pass *pass, const struct sph_solids *solids,
                        enum sph_stage stage)
{
    const struct bodies_job job = {*solids, pass->particles.physics, pass->control, stage,
                                   pass->gate};
    FOR_EACH(advance_bodies, &job, 1, STREAM_MAIN);
}

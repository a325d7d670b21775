/* Sums over the particles for observables and probes, and the columns of snapshots. */
#include "physics/precision.h"

#include "physics/sph.h"
#include "physics/vector.h"

struct summary_job {
    struct sph_particles particles;
    const int32_t *members;
};

KERNEL_INLINE double observed(const struct summary_job *job, int32_t member, int quantity)
{
    const struct sph_particles *particles = &job->particles;
    const int32_t i = job->members[member], type = particles->view.type[i];
    if (quantity == SPH_IS_FLUID || quantity == SPH_IS_SPILLED)
        return type == (quantity == SPH_IS_FLUID ? SPH_FLUID : SPH_SPILLED);
    if (quantity == SPH_DENSITY)
        return type == SPH_FLUID ? particles->density[i] : particles->physics.density;
    if (type != SPH_FLUID)
        return 0;
    double vector[3];
    if (quantity == SPH_SPEED2) {
        vector_load(vector, particles->velocity, i);
        return length_squared(vector);
    }
    vector_load(vector, particles->view.position, i);
    return -vector_dot(particles->physics.gravity, vector);
}

void sph_summarize(const struct sph_particles *particles, const int32_t *members, int64_t count,
                   const struct summary_scales *scales, struct summary summaries[])
{
    const struct summary_job job = {*particles, members};
    SUMMARIZE(observed, &job, count, scales, summaries);
}

struct particle_job {
    struct sph_particles particles;
    int64_t id;
};

KERNEL_INLINE double particular(const struct particle_job *job, int32_t i, int quantity)
{
    const struct sph_particles *particles = &job->particles;
    if (particles->view.id[i] != job->id)
        return 0;
    return quantity == SPH_DENSITY_ERROR
               ? fabs(sph_excess(&particles->physics, particles->density[i]))
               : particles->view.position[quantity][i];
}

void sph_summarize_particle(const struct sph_particles *particles, int64_t id,
                            const struct summary_scales *scales, struct summary summaries[])
{
    const struct particle_job job = {*particles, id};
    SUMMARIZE(particular, &job, particles->view.count, scales, summaries);
}

SHARED_INLINE double shape_at(const struct sph_physics *physics, double distance)
{
    return wendland_shape(wendland_closeness(distance, 0.5 / physics->smoothing));
}

double sph_gauge_weight(const struct sph_physics *physics, double distance)
{
    return shape_at(physics, distance);
}

KERNEL_INLINE double to_pressure(const struct sph_physics *physics, double head)
{
    return physics->density * physics->sound_speed * physics->sound_speed * head;
}

struct probe_job {
    struct sph_particles particles;
    struct sph_probe probe;
    double pull[3];
};

KERNEL_INLINE double factor_at(const struct probe_job *job, const double x[3])
{
    const struct box *sites = &job->probe.sites;
    int64_t cell[3];
    for (int axis = 0; axis < 3; axis++) {
        const double cells =
            (x[axis] - job->probe.corner[axis]) / job->particles.physics.spacing[axis];
        cell[axis] = min64(max64((int64_t)floor(cells), sites->lo[axis]), sites->hi[axis] - 1);
    }
    return job->probe.factors[box_cell_number(*sites, cell[0], cell[1], cell[2])];
}

KERNEL_INLINE double probed(const struct probe_job *job, int32_t row, int quantity)
{
    const struct sph_particles *particles = &job->particles;
    const struct sph_physics *physics = &particles->physics;
    const struct sph_probe *probe = &job->probe;
    const struct space *space = &particles->view.space;
    const int32_t i = particles->list.owned[row];
    double x[3], apart[3];
    vector_load(x, particles->view.position, i);
    if (probe->kind == SPH_PROBE_FRONT) {
        for (int axis = 0; axis < 3; axis++)
            if (space->periodic[axis])
                x[axis] += particles->view.image[axis][i] * space->length[axis];
        return vector_dot(probe->direction, x);
    }

    for (int axis = 0; axis < 3; axis++) {
        const bool upright = probe->kind == SPH_PROBE_HEIGHT && axis == physics->dims - 1;
        apart[axis] = upright ? 0 : space_nearest(space, axis, probe->at[axis] - x[axis]);
        x[axis] = upright ? x[axis] : probe->at[axis] - apart[axis];
    }
    if (length_squared(apart) >= 4 * physics->smoothing * physics->smoothing)
        return 0;
    const double shape = shape_at(physics, sqrt(length_squared(apart))) * factor_at(job, x);
    if (probe->kind == SPH_PROBE_HEIGHT)
        return shape;
    if (probe->kind == SPH_PROBE_VELOCITY)
        return shape * wendland_peak(physics) * physics->volume *
               (quantity == 0 ? 1 : particles->velocity[quantity - 1][i]);
    const int32_t type = particles->view.type[i];
    if (quantity == SPH_PROBED_BODIES ? type < SPH_BODY : type != SPH_FLUID)
        return 0;
    const double head = head_carried(sph_excess(physics, particles->density[i]), job->pull, apart);
    return quantity == 1 ? shape * to_pressure(physics, head) : shape;
}

void sph_summarize_probe(const struct sph_particles *particles, int64_t rows,
                         const struct sph_probe *probe, const double acceleration[3],
                         const struct summary_scales *scales, struct summary summaries[])
{
    const double c2 = particles->physics.sound_speed * particles->physics.sound_speed;
    const struct probe_job job = {
        *particles, *probe, {acceleration[0] / c2, acceleration[1] / c2, acceleration[2] / c2}};
    SUMMARIZE(probed, &job, rows, scales, summaries);
}

KERNEL_INLINE void display_particle(const struct sph_display *display, int32_t i)
{
    const struct sph_particles *particles = &display->particles;
    const int32_t type = particles->view.type[i];
    display->pressure[i] = to_pressure(
        &particles->physics, tait_head(sph_excess(&particles->physics, particles->density[i])));
    display->kind[i] = type == SPH_FLUID     ? SPH_SHOWN_FLUID
                       : type == SPH_SPILLED ? SPH_SHOWN_SPILLED
                       : type >= SPH_BODY    ? SPH_SHOWN_BODY
                                             : SPH_SHOWN_WALL;
    display->rank[i] = display->own_rank;
}

void sph_fill_display(const struct sph_display *display)
{
    FOR_EACH(display_particle, display, display->particles.view.count, STREAM_MAIN);
}

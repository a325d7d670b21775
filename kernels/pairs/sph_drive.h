/* Accelerations that differ from place to place: those of damping zones, and of a turning tank. */
#pragma once

#include "physics/precision.h"
#include "physics/vector.h"
#include "sph_solid_kernels.h"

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

static inline void drive(const struct sph_pass *pass, int64_t rows, const struct sph_zones *zones)
{
    const struct drive_job job = {*pass, *zones};
    FOR_EACH(drive_row, &job, rows, STREAM_MAIN);
}

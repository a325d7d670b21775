/* The time step, and the decisions between two stages. One thread does it all. */
#include "physics/gate.h"
#include "sph_kernels.h"

#include <string.h>

struct clock_job {
    struct sph_timing timing;
    struct sph_clock clock; /* to set */
    enum sph_stage stage;   /* to end */
    double end_time;
    struct gate gate;
};

KERNEL_INLINE void prepare_stage(const struct sph_timing *timing, bool begins_step)
{
    struct sph_control *control = timing->control;
    const double c = timing->physics.sound_speed;
    if (begins_step) {
        control->began = control->clock.time;
        control->dt = sph_time_step(&timing->physics, timing->cfl, &control->clock);
    }
    control->frame = frame_at(&timing->forcing, control->clock.time);
    for (int axis = 0; axis < 3; axis++)
        control->pull[axis] = control->frame.acceleration[axis] / (c * c);
    for (int index = 0; index < SPH_MAXIMA; index++)
        control->extremes.highest[index] = 0;
}

KERNEL_INLINE void set_clock(const struct clock_job *job, int32_t only)
{
    (void)only;
    job->timing.control->clock = job->clock;
    prepare_stage(&job->timing, true);
}

void sph_set_clock(const struct sph_timing *timing, const struct sph_clock *clock)
{
    const struct clock_job job = {*timing, *clock, SPH_VERLET, 0, {NULL, 0}};
    FOR_EACH(set_clock, &job, 1, STREAM_MAIN);
}

KERNEL_INLINE void advance_clock(const struct clock_job *job, int32_t only)
{
    (void)only;
    struct sph_control *control = job->timing.control;
    struct sph_clock *clock = &control->clock;
    if (gate_is_closed(job->gate))
        return;
    clock->shifting_speed = sqrt(clock->highest[SPH_SPEED_SQUARED]);
    for (int index = 0; index < SPH_MAXIMA; index++) {
        const uint32_t bits = (uint32_t)control->extremes.highest[index];
        float highest;
        memcpy(&highest, &bits, sizeof highest);
        clock->highest[index] = highest;
    }
    const bool ends_step = job->stage != SPH_PREDICT;
    clock->time = sph_time_after(control, job->stage);
    clock->earlier_dt = job->stage == SPH_VERLET ? control->dt : 0;
    prepare_stage(&job->timing, ends_step);

    const struct gate next = {job->gate.halt, job->gate.stage + 1};
    if (clock->highest[SPH_LIST_IS_STALE] > 0 || clock->highest[SPH_ABOVE_CEILING] > 0 ||
        sph_is_faulty(&control->extremes) || (ends_step && clock->time >= job->end_time))
        close_gate(next);
}

void sph_advance_clock(const struct sph_timing *timing, enum sph_stage stage, double end_time,
                       struct gate gate)
{
    const struct clock_job job = {*timing, {0, {0}, 0, 0}, stage, end_time, gate};
    FOR_EACH(advance_clock, &job, 1, STREAM_MAIN);
}

/* Prescribed motion, of an obstacle or of the tank, and what the fluid feels in a tank that moves.
 */
#pragma once

#include "rotation.h"
#include "time_column.h"

/* A displacement along each axis, and an angle in radians. All are 0 up to time 0. */
enum { MOTION_ANGLE = 3, MOTION_PARTS };

struct sph_motion {
    double amplitude[MOTION_PARTS], frequency, ramp; /* the frequency is in radians per second */
    struct time_column table[MOTION_PARTS];          /* in place of the sine, if it has rows */
    double axis[3];
    double interval; /* of the differences that give its speed and acceleration */
};

SHARED_INLINE double motion_at(const struct sph_motion *motion, int part, double time)
{
    if (time <= 0)
        return 0;
    if (motion->table[part].rows > 0)
        return time_column_at(motion->table[part], time);
    const double risen = time < motion->ramp ? time / motion->ramp : 1;
    return motion->amplitude[part] * risen * risen * (3 - 2 * risen) *
           sin(motion->frequency * time);
}

SHARED_INLINE double motion_speed(const struct sph_motion *motion, int part, double time)
{
    const double dt = motion->interval;
    return (motion_at(motion, part, time + dt) - motion_at(motion, part, time - dt)) / (2 * dt);
}

/* The difference spreads each kink of a table over two intervals. What would so fall before time 0
 * comes after it instead, and the tank gets its whole speed. */
SHARED_INLINE double motion_acceleration(const struct sph_motion *motion, int part, double time)
{
    const double dt = motion->interval;
    return (motion_at(motion, part, time + dt) - 2 * motion_at(motion, part, time) +
            motion_at(motion, part, time - dt) + motion_at(motion, part, dt - time)) /
           (dt * dt);
}

/* What drives the fluid. */
struct sph_forcing {
    double steady[3];
    double shake_amplitude[3], shake_frequency; /* in radians per second */
    bool tank_moves;
    struct sph_motion tank;
    double middle[3], pivot[3]; /* of the tank */
};

/* The tank, as seen from itself. */
struct sph_frame {
    double acceleration[3]; /* of a free particle at rest in its middle */
    double middle[3], spin[3], spin_rate[3];
};

/* Add the Euler, centrifugal and Coriolis accelerations, at `arm` from the axis. */
SHARED_INLINE void frame_add_turning(const struct sph_frame *frame, const double arm[3],
                                     const double velocity[3], double acceleration[3])
{
    double euler[3], carried[3], swerving[3];
    vector_cross(frame->spin_rate, arm, euler);
    vector_cross(frame->spin, arm, carried);
    for (int axis = 0; axis < 3; axis++)
        carried[axis] += 2 * velocity[axis];
    vector_cross(frame->spin, carried, swerving);
    for (int axis = 0; axis < 3; axis++)
        acceleration[axis] -= euler[axis] + swerving[axis];
}

SHARED_INLINE struct sph_frame frame_at(const struct sph_forcing *forcing, double time)
{
    struct sph_frame frame = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    const double frequency = forcing->shake_frequency;
    const double against_the_tank = frequency * frequency * cos(frequency * time);
    for (int axis = 0; axis < 3; axis++)
        frame.acceleration[axis] =
            forcing->steady[axis] + against_the_tank * forcing->shake_amplitude[axis];
    if (!forcing->tank_moves)
        return frame;

    const struct sph_motion *tank = &forcing->tank;
    const double angle = motion_at(tank, MOTION_ANGLE, time);
    const double spin = motion_speed(tank, MOTION_ANGLE, time);
    const double spin_rate = motion_acceleration(tank, MOTION_ANGLE, time);
    double back[3], arm[3], at_rest[3] = {0, 0, 0};
    for (int axis = 0; axis < 3; axis++) {
        frame.acceleration[axis] -= motion_acceleration(tank, axis, time);
        frame.middle[axis] = forcing->middle[axis];
        frame.spin[axis] = spin * tank->axis[axis];
        frame.spin_rate[axis] = spin_rate * tank->axis[axis];
        back[axis] = -angle * tank->axis[axis];
        arm[axis] = forcing->middle[axis] - forcing->pivot[axis];
    }
    rotate(rotation_by(back), frame.acceleration, frame.acceleration);
    frame_add_turning(&frame, arm, at_rest, frame.acceleration);
    return frame;
}

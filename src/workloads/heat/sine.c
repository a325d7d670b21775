#include "workloads/heat/sine.h"

#include <stdlib.h>

/* A fixed face has its node in the middle of the rim cell. An insulated face has its crest, and a
 * periodic one its seam, half a cell nearer. So lengths are counted in half cells, which also lets
 * the phase be reduced exactly. Returns the wave number. */
static double fill_profile(const struct heat_config *config, const struct grid_layout *grid,
                           int axis, double *profile)
{
    const enum face low = config->faces[axis][0], high = config->faces[axis][1];
    const int64_t length = 2 * grid->shape[axis] + (low == FACE_RIM) + (high == FACE_RIM);
    const int64_t quarter_waves =
        low == FACE_WRAP ? 4 * config->mode : 2 * config->mode - (low != high);
    for (int64_t cell = grid->owned.lo[axis]; cell < grid->owned.hi[axis]; cell++) {
        const int64_t position = 2 * cell + 1 + (low == FACE_RIM);
        const double phase =
            M_PI_2 * (double)(quarter_waves * position % (4 * length)) / (double)length;
        *profile++ = low == FACE_MIRROR ? cos(phase) : sin(phase);
    }
    return M_PI * (double)quarter_waves / (double)length;
}

struct sine sine_create(const struct heat_config *config, const struct grid_layout *grid)
{
    struct sine sine = {0};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t cells = box_size(grid->owned, axis);
        double *profile = memory_alloc(cells, sizeof *profile);
        profile[0] = 1;
        if (axis < config->dims)
            sine.wave_number[axis] = fill_profile(config, grid, axis, profile);
        sine.profile[axis] = buffer_create(MEMORY_DEVICE, cells * (int64_t)sizeof *profile);
        device_copy(sine.profile[axis].data, profile, sine.profile[axis].bytes, STREAM_MAIN);
        device_wait(STREAM_MAIN);
        free(profile);
    }
    return sine;
}

void sine_destroy(struct sine *sine)
{
    for (int axis = 0; axis < 3; axis++)
        buffer_destroy(&sine->profile[axis]);
}

struct heat_pattern sine_pattern(const struct sine *sine, double base, double amplitude)
{
    return (struct heat_pattern){
        .shape = HEAT_SHAPE_PRODUCT,
        .base = base,
        .amplitude = amplitude,
        .profile = {sine->profile[0].data, sine->profile[1].data, sine->profile[2].data}};
}

double sine_discrete_decay(const struct sine *sine, const double weight[HEAT_WEIGHTS],
                           int64_t steps)
{
    double loss = 0;
    for (int axis = 0; axis < 3; axis++)
        loss += 4 * weight[HEAT_X + axis] * pow(sin(sine->wave_number[axis] / 2), 2);
    return pow(1 - loss, (double)steps);
}

double sine_true_decay(const struct sine *sine, const struct heat_config *config,
                       const struct heat_rates *rates, int64_t steps)
{
    double rate = 0;
    for (int axis = 0; axis < config->dims; axis++)
        rate += rates->diffusivity * pow(sine->wave_number[axis] / config->spacing[axis], 2);
    return exp(-rate * rates->dt * (double)steps);
}

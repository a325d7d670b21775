#include "workloads/heat/sine.h"

#include <stdlib.h>

/* A fixed face has its node in the middle of the rim cell. An insulated face has its crest, and a
 * periodic one its seam, half a cell nearer. So lengths are counted in half cells, which also lets
 * the phase be reduced exactly. */
struct wave {
    enum face low;
    int64_t length, quarter_waves;
    double shift;
};

static struct wave wave_along(const struct heat_config *config, const struct grid_layout *grid,
                              int axis, int64_t mode, double shift)
{
    const enum face low = config->faces[axis][0], high = config->faces[axis][1];
    return (struct wave){low, 2 * grid->shape[axis] + (low == FACE_RIM) + (high == FACE_RIM),
                         low == FACE_WRAP ? 4 * mode : 2 * mode - (low != high),
                         low == FACE_WRAP ? shift : 0};
}

/* At so many half cells from the grid's low face. */
static double wave_at(const struct wave *wave, int64_t half_cells)
{
    const int64_t position = half_cells + (wave->low == FACE_RIM);
    const double phase = M_PI_2 * (double)(wave->quarter_waves * position % (4 * wave->length)) /
                         (double)wave->length;
    return wave->low == FACE_MIRROR ? cos(phase) : sin(phase + wave->shift);
}

/* Equally spaced samples of a wave add up to a multiple of its value at their middle. */
static double mean_of(const struct wave *wave, double wave_number, int64_t cells)
{
    const double each = sin(wave_number / 2), all = sin((double)cells * wave_number / 2);
    return wave_at(wave, cells) * (each != 0 ? all / each / (double)cells : 1);
}

struct sine sine_create(const struct heat_config *config, const struct grid_layout *grid,
                        const int64_t mode[3], double shift)
{
    struct sine sine = {.mean = 1};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t cells = box_size(grid->owned, axis);
        double *profile = memory_alloc(cells, sizeof *profile);
        profile[0] = 1;
        if (axis < config->dims) {
            const struct wave wave = wave_along(config, grid, axis, mode[axis], shift);
            for (int64_t cell = 0; cell < cells; cell++)
                profile[cell] = wave_at(&wave, 2 * (grid->owned.lo[axis] + cell) + 1);
            sine.wave_number[axis] = M_PI * (double)wave.quarter_waves / (double)wave.length;
            sine.mean *= mean_of(&wave, sine.wave_number[axis], grid->shape[axis]);
        }
        sine.profile[axis] = buffer_upload(profile, cells * (int64_t)sizeof *profile);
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

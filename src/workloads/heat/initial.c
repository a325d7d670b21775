/* The field at step 0. */
#include "workloads/heat/state.h"

#include <inttypes.h>

/* The temperatures of CSC's case. */
static const double IN_DISC = 5, AROUND_DISC = 65;

static struct heat_pattern initial_pattern(const struct heat *heat)
{
    switch (heat->config.initial) {
    case INITIAL_SINE:
        return sine_pattern(&heat->sine, 0, 1);
    case INITIAL_RANDOM:
        return (struct heat_pattern){
            .shape = HEAT_SHAPE_NOISE, .amplitude = 1, .seed = heat->config.seed};
    case INITIAL_FLAT:
        return (struct heat_pattern){.shape = HEAT_SHAPE_FLAT, .base = heat->config.flat};
    default:
        return (struct heat_pattern){
            .shape = HEAT_SHAPE_BALL, .base = AROUND_DISC, .amplitude = IN_DISC - AROUND_DISC};
    }
}

static void read_file(struct heat *heat)
{
    field_file_read(&heat->config.file, &heat->now);
    const int64_t not_finite = field_range(&heat->now).not_finite;
    if (not_finite > 0)
        input_refuse(heat->input, "heat.file",
                     "has %" PRId64
                     " values that are NaN or infinite in %s precision. Replace them.",
                     not_finite, input_get(heat->input, "heat.precision")->text);
}

void heat_set_fixed_face(struct heat *heat, int axis, int side)
{
    const struct heat_pattern flat = {.shape = HEAT_SHAPE_FLAT,
                                      .base = heat->config.fixed_at[axis][side]};
    if (isnan(flat.base))
        field_extend_to_rim(&heat->now, axis, side);
    else
        heat_fill(&heat->grid.layout, heat->now.values.data, grid_own_rim(&heat->grid, axis, side),
                  &flat);
}

void heat_fill_initial(struct heat *heat)
{
    if (heat->config.initial == INITIAL_FILE) {
        read_file(heat);
    } else {
        const struct heat_pattern pattern = initial_pattern(heat);
        heat_fill(&heat->grid.layout, heat->now.values.data, heat->grid.layout.owned, &pattern);
    }
    for (int face = 0; face < 6; face++)
        if (heat_face_is_fixed(&heat->config, face / 2, face % 2))
            heat_set_fixed_face(heat, face / 2, face % 2);
}

void heat_initialize(struct heat *heat)
{
    heat_fill_initial(heat);
    heat->origin = heat_theory_at_start(heat);
    if (!heat_follows_mode(heat))
        heat_balance_begin(heat, heat_theory_size(&heat->origin));
}

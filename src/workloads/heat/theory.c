/* What the field must be like. */
#include "workloads/heat/scheme.h"
#include "workloads/heat/state.h"

/* Whether the field starts as the sine mode, and its fixed faces are nodes of that mode. */
bool heat_starts_as_mode(const struct heat_config *config)
{
    bool fits = config->initial == INITIAL_SINE;
    for (int face = 0; face < 6; face++)
        if (heat_face_is_fixed(config, face / 2, face % 2))
            fits = fits && config->fixed_at[face / 2][face % 2] == 0;
    return fits;
}

bool heat_follows_mode(const struct heat *heat)
{
    return !isnan(heat_theory_at(heat, &heat->config.rates, heat->origin.step + 1).amplitude);
}

double heat_theory_size(const struct heat_theory *theory)
{
    return fmax(fabs(theory->lowest), fabs(theory->highest));
}

/* fmin and fmax pass over the NaN of a face that copies cells. */
void heat_theory_admit(struct heat_theory *theory, double temperature)
{
    theory->lowest = fmin(theory->lowest, temperature);
    theory->highest = fmax(theory->highest, temperature);
}

struct heat_theory heat_theory_at_start(const struct heat *heat)
{
    const struct heat_config *config = &heat->config;
    const struct field_statistics range = field_range(&heat->now);
    struct heat_theory theory = {.lowest = range.lowest, .highest = range.highest};
    for (int face = 0; face < 6; face++)
        if (heat_face_is_fixed(config, face / 2, face % 2))
            heat_theory_admit(&theory, heat_rounded(config, config->fixed_at[face / 2][face % 2]));
    theory.mean = field_measure(&heat->now, heat_theory_size(&theory)).mean;
    theory.amplitude = theory.true_amplitude = heat_starts_as_mode(config) ? 1 : NAN;
    return theory;
}

double heat_time_at(const struct heat *heat, int64_t step)
{
    return heat->origin.time + (double)(step - heat->origin.step) * heat->config.rates.dt;
}

struct heat_theory heat_theory_at(const struct heat *heat, const struct heat_rates *rates,
                                  int64_t step)
{
    struct heat_theory theory = heat->origin;
    const int64_t steps = step - theory.step;
    if (steps == 0)
        return theory;
    double weight[HEAT_WEIGHTS];
    heat_weights(&heat->config, rates, weight);
    const double added = (double)steps * weight[HEAT_SOURCE];
    const bool leaks = heat_has_fixed_face(&heat->config);

    theory.step = step;
    theory.time += (double)steps * rates->dt;
    theory.lowest += fmin(added, 0);
    theory.highest += fmax(added, 0);
    theory.mean += added;
    theory.added += added;
    theory.amplitude *= leaks && added != 0 ? NAN : sine_discrete_decay(&heat->sine, weight, steps);
    theory.true_amplitude *= sine_true_decay(&heat->sine, &heat->config, rates, steps);
    return theory;
}

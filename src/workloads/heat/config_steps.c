/* What the input says of the method and its steps. */
#include "workloads/heat/config.h"

#include "heat_kernels.h"
#include "workloads/heat/scheme.h"
#include "workloads/heat/table_steps.h"

#include <float.h>

void heat_config_refuse_undrained(const struct input *input)
{
    input_refuse(input, "heat.method",
                 "has no solution, or no single one: heat has no way to leave. Give a face of the "
                 "solid a temperature or convection, or use method = implicit.");
}

void heat_read_method(struct input *input, struct heat_config *config)
{
    const char *key = "heat.method";
    config->method = input_is(input, key, "steady")     ? METHOD_STEADY
                     : input_is(input, key, "implicit") ? METHOD_IMPLICIT
                                                        : METHOD_EXPLICIT;
    config->is_uniform = config->method == METHOD_EXPLICIT && !heat_has_sections(input);
    config->theta = config->method == METHOD_IMPLICIT ? input_real(input, "heat.theta")
                                                      : config->method == METHOD_STEADY;
    if (config->method != METHOD_IMPLICIT)
        input_exclude(input, "heat.theta", key, "it is for method = implicit");
    if (config->method == METHOD_EXPLICIT) {
        input_exclude(input, "heat.tolerance", key, "the explicit method solves nothing");
        input_exclude(input, "heat.max_iterations", key, "the explicit method solves nothing");
    }
    if (!config->is_uniform && config->real_bytes != sizeof(double))
        input_refuse(input, "heat.precision",
                     "is only for explicit steps without regions or [face] sections. Use double.");
}

/* The first guess is midway between the temperatures around the solid. So the tolerance means the
 * same in kelvins and in degrees Celsius. */
static void read_steady(struct input *input, struct heat_config *config)
{
    input_exclude(input, "heat.dt", "heat.method", "a steady state has no time");
    if (input_given(input, "run.end_time") && !input_given(input, "run.steps"))
        input_refuse(
            input, "run.end_time",
            "does not suit method = steady, which has no time. Remove it, or set steps = 1.");
    if (!input_given(input, "run.steps"))
        input_resolve_number(input, "run.steps", 1);
    config->rates.dt = 1;

    const struct heat_materials *materials = &config->materials;
    double lowest = NAN, highest = NAN;
    bool drains = false;
    for (int index = 0; index < materials->count; index++) {
        const struct heat_material *material = &materials->items[index];
        if (!heat_material_drains(material))
            continue;
        const int face = index - heat_face_material(materials, 0, 0);
        const double value = material->constant.kind == MATERIAL_RIM
                                 ? config->fixed_at[face / 2][face % 2]
                                 : material->temperature.value;
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
        drains = true;
    }
    if (!drains)
        heat_config_refuse_undrained(input);
    config->guess = isnan(lowest) ? 0 : lowest / 2 + highest / 2;
}

static double greatest_diffusivity(const struct heat_materials *materials)
{
    double greatest = 0;
    for (int index = 0; index <= materials->regions; index++)
        if (materials->items[index].constant.kind == MATERIAL_SOLID)
            greatest = fmax(greatest, heat_effective_conductivity(materials, index) /
                                          materials->items[index].constant.capacity);
    return greatest;
}

/* At the limit the shortest wave is not damped, and a hot spot becomes a checkerboard. At half of
 * it no wave changes its sign. A run also ends within a step of end_time, so those must be short.
 */
static double default_dt(const struct heat_config *config, const struct input *input,
                         const struct checkpoint *restart, double limit)
{
    const double fewest_steps = 100;
    const double end_time = input_real(input, "run.end_time");
    const double dt =
        fmin(limit / 2, end_time > 0 ? fmax(end_time / fewest_steps, DBL_MIN) : INFINITY);
    if (isinf(dt))
        return NAN;
    return end_time > 0 ? heat_dt_for_tables(config, input, restart, dt) : dt;
}

/* A cell's heat capacity must outweigh the rounding of its flows, or an insulated solid forgets
 * how much heat it holds. */
static void refuse_endless_step(const struct input *input, const struct heat_config *config)
{
    const double most_limits = 1e14;
    const double longest = most_limits * heat_stability_limit(config, config->rates.diffusivity);
    if (config->rates.dt > longest)
        input_refuse(input, input_given(input, "heat.dt") ? "heat.dt" : "run.end_time",
                     "makes a step so long that rounding would lose the heat that the solids "
                     "hold. Set dt below %.3g, or use method = steady.",
                     longest);
}

static void read_rates(struct input *input, const struct checkpoint *restart,
                       struct heat_config *config)
{
    /* The limit as the message prints it must pass. */
    const double printed_rounding = 1e-9;
    struct heat_rates *rates = &config->rates;
    rates->diffusivity = greatest_diffusivity(&config->materials);
    rates->source = input_real(input, "heat.source");
    const double limit = config->method == METHOD_EXPLICIT
                             ? heat_stability_limit(config, rates->diffusivity)
                             : INFINITY;
    /* In checkpoints of format 1, the default is the limit itself. */
    const bool at_limit = restart->format == 1 && input_keeps_default(input, "heat.dt");
    if (!input_given(input, "heat.dt"))
        input_resolve_number(input, "heat.dt",
                             at_limit ? limit : default_dt(config, input, restart, limit));
    rates->dt = input_real(input, "heat.dt");
    if (!value_is_set(input_get(input, "heat.dt")))
        input_refuse(input, "heat.method", "needs a time step. Set dt, or [run] end_time.");
    if (rates->dt > limit * (1 + printed_rounding))
        input_refuse(input, "heat.dt",
                     "is unstable: the limit for this spacing and diffusivity = %g is %.10g. Lower "
                     "dt, leave it out to run at half the limit, or use method = implicit.",
                     rates->diffusivity, limit);
    refuse_endless_step(input, config);
    if (config->real_bytes == sizeof(float) &&
        heat_weight_error(config, rates) > HEAT_ROUNDING_SHARE)
        input_refuse(
            input, "heat.precision",
            "cannot resolve how little a step of dt = %g changes the field along some axis. "
            "Use double, or raise dt.",
            rates->dt);
    heat_warn_of_missed_tables(config, input, restart);
}

/* The best conductor sets the first residual, and the worst link the flow. So the error of a flow
 * is about the tolerance times their ratio. */
static double default_tolerance(const struct heat_config *config)
{
    const double usual = 1e-10, error_of_flows = 1e-4, least = 1e-16;
    const double *spacing = config->spacing;
    double best = 0, worst = INFINITY;
    for (int index = 0; index < config->materials.count; index++) {
        const struct heat_material *material = &config->materials.items[index];
        const double conductivity = material->constant.conductivity,
                     film = timed_largest(&material->transfer) *
                            fmin(spacing[0], fmin(spacing[1], spacing[2]));
        best = fmax(best, conductivity);
        worst = fmin(worst, conductivity > 0 ? conductivity : film > 0 ? film : INFINITY);
    }
    return fmax(fmin(usual, error_of_flows * worst / best), least);
}

static void read_steps_per_pass(struct input *input, struct heat_config *config)
{
    const char *key = "heat.steps_per_pass";
    config->variant = variant_choose(input, "heat");
    if (input_is(input, key, "auto"))
        input_resolve_number(
            input, key, config->variant || !config->is_uniform ? 1 : heat_best_steps(config->dims));
    config->steps_per_pass = (int)input_integer(input, key);
    if (!config->is_uniform && config->steps_per_pass > 1)
        input_refuse(input, key,
                     "is only for explicit steps without regions or [face] sections. Use auto.");
    if (!config->is_uniform && config->variant && !input_is(input, "run.kernels", "plain"))
        input_refuse(input, "run.kernels",
                     "is only for explicit steps without regions or [face] sections. Use tuned.");
    if (config->variant && config->steps_per_pass > 1)
        input_refuse(input, key,
                     "needs run.kernels = tuned: others take one step a pass. Use auto.");
    if (config->dims == 3 && config->steps_per_pass > HEAT_MAX_STEPS_3D)
        input_refuse(input, key, "is too many in 3-D. Use auto, or at most %d.", HEAT_MAX_STEPS_3D);
}

void heat_read_steps(struct input *input, const struct checkpoint *restart,
                     struct heat_config *config)
{
    if (config->method == METHOD_STEADY)
        read_steady(input, config);
    else
        read_rates(input, restart, config);
    if (config->method != METHOD_EXPLICIT && !input_given(input, "heat.tolerance"))
        input_resolve_number(input, "heat.tolerance", default_tolerance(config));
    read_steps_per_pass(input, config);
}

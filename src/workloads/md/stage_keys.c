/* The keys that steer the dynamics. A stage takes from [md] those that it does not set. */
#include "workloads/md/config.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MINIMISER_STEPS = 10000 }; /* where the input gives none */

struct reading {
    struct input *input;
    const char *section; /* "md" for the nameless stage */
    const struct md_config *config;
};

static const char *key_of(const struct reading *reading, const char *name)
{
    return md_stage_key(reading->input, reading->section, name);
}

static bool is(const struct reading *reading, const char *name, const char *word)
{
    return input_is(reading->input, key_of(reading, name), word);
}

static double real_or(const struct reading *reading, const char *name, double fallback)
{
    return md_real_or(reading->input, key_of(reading, name), fallback, "the thermostat");
}

static void read_thermostat(struct md_stage *stage, const struct reading *reading)
{
    const struct md_config *config = reading->config;
    struct input *input = reading->input;
    stage->thermostat = stage->minimizes                           ? THERMOSTAT_NONE
                        : is(reading, "thermostat", "langevin")    ? THERMOSTAT_LANGEVIN
                        : is(reading, "thermostat", "nose-hoover") ? THERMOSTAT_NOSE_HOOVER
                                                                   : THERMOSTAT_NONE;
    const bool thermostat = stage->thermostat != THERMOSTAT_NONE;
    const double for_lattice = input_is(input, "md.units", "metal") ? 300 : 1.44;
    stage->damping = real_or(reading, "damping", 100 * input_real(input, "md.dt"));
    stage->temperature = real_or(reading, "temperature",
                                 !config->from_file ? for_lattice
                                 : thermostat       ? NAN
                                                    : 0);
    const bool ramps = thermostat && input_given(input, key_of(reading, "temperature_end"));
    stage->temperature_end = ramps ? real_or(reading, "temperature_end", NAN) : stage->temperature;
    stage->ramp_steps = ramps ? stage->steps : 0;
    if (stage->thermostat == THERMOSTAT_NOSE_HOOVER &&
        (fmin(stage->temperature, stage->temperature_end) == 0 || config->source.atoms < 2 ||
         config->frozen_atoms == config->source.atoms))
        input_refuse(input, key_of(reading, "thermostat"),
                     "needs a temperature above 0, and two atoms or more. Use langevin.");
}

/* The barostat's inertia goes with the temperature, and a box that is too light swings faster than
 * the steps can follow. So the default keeps a cold run's inertia from falling further. */
static double read_pressure_damping(const struct md_stage *stage, const struct reading *reading)
{
    struct input *input = reading->input;
    const char *name = "pressure_damping";
    const double usual = 1000 * input_real(input, "md.dt"),
                 cold = input_is(input, "md.units", "metal") ? 100 : 0.1,
                 hottest = fmax(stage->temperature, stage->temperature_end);
    if (hottest == 0 || hottest >= cold || input_given(input, key_of(reading, name)))
        return real_or(reading, name, usual);
    return md_real_or(input, input_key_in(input, reading->section, name),
                      usual * sqrt(cold / hottest), NULL);
}

static void read_box(struct md_stage *stage, const struct reading *reading)
{
    struct input *input = reading->input;
    const char *strain_key = key_of(reading, "strain_rate");
    const double *rate = input_get(input, strain_key)->real;
    const bool inherited = *stage->name && strncmp(strain_key, "md.", 3) == 0;
    if (!stage->minimizes || !inherited)
        memcpy(stage->strain_rate, rate, sizeof stage->strain_rate);
    if (stage->minimizes && md_stage_strains(stage))
        input_refuse(input, strain_key,
                     "needs time, and the minimiser has none. Strain in one stage, and minimise in "
                     "the next.");
    for (int axis = 0; axis < 3; axis++)
        if (fabs(stage->strain_rate[axis]) * stage->dt > 0.01)
            input_refuse(
                input, strain_key,
                "changes the box by more than 1%% in a step. It is per unit of time, as dt "
                "is: lower it.");

    stage->barostat = is(reading, "barostat", "iso")     ? BAROSTAT_ISO
                      : is(reading, "barostat", "aniso") ? BAROSTAT_ANISO
                                                         : BAROSTAT_NONE;
    if (stage->barostat == BAROSTAT_NONE)
        return;
    if (stage->strain_rate[0] != 0 && stage->strain_rate[1] != 0 && stage->strain_rate[2] != 0)
        input_refuse(input, key_of(reading, "barostat"),
                     "has no axis to hold, since strain_rate moves all three. Set it to none.");
    stage->pressure = real_or(reading, "pressure", 0);
    if (!stage->minimizes)
        stage->pressure_damping = read_pressure_damping(stage, reading);
}

static void read_stage(struct md_stage *stage, const struct reading *reading)
{
    const struct input *input = reading->input;
    stage->dt = input_real(input, key_of(reading, "dt"));
    stage->minimizes = input_integer(input, key_of(reading, "minimize"));
    if (stage->minimizes)
        stage->force_tolerance =
            real_or(reading, "force_tolerance", reading->config->mixed ? 1e-3 : 1e-6);
    read_thermostat(stage, reading);
    read_box(stage, reading);
    if (!*stage->name)
        return;
    const char *velocities = input_key_in(input, reading->section, "velocities");
    stage->draws_velocities = input_is(input, velocities, "random");
    if (stage->draws_velocities && reading->config->from_file &&
        !input_given(input, key_of(reading, "temperature")))
        input_refuse(input, velocities,
                     "needs a temperature, which has no default with a data file. Set it.");
}

static void name_stage(struct md_stage *stage, const struct input *input, const char *section)
{
    const char *name = strchr(section, '.') + 1, *steps = input_key_in(input, section, "steps");
    bool plain = strlen(name) < sizeof stage->name;
    for (const char *at = name; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || *at == '_' || *at == '-');
    if (!plain)
        input_refuse_section(input, section,
                             "needs a name of up to %d letters, digits, _ and -. Rename it.",
                             MD_STAGE_NAME_BYTES - 1);
    if (!input_given(input, steps))
        input_refuse_section(input, section, "has no steps. Set them.");
    snprintf(stage->name, sizeof stage->name, "%s", name);
    stage->steps = input_integer(input, steps);
}

/* A restart goes on in the stage of the same name. One from a run without stages begins the first.
 */
static void find_first_stage(struct md_config *config, const struct input *input,
                             const struct checkpoint *restart)
{
    const bool known = restart->store && store_has_attribute(restart->store, "stage");
    char *name = known ? store_get_text(restart->store, "stage") : text_copy("");
    if (known)
        store_get_integers(restart->store, "stage_start", &config->stage_start, 1);
    int index = 0;
    while (index < config->stage_count && strcmp(config->stages[index].name, name) != 0)
        index++;
    if (index == config->stage_count && *name && *config->stages->name)
        input_refuse_section(input, input_section(input, "stage", 0),
                             "is among stages that lack [stage.%s], which %s is in. Put that back.",
                             name, store_path(restart->store));
    config->begins_stage = !restart->store || index == config->stage_count;
    config->first_stage = index < config->stage_count ? index : 0;
    const bool new_ramp = !*name && (input_changed(input, "md.temperature_end") ||
                                     input_changed(input, "md.temperature"));
    if (config->begins_stage || new_ramp)
        config->stage_start = restart->step;
    free(name);
}

/* A restart keeps the ramp's length, so that other [run] steps only say where to stop. */
static void resolve_ramp(struct md_config *config, struct input *input)
{
    const struct value *steps = input_get(input, "run.steps");
    if (!input_given(input, "md.ramp_steps"))
        input_resolve_number(
            input, "md.ramp_steps",
            value_is_set(steps) ? (double)max64(steps->integer[0] - config->stage_start, 1) : NAN);
    if (!value_is_set(input_get(input, "md.ramp_steps")))
        input_refuse(input, "md.temperature_end",
                     "needs a length for its ramp. Set ramp_steps, or [run] steps.");
    config->stages->ramp_steps = input_integer(input, "md.ramp_steps");
}

static void resolve_steps(const struct md_config *config, struct input *input, int64_t step)
{
    int64_t all = 0,
            end = max64(config->stage_start + config->stages[config->first_stage].steps, step);
    for (int index = 0; index < config->stage_count; index++) {
        all += config->stages[index].steps;
        end += index > config->first_stage ? config->stages[index].steps : 0;
    }
    if (!input_given(input, "run.steps") && !input_given(input, "run.end_time"))
        input_resolve_number(input, "run.steps", (double)max64(all, end));
    if (input_given(input, "run.steps") && input_integer(input, "run.steps") > max64(all, end))
        warn("the run ends with its last stage, by step %" PRId64 ". Lengthen that to go further.",
             end);
}

void md_stages_read(struct md_config *config, struct input *input, const struct checkpoint *restart)
{
    const bool named = input_section(input, "stage", 0);
    if (input_section(input, "stage", MD_MAX_STAGES))
        input_refuse_section(
            input, input_section(input, "stage", MD_MAX_STAGES),
            "is past the limit of %d stages. Add it at a restart, in place of one that is over.",
            MD_MAX_STAGES);
    md_real_or(input, "md.dt", input_is(input, "md.units", "metal") ? 0.001 : 0.005, NULL);
    for (const char *section = named ? input_section(input, "stage", 0) : "md"; section;
         section = input_section(input, "stage", config->stage_count)) {
        struct md_stage *stage = &config->stages[config->stage_count++];
        stage->steps = INT64_MAX;
        if (named)
            name_stage(stage, input, section);
        read_stage(stage, &(struct reading){input, section, config});
    }
    md_exclude_idle_keys(config, input);
    find_first_stage(config, input, restart);
    if (named)
        resolve_steps(config, input, restart->step);
    else if (config->stages->ramp_steps > 0)
        resolve_ramp(config, input);
    else if (config->stages->minimizes && !input_given(input, "run.steps") &&
             !input_given(input, "run.end_time"))
        input_resolve_number(input, "run.steps", (double)(MINIMISER_STEPS));
}

/* The keys of the motion: the list, what is frozen, and whether velocities are drawn. */
#include "workloads/md/config.h"

#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <stdlib.h>

/* Shares of the wanted temperature. A crystal at rest gains the first from rounding. */
static const double AT_REST = 1e-10, SAME_TEMPERATURE = 0.01;

static double temperature_of_file(const struct md_config *config)
{
    double twice_kinetic = 0;
    for (int64_t index = 0; index < config->file_atoms.count; index++) {
        const struct data_atom *atom = &config->file_atoms.items[index];
        for (int axis = 0; axis < 3; axis++)
            twice_kinetic += config->mass[atom->type] * atom->velocity[axis] * atom->velocity[axis];
    }
    const double freedoms = 3 * fmax((double)config->source.atoms - 1, 1);
    return reduce_spread(twice_kinetic).mean * ranks_count() * config->units.mass_to_energy /
           (freedoms * config->units.boltzmann);
}

static void exclude_temperature(struct md_config *config, struct input *input, const char *reason)
{
    input_exclude(input, "md.temperature", "md.data_file", reason);
    config->stages->temperature = config->stages->temperature_end = 0;
}

static void require_temperature(const struct md_config *config, const struct input *input)
{
    if (config->from_file && !input_given(input, "md.temperature") &&
        config->stages[config->first_stage].temperature == 0)
        input_refuse(input, "md.velocities",
                     "needs a temperature, which has no default with a data file. Set it.");
}

static void choose_velocities(struct md_config *config, struct input *input)
{
    const bool random = input_is(input, "md.velocities", "random");
    const struct md_stage *stage = config->stages;
    if (random)
        require_temperature(config, input);
    config->draws_velocities =
        random || stage->draws_velocities || !config->file_atoms.have_velocities;
    if (config->draws_velocities)
        return;

    const double in_file = temperature_of_file(config), wanted = stage->temperature;
    config->draws_velocities = in_file < AT_REST * wanted;
    bool used = stage->minimizes;
    for (int index = 0; index < config->stage_count; index++)
        used = used || md_uses_temperature(config, index);
    if (used || fabs(in_file - wanted) <= SAME_TEMPERATURE * wanted)
        return;
    char *reason = text_format("there is no thermostat, and the data file's velocities, of "
                               "temperature %g, are kept unless velocities = random",
                               in_file);
    exclude_temperature(config, input, reason);
    free(reason);
}

/* The same request again, as a requeued job makes it, draws nothing. */
static void choose_velocities_at_restart(struct md_config *config, struct input *input)
{
    config->draws_velocities =
        input_is(input, "md.velocities", "random") &&
        (input_changed(input, "md.velocities") || input_changed(input, "run.seed"));
    if (config->draws_velocities)
        require_temperature(config, input);
    else if (config->stages->thermostat == THERMOSTAT_NONE && !*config->stages->name &&
             !value_is_set(input_before(input, "md.temperature")))
        exclude_temperature(config, input, "there is no thermostat, and the velocities are kept");
}

void md_dynamics_read(struct md_config *config, struct input *input,
                      const struct checkpoint *restart)
{
    const bool metal = input_is(input, "md.units", "metal");
    config->seed = (uint32_t)input_integer(input, "run.seed");
    config->skin = md_real_or(input, "md.skin", metal ? 1.0 : 0.3, NULL);
    config->rebuild_every = input_integer(input, "md.rebuild_every");
    for (int type = 0; type < config->source.types; type++) {
        const char *key = source_type_key(input, type, "frozen");
        config->frozen[type] = key && input_integer(input, key);
        config->frozen_atoms += config->frozen[type] ? config->source.type_count[type] : 0;
    }
    md_stages_read(config, input, restart);
    if (restart->store) {
        choose_velocities_at_restart(config, input);
    } else {
        choose_velocities(config, input);
        md_vet_new_run(config, input);
    }
}

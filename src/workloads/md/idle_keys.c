/* Keys of the stages that can take no effect. A stage's own key must take effect there, and [md]'s
 * in some stage. */
#include "workloads/md/config.h"

#include "base/memory.h"

static bool has_thermostat(const struct md_stage *stage)
{
    return stage->thermostat != THERMOSTAT_NONE;
}

static bool has_barostat(const struct md_stage *stage)
{
    return stage->barostat != BAROSTAT_NONE;
}

static bool minimizes(const struct md_stage *stage)
{
    return stage->minimizes;
}

static bool takes_time(const struct md_stage *stage)
{
    return !stage->minimizes;
}

static const struct need {
    const char *name;
    bool (*is_met)(const struct md_stage *stage);
    const char *cause, *reason;
    bool stages_only; /* [md] may have it all the same */
} NEEDS[] = {
    {"temperature_end", has_thermostat, "thermostat", "there is no thermostat", false},
    {"damping", has_thermostat, "thermostat", "there is no thermostat", true},
    {"pressure", has_barostat, "barostat", "there is no barostat", false},
    {"pressure_damping", has_barostat, "barostat", "there is no barostat", false},
    {"pressure_damping", takes_time, "minimize", "the minimiser has no time", true},
    {"force_tolerance", minimizes, "minimize", "minimize is off", false},
};

static void exclude_in_stage(struct input *input, int index, const char *name, const char *cause,
                             const char *reason)
{
    const char *section = input_section(input, "stage", index);
    if (section)
        input_exclude(input, input_key_in(input, section, name),
                      md_stage_key(input, section, cause), reason);
}

/* The minimiser takes those that say that nothing is to be done. */
static void exclude_from_minimiser(struct input *input, int index, const char *name,
                                   const char *nothing)
{
    const char *section = input_section(input, "stage", index);
    if (section && !input_is(input, input_key_in(input, section, name), nothing))
        exclude_in_stage(input, index, name, "minimize", "the minimiser has no temperature");
}

void md_exclude_idle_keys(const struct md_config *config, struct input *input)
{
    for (const struct need *need = NEEDS; need < NEEDS + LENGTH(NEEDS); need++) {
        bool used = need->stages_only;
        for (int index = 0; index < config->stage_count; index++)
            if (need->is_met(&config->stages[index]))
                used = true;
            else
                exclude_in_stage(input, index, need->name, need->cause, need->reason);
        if (!used)
            input_exclude(input, input_key_in(input, "md", need->name),
                          input_key_in(input, "md", need->cause), need->reason);
    }
    for (int index = 0; index < config->stage_count; index++) {
        if (!config->stages[index].minimizes)
            continue;
        exclude_from_minimiser(input, index, "thermostat", "none");
        exclude_from_minimiser(input, index, "velocities", "auto");
    }
    if (*config->stages->name || config->stages->ramp_steps == 0)
        input_exclude(input, "md.ramp_steps", "md.thermostat",
                      "there is no ramp, or the stages have their own steps");
}

static bool starts_with_new_velocities(const struct md_config *config, int index)
{
    const struct md_stage *stage = &config->stages[index];
    return !stage->minimizes &&
           (index == config->first_stage ? config->draws_velocities
                                         : stage->draws_velocities || stage[-1].minimizes);
}

/* The barostat's inertia rests on it too. */
bool md_uses_temperature(const struct md_config *config, int index)
{
    const struct md_stage *stage = &config->stages[index];
    return has_thermostat(stage) || (has_barostat(stage) && takes_time(stage)) ||
           starts_with_new_velocities(config, index);
}

/* What the stages of this job, and those after it, have. */
struct uses {
    bool thermostat, temperature, random_numbers;
};

static struct uses uses_of(const struct md_config *config)
{
    struct uses uses = {0};
    for (int index = config->first_stage; index < config->stage_count; index++) {
        const struct md_stage *stage = &config->stages[index];
        uses.thermostat = uses.thermostat || has_thermostat(stage);
        uses.temperature = uses.temperature || md_uses_temperature(config, index);
        const bool draws =
            stage->thermostat == THERMOSTAT_LANGEVIN || starts_with_new_velocities(config, index);
        uses.random_numbers =
            uses.random_numbers || (draws && fmax(stage->temperature, stage->temperature_end) > 0);
    }
    return uses;
}

/* A seed and a damping are often left in an input that serves several runs, and do no harm. */
void md_vet_new_run(const struct md_config *config, struct input *input)
{
    for (int index = 0; index < config->stage_count; index++)
        if (!md_uses_temperature(config, index))
            exclude_in_stage(input, index, "temperature",
                             config->stages[index].minimizes ? "minimize" : "thermostat",
                             "the stage has no thermostat, and draws no velocities");
    const struct uses uses = uses_of(config);
    const bool shuffles_types = !config->from_file && config->source.types > 1;
    if (!uses.random_numbers && !shuffles_types)
        input_warn_idle(
            input, "run.seed", config->from_file ? "md.data_file" : "md.minimize",
            "nothing is drawn. For a replica, set [md] velocities = random and a temperature");
    if (!uses.thermostat)
        input_warn_idle(input, "md.damping",
                        config->stages->minimizes ? "md.minimize" : "md.thermostat",
                        "there is no thermostat");
}

/* Velocities are also drawn where a restart leaves the minimiser, or begins a stage that asks. */
void md_vet_restart(const struct md_config *config, const struct input *input)
{
    const struct uses uses = uses_of(config);
    const bool may_draw =
        input_changed(input, "md.minimize") || (config->begins_stage && *config->stages->name);
    if (!uses.random_numbers && !may_draw)
        input_refuse_idle_change(input, "run.seed",
                                 "nothing is drawn. For a replica, set [md] velocities = random");
    if (!uses.thermostat)
        input_refuse_idle_change(input, "md.damping", "there is no thermostat. Choose one");
    if (!uses.temperature && !may_draw)
        input_refuse_idle_change(input, "md.temperature",
                                 "there is no thermostat. Choose one, or draw new velocities with "
                                 "velocities = random and a new [run] seed");
}

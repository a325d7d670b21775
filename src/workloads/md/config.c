#include "workloads/md/config.h"

#include "base/files.h"
#include "base/memory.h"
#include "parallel/reduce.h"

#include <stdlib.h>

/* The constants of metal units are those of LAMMPS, which the EAM tables were tested with. */
static const struct md_units REDUCED = {"lj", 1, 1, 1};
static const struct md_units METAL = {"metal", 8.617343e-5, 1.0364269e-4, 1.6021765e6};

double md_real_or(struct input *input, const char *key, double fallback, const char *needed_for)
{
    if (!input_given(input, key) && isnan(fallback))
        input_refuse(input, key, "has no default here, and %s needs it. Set it.", needed_for);
    if (!input_given(input, key))
        input_resolve_number(input, key, fallback);
    return input_real(input, key);
}

static bool is_metal(const struct input *input)
{
    return input_is(input, "md.units", "metal");
}

static void warn_of_unused(const struct input *input, const char *key, const char *reason)
{
    if (input_given(input, key))
        warn("%s has no effect: %s.", key, reason);
}

static void choose_model(struct md_config *config, struct input *input)
{
    if (!input_given(input, "md.potential"))
        input_resolve_text(input, "md.potential", input_given(input, "md.eam_file") ? "eam" : "lj");
    config->is_eam = input_is(input, "md.potential", "eam");
    if (!input_given(input, "md.units"))
        input_resolve_text(input, "md.units", config->is_eam ? "metal" : "lj");
    if (config->is_eam && !is_metal(input))
        input_refuse(input, "md.units", "does not suit EAM tables, which are in eV. Use metal.");
    config->units = is_metal(input) ? METAL : REDUCED;
    config->mixed = input_is(input, "md.precision", "mixed");

    static const char *const lj_keys[] = {"md.epsilon", "md.sigma", "md.cutoff", "md.shift",
                                          "md.tail_correction"};
    for (int index = 0; index < LENGTH(lj_keys) && config->is_eam; index++)
        warn_of_unused(input, lj_keys[index], "the EAM table is the whole potential");
    if (!config->is_eam)
        warn_of_unused(input, "md.eam_file", "the potential is lj");
}

static void read_data_file(struct md_config *config, const struct input *input,
                           const struct checkpoint *restart)
{
    const char *path = input_get(input, "md.data_file")->text;
    if (restart->store && reduce_any(!file_exists(path)))
        source_load(&config->source, restart->store);
    else
        config->file_atoms = data_file_read(path, !config->is_eam, &config->source);

    const char *section;
    for (int index = 0, type; (section = input_section(input, "type", index)); index++)
        source_types_of_section(input, section, config->source.types, 1, &type);
}

/* As in LAMMPS, an EAM table's mass goes before a data file's. */
static double mass_of_type(const struct md_config *config, struct input *input, int type)
{
    const char *key = source_type_key(input, type, "mass");
    const double in_file = config->source.mass[type];
    if (key)
        return input_real(input, key);
    if (!config->is_eam)
        return !isnan(in_file) ? in_file
                               : md_real_or(input, "md.mass", is_metal(input) ? NAN : 1,
                                            "a type without a mass");
    const double in_table = config->eam.element[config->element[type]].mass;
    if (fabs(in_file - in_table) > 0.01 * in_table)
        warn(
            "type %d has the mass %g in the data file, but gets the EAM table's %g. Set element or "
            "mass in [type.%d].",
            type + 1, in_file, in_table, type + 1);
    return in_table;
}

static void read_dynamics(struct md_config *config, struct input *input, bool restarting)
{
    const bool metal = is_metal(input);
    config->seed = (uint32_t)input_integer(input, "run.seed");
    config->skin = md_real_or(input, "md.skin", metal ? 1.0 : 0.3, NULL);
    config->rebuild_every = input_integer(input, "md.rebuild_every");
    config->dt = md_real_or(input, "md.dt", metal ? 0.001 : 0.005, NULL);
    config->damping = md_real_or(input, "md.damping", 100 * config->dt, NULL);
    config->thermostat = input_is(input, "md.thermostat", "langevin")      ? THERMOSTAT_LANGEVIN
                         : input_is(input, "md.thermostat", "nose-hoover") ? THERMOSTAT_NOSE_HOOVER
                                                                           : THERMOSTAT_NONE;

    const bool thermostat = config->thermostat != THERMOSTAT_NONE;
    const double for_lattice = metal ? 300 : 1.44, for_file = thermostat ? NAN : 0;
    config->temperature = md_real_or(input, "md.temperature",
                                     config->from_file ? for_file : for_lattice, "the thermostat");
    if (config->thermostat == THERMOSTAT_NOSE_HOOVER &&
        (config->temperature == 0 || config->source.atoms < 2))
        input_refuse(input, "md.thermostat",
                     "needs a temperature above 0, and two atoms or more. Use langevin.");
    config->draws_velocities =
        !config->file_atoms.have_velocities || input_is(input, "md.velocities", "random");
    if (!config->draws_velocities && !thermostat && !restarting)
        warn_of_unused(input, "md.temperature",
                       "the data file has velocities. Set md.velocities = random to replace them");
}

void md_config_read(struct md_config *config, struct input *input, const struct checkpoint *restart)
{
    choose_model(config, input);
    config->from_file = input_given(input, "md.data_file");
    if (config->from_file) {
        read_data_file(config, input, restart);
    } else {
        source_clear(&config->source);
        config->source.types = md_lattice_types(input);
    }

    if (config->is_eam)
        md_eam_read(config, input);
    else
        md_lennard_jones_read(config, input);
    if (!config->from_file)
        md_lattice_read(config, input);
    for (int type = 0; type < config->source.types; type++)
        config->mass[type] = mass_of_type(config, input, type);
    read_dynamics(config, input, restart->store);
}

void md_config_destroy(struct md_config *config)
{
    free(config->file_atoms.items);
    eam_file_destroy(&config->eam);
}

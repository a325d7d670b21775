#include "workloads/md/config.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* The constants of metal units are those of LAMMPS, which the EAM tables were tested with. */
static const struct md_units REDUCED = {"lj", 1, 1, 1};
static const struct md_units METAL = {"metal", 8.617343e-5, 1.0364269e-4, 1.6021765e6};

static void choose_potential(struct md_config *config, struct input *input)
{
    if (!input_given(input, "md.potential"))
        input_resolve_text(input, "md.potential", input_given(input, "md.eam_file") ? "eam" : "lj");
    config->is_eam = input_is(input, "md.potential", "eam");
    config->mixed = input_is(input, "md.precision", "mixed");
}

static void choose_units(struct md_config *config, struct input *input)
{
    const char *in_file = config->source.units;
    if (*in_file && strcmp(in_file, METAL.name) != 0 && strcmp(in_file, REDUCED.name) != 0)
        input_refuse(input, "md.data_file",
                     "is in %s units, by its title, and only lj and metal are supported. Convert "
                     "the file, and correct the title.",
                     in_file);
    if (config->is_eam && strcmp(in_file, REDUCED.name) == 0)
        input_refuse(input, "md.data_file",
                     "is in lj units, by its title, but EAM tables are in metal units. Convert the "
                     "file, or correct the title.");
    if (!input_given(input, "md.units"))
        input_resolve_text(input, "md.units", *in_file ? in_file : config->is_eam ? "metal" : "lj");
    if (*in_file && !input_is(input, "md.units", in_file))
        input_refuse(input, "md.units",
                     "contradicts the data file, whose title says units = %s. Correct one of them.",
                     in_file);
    config->units = input_is(input, "md.units", "metal") ? METAL : REDUCED;
    if (config->is_eam && !input_is(input, "md.units", "metal"))
        input_refuse(input, "md.units", "does not suit EAM tables, which are in eV. Use metal.");
}

static void read_data_file(struct md_config *config, const struct input *input,
                           const struct checkpoint *restart)
{
    const char *path = input_get(input, "md.data_file")->text;
    if (restart->store && !input_changed(input, "md.data_file"))
        source_load(&config->source, restart->store);
    else
        config->file_atoms = data_file_read(path, !config->is_eam, &config->source);

    const char *section;
    for (int index = 0, type; (section = input_section(input, "type", index)); index++)
        source_types_of_section(input, section, config->source.types, 1, &type);
}

static void read_masses(struct md_config *config, struct input *input)
{
    const double unit = input_is(input, "md.units", "lj") ? 1 : NAN;
    const char *overruled_by = NULL;
    bool used = false, agrees = true;
    for (int type = 0; type < config->source.types; type++) {
        const char *own = source_type_key(input, type, "mass");
        const double in_file = config->source.mass[type];
        if (own) {
            config->mass[type] = input_real(input, own);
        } else if (config->is_eam && !input_given(input, "md.mass")) {
            config->mass[type] = md_eam_mass(config, input, type);
        } else if (!config->is_eam && !isnan(in_file)) {
            config->mass[type] = in_file;
        } else {
            config->mass[type] = md_real_or(input, "md.mass", unit, "a type without a mass");
            used = true;
        }
        overruled_by = own ? own : overruled_by;
        agrees = agrees && md_key_is(input, "md.mass", config->mass[type]);
    }
    if (used || agrees)
        return;
    if (overruled_by && (config->is_eam || isnan(config->source.mass[0])))
        input_exclude(input, "md.mass", overruled_by, "every type has a mass of its own");
    else
        input_exclude(input, "md.mass", "md.data_file",
                      "the data file has masses, and only mass in [type.N] goes before them");
}

void md_config_read(struct md_config *config, struct input *input, const struct checkpoint *restart)
{
    choose_potential(config, input);
    config->from_file = input_given(input, "md.data_file");
    if (config->from_file) {
        read_data_file(config, input, restart);
    } else {
        source_clear(&config->source);
        config->source.types = md_lattice_types(input);
    }
    choose_units(config, input);

    if (config->is_eam) {
        md_eam_read(config, input, restart);
        md_lennard_jones_exclude(config, input);
    } else {
        md_eam_exclude(config, input);
        md_lennard_jones_read(config, input);
    }
    if (config->from_file)
        md_lattice_exclude(config, input);
    else
        md_lattice_read(config, input);
    read_masses(config, input);
    md_dynamics_read(config, input, restart);
}

void md_config_destroy(struct md_config *config)
{
    free(config->file_atoms.items);
    eam_file_destroy(&config->eam);
}

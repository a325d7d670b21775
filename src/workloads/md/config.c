#include "workloads/md/config.h"

#include "base/memory.h"
#include "workloads/md/xyz_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The constants of metal units are those of LAMMPS, which the EAM tables were tested with. */
static const struct md_units REDUCED = {"lj", 1, 1, 1};
static const struct md_units METAL = {"metal", 8.617343e-5, 1.0364269e-4, 1.6021765e6};

/* A file of triplets tells its potential by the end of its name. */
static const char *default_potential(const struct input *input)
{
    if (!input_given(input, "md.potential_file") || input_given(input, "md.eam_file"))
        return input_given(input, "md.eam_file") ? "eam" : "lj";
    const char *dot = strrchr(input_get(input, "md.potential_file")->text, '.');
    for (const struct md_model *model = MD_MODELS; model->name && dot; model++)
        if (model->pattern == PATTERN_BONDS && strcasecmp(dot + 1, model->name) == 0)
            return model->name;
    if (!input_keeps_default(input, "md.potential"))
        input_refuse(
            input, "md.potential_file",
            "does not end in .sw or .tersoff. If it is a plain file of either, set potential. "
            "Variants such as tersoff/zbl are not supported, and an EAM table goes in eam_file.");
    return "lj";
}

static void choose_potential(struct md_config *config, struct input *input)
{
    if (!input_given(input, "md.potential"))
        input_resolve_text(input, "md.potential", default_potential(input));
    config->potential = MD_MODELS;
    while (!input_is(input, "md.potential", config->potential->name))
        config->potential++;
    config->mixed = input_is(input, "md.precision", "mixed");
}

static void choose_units(struct md_config *config, struct input *input)
{
    const char *in_file = config->source.units, *noun = config->potential->file_noun;
    if (*in_file && strcmp(in_file, METAL.name) != 0 && strcmp(in_file, REDUCED.name) != 0)
        input_refuse(input, "md.data_file",
                     "is in %s units, by its title, and only lj and metal are supported. Convert "
                     "the file, and correct the title.",
                     in_file);
    if (noun && strcmp(in_file, REDUCED.name) == 0)
        input_refuse(input, "md.data_file",
                     "is in lj units, by its title, but %ss are in metal units. Convert the "
                     "file, or correct the title.",
                     noun);
    if (!input_given(input, "md.units"))
        input_resolve_text(input, "md.units", *in_file ? in_file : noun ? "metal" : "lj");
    if (*in_file && !input_is(input, "md.units", in_file))
        input_refuse(input, "md.units",
                     "contradicts the data file, whose title says units = %s. Correct one of them.",
                     in_file);
    config->units = input_is(input, "md.units", "metal") ? METAL : REDUCED;
    if (noun && !input_is(input, "md.units", "metal"))
        input_refuse(input, "md.units", "does not suit %ss, which are in eV. Use metal.", noun);
}

static void read_data_file(struct md_config *config, const struct input *input,
                           const struct checkpoint *restart)
{
    const char *path = input_get(input, "md.data_file")->text;
    if (restart->store && !input_changed(input, "md.data_file"))
        source_load(&config->source, restart->store);
    else if (xyz_file_has_name(path))
        config->file_atoms = xyz_file_read(path, &config->source);
    else
        config->file_atoms = data_file_read(path, !config->potential->file_key, &config->source);

    const char *section;
    for (int index = 0, type; (section = input_section(input, "type", index)); index++)
        source_types_of_section(input, section, config->source.types, 1, &type);
}

static void read_masses(struct md_config *config, struct input *input)
{
    const double unit = input_is(input, "md.units", "lj") ? 1 : NAN;
    const bool eam = config->potential->formula == MD_EAM; /* whose tables have masses */
    const char *overruled_by = NULL;
    bool used = false, agrees = true;
    for (int type = 0; type < config->source.types; type++) {
        const char *own = source_type_key(input, type, "mass");
        const double in_file = md_mass_of_source(config, type);
        const double weight = config->elements.of[config->element[type]].mass;
        if (own) {
            config->mass[type] = input_real(input, own);
        } else if (eam && !input_given(input, "md.mass")) {
            config->mass[type] = md_eam_mass(config, input, type);
        } else if (!eam && !isnan(in_file)) {
            config->mass[type] = in_file;
        } else if (weight > 0 && !input_given(input, "md.mass")) {
            config->mass[type] = weight;
        } else {
            config->mass[type] = md_real_or(input, "md.mass", unit, "a type without a mass");
            used = true;
        }
        overruled_by = own ? own : overruled_by;
        agrees = agrees && md_key_is(input, "md.mass", config->mass[type]);
    }
    if (used || agrees)
        return;
    if (overruled_by && (eam || isnan(md_mass_of_source(config, 0))))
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

    config->potential->read(config, input, restart);
    for (const struct md_model *other = MD_MODELS; other->name; other++)
        if (other->exclude != config->potential->exclude)
            other->exclude(config, input);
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
    triplet_file_destroy(&config->triplets);
}

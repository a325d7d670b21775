/* The keys that describe a crystal. */
#include "workloads/md/config.h"

#include "base/memory.h"

#include <string.h>
#include <strings.h>

static const double ROUNDING = 1e-3; /* of a fraction, as in three times 0.333 */

/* In atoms per cubic Angstrom. Every solid has more than this in g/cm^3. */
static const double DENSER_THAN_MATTER = 0.5;

static const struct crystal {
    const char *name;
    int basis_count;
    double basis[LATTICE_MAX_BASIS][3];
} CRYSTALS[] = {
    {"fcc", 4, {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}},
    {"bcc", 2, {{0, 0, 0}, {0.5, 0.5, 0.5}}},
    {"sc", 1, {{0, 0, 0}}},
    {"diamond",
     8,
     {{0, 0, 0},
      {0, 0.5, 0.5},
      {0.5, 0, 0.5},
      {0.5, 0.5, 0},
      {0.25, 0.25, 0.25},
      {0.25, 0.75, 0.75},
      {0.75, 0.25, 0.75},
      {0.75, 0.75, 0.25}}},
    {"hcp", 4, {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}}},
};

static const struct crystal *crystal_named(const char *name)
{
    name = strncasecmp(name, "dia", 3) == 0 ? "diamond" : name;
    for (int index = 0; index < LENGTH(CRYSTALS); index++)
        if (strcasecmp(CRYSTALS[index].name, name) == 0)
            return &CRYSTALS[index];
    return NULL;
}

int md_lattice_types(const struct input *input)
{
    int64_t types = 1;
    const char *section;
    for (int index = 0, type; (section = input_section(input, "type", index)); index++) {
        source_types_of_section(input, section, MD_MAX_TYPES, 1, &type);
        types = max64(types, type + 1);
    }
    return (int)types;
}

static void take_crystal(struct md_lattice *lattice, const struct input *input)
{
    const struct crystal *crystal = crystal_named(input_get(input, "md.lattice")->text);
    lattice->basis_count = crystal->basis_count;
    memcpy(lattice->basis, crystal->basis, sizeof lattice->basis);
}

/* That of the first type's element in the potential's file is the default. Returns the table's
 * constant if it is for the lattice that runs; else NaN. */
static double take_lattice_of_table(const struct md_config *config, struct input *input)
{
    const struct md_element *element = &config->elements.of[config->element[0]];
    const struct crystal *crystal = crystal_named(element->lattice);
    if (!input_given(input, "md.lattice") && crystal)
        input_resolve_text(input, "md.lattice", crystal->name);
    return crystal && input_is(input, "md.lattice", crystal->name) && element->lattice_constant > 0
               ? element->lattice_constant
               : NAN;
}

/* The edges of a cell whose constant is 1. That of hcp is two hexagonal cells, with c along z. */
static void read_shape(struct input *input, double shape[3])
{
    const bool hexagonal = input_is(input, "md.lattice", "hcp");
    if (!hexagonal)
        input_exclude(input, "md.c_over_a", "md.lattice", "the lattice is not hcp");
    shape[0] = 1;
    shape[1] = hexagonal ? sqrt(3) : 1;
    shape[2] = hexagonal ? md_real_or(input, "md.c_over_a", sqrt(8.0 / 3), NULL) : 1;
}

static void read_spacing(struct md_config *config, struct input *input)
{
    struct md_lattice *lattice = &config->lattice;
    const double of_table = config->elements.count > 0 ? take_lattice_of_table(config, input) : NAN;
    const bool by_constant = input_given(input, "md.lattice_constant");
    double shape[3], constant;
    take_crystal(lattice, input);
    read_shape(input, shape);
    if (by_constant && input_given(input, "md.density"))
        input_refuse(input, "md.density", "and lattice_constant both set the spacing. Remove one.");
    if (input_given(input, "md.density") || (!by_constant && input_is(input, "md.units", "lj")))
        constant = cbrt(lattice->basis_count / (shape[1] * shape[2]) /
                        md_real_or(input, "md.density", 0.8442, NULL));
    else
        constant = md_real_or(input, "md.lattice_constant", of_table, "the lattice");
    for (int axis = 0; axis < 3; axis++)
        lattice->edge[axis] = shape[axis] * constant;

    const double density = lattice->basis_count / (shape[1] * shape[2] * pow(constant, 3));
    if (input_is(input, "md.units", "metal") && density > DENSER_THAN_MATTER)
        warn("the lattice has %.3g atoms per cubic Angstrom, and diamond has 0.18. [md] density "
             "counts atoms, not grams, and lattice_constant is in Angstrom.",
             density);
}

static void share_out_types(struct md_config *config, const struct input *input)
{
    struct md_source *source = &config->source;
    const char *last_given = NULL;
    double given = 0;
    int others = 0;
    for (int type = 0; type < source->types; type++) {
        const char *key = source_type_key(input, type, "fraction");
        given += key ? input_real(input, key) : 0;
        others += !key;
        last_given = key ? key : last_given;
    }
    if (given > 1 + 2 * ROUNDING || (others == 0 && given < 1 - 2 * ROUNDING))
        input_refuse(input, last_given, "makes the fractions add up to %g. They must add up to 1.",
                     given);

    const double each_other = others > 0 ? fmax(1 - given, 0) / others : 0;
    double so_far = 0;
    int64_t start = 0;
    for (int type = 0; type < source->types; type++) {
        const char *key = source_type_key(input, type, "fraction");
        so_far += key ? input_real(input, key) : each_other;
        const int64_t end = llround(so_far / (given + others * each_other) * (double)source->atoms);
        source->type_count[type] = end - start;
        start = end;
    }
}

void md_lattice_read(struct md_config *config, struct input *input)
{
    struct md_lattice *lattice = &config->lattice;
    struct md_source *source = &config->source;
    read_spacing(config, input);

    struct value cells = *input_get(input, "md.lattice_cells");
    if (cells.count == 2)
        input_refuse(input, "md.lattice_cells",
                     "has two numbers, but MD is 3-D. Give three, or one.");
    source->atoms = lattice->basis_count;
    for (int axis = 0; axis < 3; axis++) {
        lattice->cells[axis] = cells.integer[axis] = cells.integer[axis < cells.count ? axis : 0];
        source->length[axis] = (double)lattice->cells[axis] * lattice->edge[axis];
        source->atoms *= lattice->cells[axis];
    }
    cells.count = 3;
    input_resolve(input, "md.lattice_cells", &cells);
    source->highest_label = source->atoms;
    share_out_types(config, input);
}

/* Whether a whole number of a cubic crystal's cells have the source's box and its count of atoms.
 */
static bool crystal_fits(const struct crystal *crystal, const struct md_source *source,
                         double density, double *constant)
{
    *constant = cbrt(crystal->basis_count / density);
    bool fits = strcmp(crystal->name, "hcp") != 0;
    for (int axis = 0; axis < 3; axis++)
        fits = fits &&
               md_agree(round(source->length[axis] / *constant) * *constant, source->length[axis]);
    return fits;
}

/* The one that the input names, if that fits. */
static const struct crystal *crystal_that_fits(const struct md_source *source,
                                               const struct input *input, double density,
                                               double *constant)
{
    const struct crystal *named = input_given(input, "md.lattice")
                                      ? crystal_named(input_get(input, "md.lattice")->text)
                                      : NULL;
    if (named && crystal_fits(named, source, density, constant))
        return named;
    for (int index = 0; index < LENGTH(CRYSTALS); index++)
        if (crystal_fits(&CRYSTALS[index], source, density, constant))
            return &CRYSTALS[index];
    return NULL;
}

static bool has_cells(const struct md_source *source, const struct value *cells, double constant)
{
    bool has = cells->count != 2;
    for (int axis = 0; axis < 3; axis++)
        has = has && md_agree((double)cells->integer[axis < cells->count ? axis : 0] * constant,
                              source->length[axis]);
    return has;
}

static void exclude_unless(struct input *input, const char *key, bool agrees)
{
    if (!agrees || !input_given(input, key))
        input_exclude(input, key, "md.data_file", "the data file has other atoms, or another box");
}

void md_lattice_exclude(const struct md_config *config, struct input *input)
{
    const struct md_source *source = &config->source;
    const double atoms = (double)source->atoms;
    const double density = atoms / (source->length[0] * source->length[1] * source->length[2]);
    double constant;
    const struct crystal *crystal = crystal_that_fits(source, input, density, &constant);
    exclude_unless(input, "md.c_over_a", false);
    exclude_unless(input, "md.density", md_key_is(input, "md.density", density));
    exclude_unless(input, "md.lattice", crystal && input_is(input, "md.lattice", crystal->name));
    exclude_unless(input, "md.lattice_constant",
                   crystal && md_key_is(input, "md.lattice_constant", constant));
    exclude_unless(input, "md.lattice_cells",
                   crystal && has_cells(source, input_get(input, "md.lattice_cells"), constant));
    for (int type = 0; type < source->types; type++) {
        const char *key = source_type_key(input, type, "fraction");
        if (key)
            exclude_unless(input, key,
                           fabs(input_real(input, key) * atoms - (double)source->type_count[type]) <
                               fmax(1, ROUNDING * atoms));
    }
}

#include "workloads/heat/materials.h"

#include "base/files.h"
#include "base/input_changes.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static const char *const FACE_NAMES[6] = {"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"};
static const char *const SOLID_KEYS[] = {"conductivity", "heat_capacity", "power", "initial"};

/* At this ratio of conductivities, a drop of 1 K in 300 gives a flow to about 0.1%. */
static const double MOST_CONTRAST = 1e9;

struct reading {
    struct input *input;
    bool steady;
};

static bool has(const struct input *input, const char *section, const char *key)
{
    return input_given(input, input_key_in(input, section, key));
}

static double real_or(const struct input *input, const char *section, const char *key, double other)
{
    return has(input, section, key) ? input_real(input, input_key_in(input, section, key)) : other;
}

/* NULL if the input has none. */
static const char *face_section(const struct input *input, int axis, int side)
{
    const char *section;
    for (int index = 0; (section = input_section(input, "face", index)); index++)
        if (strcmp(strchr(section, '.') + 1, FACE_NAMES[2 * axis + side]) == 0)
            break;
    return section;
}

bool heat_has_sections(const struct input *input)
{
    return input_section(input, "region", 0) || input_section(input, "face", 0);
}

static void refuse_unknown_faces(const struct input *input, int dims)
{
    const char *section;
    for (int index = 0; (section = input_section(input, "face", index)); index++) {
        bool known = false;
        for (int face = 0; face < 2 * dims; face++)
            known = known || section == face_section(input, face / 2, face % 2);
        if (!known)
            input_refuse_section(input, section,
                                 "is not a face of a %d-D grid. There are: x_min, x_max, y_min, "
                                 "y_max%s.",
                                 dims, dims == 3 ? ", z_min, z_max" : "");
    }
}

static struct timed read_timed(struct reading reading, const char *section, const char *name)
{
    const char *key = input_key_in(reading.input, section, name);
    const struct value *value = input_get(reading.input, key);
    if (!value->text)
        return (struct timed){.value = value->real[0]};
    if (!file_exists(value->text))
        input_refuse(reading.input, key,
                     "is not a number, and there is no file %s. Give a number without a unit, or a "
                     "time table. A path in an input file starts from that file's folder.",
                     value->text);
    if (reading.steady)
        input_refuse(reading.input, key,
                     "is a time table, and a steady state has no time. Give a number, or use "
                     "method = implicit.");
    return (struct timed){.table = time_table_read(value->text, NULL), .path = value->text};
}

static void read_convection(struct reading reading, struct heat_material *material)
{
    const struct input *input = reading.input;
    const char *section = material->section;
    if (!has(input, section, "ambient") || !has(input, section, "transfer"))
        input_refuse_section(input, section,
                             "has only one of ambient and transfer. Convection needs both.");
    material->constant.kind = MATERIAL_CONVECTIVE;
    material->temperature = read_timed(reading, section, "ambient");
    material->transfer = read_timed(reading, section, "transfer");
    const struct time_table *table = &material->transfer.table;
    for (int64_t row = 0; row < table->rows; row++)
        if (table->values[1][row] < 0)
            input_refuse(input, input_key_in(input, section, "transfer"),
                         "has %g at time %g. Heat transfer cannot be negative.",
                         table->values[1][row], table->values[0][row]);
}

static bool is_convective(const struct input *input, const char *section)
{
    return has(input, section, "ambient") || has(input, section, "transfer");
}

static void read_face(struct reading reading, struct heat_material *face)
{
    const struct input *input = reading.input;
    const char *section = face->section;
    const bool held = has(input, section, "temperature"),
               convective = is_convective(input, section);
    if (held + convective + has(input, section, "flux") > 1)
        input_refuse_section(input, section,
                             "has more than one condition. Give temperature; or ambient and "
                             "transfer; or flux.");
    if (convective) {
        read_convection(reading, face);
    } else if (held) {
        face->constant.kind = MATERIAL_HELD;
        face->temperature = read_timed(reading, section, "temperature");
    } else {
        face->flux = read_timed(reading, section, "flux");
    }
}

static void read_air(struct reading reading, struct heat_material *air)
{
    for (int index = 0; index < LENGTH(SOLID_KEYS); index++)
        if (has(reading.input, air->section, SOLID_KEYS[index]))
            input_refuse(reading.input,
                         input_key_in(reading.input, air->section, SOLID_KEYS[index]),
                         "is for a solid, and ambient and transfer make this region air. Remove "
                         "one or the other.");
    for (int face = 0; face < LENGTH(FACE_NAMES); face++)
        if (strcmp(strchr(air->section, '.') + 1, FACE_NAMES[face]) == 0)
            input_refuse_section(reading.input, air->section,
                                 "has the name of a face, and so has its heat flow. Rename it.");
    read_convection(reading, air);
    air->flow = text_format("heat_flow_%s", air->name);
}

static void read_solid(struct reading reading, struct heat_material *region,
                       const struct material *background)
{
    const struct input *input = reading.input;
    const char *section = region->section;
    struct material *solid = &region->constant;
    solid->conductivity = real_or(input, section, "conductivity", background->conductivity);
    solid->capacity = real_or(input, section, "heat_capacity", background->capacity);
    solid->power = real_or(input, section, "power", 0);
    solid->initial = real_or(input, section, "initial", NAN);
    if (isnan(solid->conductivity) || (isnan(solid->capacity) && !reading.steady))
        input_refuse_section(input, section,
                             "has no %s. Give it here, or in [heat] for all solids.",
                             isnan(solid->conductivity) ? "conductivity" : "heat_capacity");
}

/* The first key that is given whose unit has watts or joules in it, or NULL. */
static const char *key_in_watts(const struct input *input)
{
    static const char *const keys[][2] = {{"region", "conductivity"}, {"region", "heat_capacity"},
                                          {"region", "power"},        {"region", "transfer"},
                                          {"face", "transfer"},       {"face", "flux"}};
    if (input_given(input, "heat.conductivity") || input_given(input, "heat.heat_capacity"))
        return input_given(input, "heat.conductivity") ? "heat.conductivity" : "heat.heat_capacity";
    for (int key = 0; key < LENGTH(keys); key++) {
        const char *section;
        for (int index = 0; (section = input_section(input, keys[key][0], index)); index++)
            if (has(input, section, keys[key][1]))
                return input_key_in(input, section, keys[key][1]);
    }
    return NULL;
}

static struct material read_background(struct input *input, const char *in_watts)
{
    if (!in_watts)
        return (struct material){
            .conductivity = input_real(input, "heat.diffusivity"), .capacity = 1, .initial = NAN};
    char *reason = text_format("with %s, conductivity and heat_capacity take its place", in_watts);
    input_exclude(input, "heat.diffusivity", in_watts, reason);
    free(reason);
    return (struct material){.conductivity = real_or(input, "heat", "conductivity", NAN),
                             .capacity = real_or(input, "heat", "heat_capacity", NAN),
                             .initial = NAN};
}

/* heat.source warms every solid alike. */
static void add_source(const struct input *input, struct material *solid, bool steady)
{
    const double source = input_real(input, "heat.source");
    if (source != 0 && isnan(solid->capacity) && steady && !isnan(solid->conductivity))
        input_refuse(input, "heat.source",
                     "is in K/s, and so needs a heat_capacity. Give one, or a region with power.");
    solid->power += source != 0 ? source * solid->capacity : 0;
    solid->capacity = steady ? 0 : solid->capacity;
}

static void refuse_great_contrast(const struct input *input, const struct heat_materials *all)
{
    const struct heat_material *best = NULL, *worst = NULL;
    for (const struct heat_material *each = all->items; each <= all->items + all->regions; each++) {
        const double conductivity = each->constant.conductivity;
        if (each->constant.kind != MATERIAL_SOLID || isnan(conductivity))
            continue;
        best = best && best->constant.conductivity >= conductivity ? best : each;
        worst = worst && worst->constant.conductivity <= conductivity ? worst : each;
    }
    if (!best || best->constant.conductivity <= MOST_CONTRAST * worst->constant.conductivity)
        return;
    const struct heat_material *later = best > worst ? best : worst;
    input_refuse(input, input_key_in(input, later->section, "conductivity"),
                 "is too far from another solid's, %g: beyond a ratio of %g, rounding swamps the "
                 "heat flows. A ratio of 1e6 will do for a perfect conductor, and a void is a "
                 "region with transfer = 0.",
                 (later == best ? worst : best)->constant.conductivity, MOST_CONTRAST);
}

struct heat_materials heat_materials_read(struct input *input, int dims, bool steady)
{
    const struct reading reading = {input, steady};
    const char *in_watts = key_in_watts(input);
    struct heat_materials all = {.in_watts = in_watts,
                                 .arithmetic = input_is(input, "heat.face_mean", "arithmetic")};
    refuse_unknown_faces(input, dims);
    for (const char *section; (section = input_section(input, "region", all.regions));)
        if (all.regions++ == HEAT_MAX_REGIONS)
            input_refuse_section(input, section,
                                 "is past the limit of %d regions. Join those of one material in "
                                 "an STL file.",
                                 HEAT_MAX_REGIONS);
    all.count = 1 + all.regions + 2 * dims;
    all.items = memory_alloc(all.count, sizeof *all.items);
    all.items->constant = read_background(input, in_watts);

    for (int index = 0; index < all.regions; index++) {
        struct heat_material *region = &all.items[1 + index];
        region->section = input_section(input, "region", index);
        region->name = input_section_name(input, region->section);
        if (is_convective(input, region->section))
            read_air(reading, region);
        else
            read_solid(reading, region, &all.items->constant);
    }
    refuse_great_contrast(input, &all);
    for (int index = 0; index <= all.regions; index++)
        if (all.items[index].constant.kind == MATERIAL_SOLID)
            add_source(input, &all.items[index].constant, steady);
    for (int index = 0; index < 2 * dims; index++) {
        struct heat_material *face = &all.items[heat_face_material(&all, index / 2, index % 2)];
        *face = (struct heat_material){.constant.kind = MATERIAL_FLUX,
                                       .section = face_section(input, index / 2, index % 2),
                                       .name = text_copy(FACE_NAMES[index]),
                                       .flow = text_format("heat_flow_%s", FACE_NAMES[index])};
        if (face->section)
            read_face(reading, face);
    }
    return all;
}

void heat_materials_destroy(struct heat_materials *materials)
{
    for (int index = 0; index < materials->count; index++) {
        struct heat_material *material = &materials->items[index];
        time_table_destroy(&material->temperature.table);
        time_table_destroy(&material->transfer.table);
        time_table_destroy(&material->flux.table);
        free(material->name);
        free(material->flow);
    }
    free(materials->items);
}

bool heat_material_drains(const struct heat_material *material)
{
    return material->constant.kind == MATERIAL_HELD || material->constant.kind == MATERIAL_RIM ||
           timed_largest(&material->transfer) > 0;
}

bool heat_material_varies(const struct heat_material *material)
{
    return material->temperature.table.rows + material->transfer.table.rows +
               material->flux.table.rows >
           0;
}

static double timed_at(const struct timed *timed, double time)
{
    return timed->table.rows > 0 ? time_column_at(time_table_column(&timed->table, 1), time)
                                 : timed->value;
}

struct material heat_material_at(const struct heat_material *material, double time)
{
    struct material now = material->constant;
    now.temperature = timed_at(&material->temperature, time);
    now.transfer = timed_at(&material->transfer, time);
    now.flux = timed_at(&material->flux, time);
    return now;
}

double timed_largest(const struct timed *timed)
{
    double largest = fabs(timed->value);
    for (int64_t row = 0; row < timed->table.rows; row++)
        largest = fmax(largest, fabs(timed->table.values[1][row]));
    return largest;
}

/* A harmonic mean is two half cells in series, which can store no more than each does alone. */
double heat_effective_conductivity(const struct heat_materials *materials, int index)
{
    const double own = materials->items[index].constant.conductivity;
    double best = own;
    for (int other = 0; other <= materials->regions && materials->arithmetic; other++)
        best = fmax(best, materials->items[other].constant.conductivity);
    return (own + best) / 2;
}

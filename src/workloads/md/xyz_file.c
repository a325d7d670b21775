#include "workloads/md/xyz_file.h"

#include "base/memory.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "workloads/md/data_box.h"
#include "workloads/md/periodic_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_PROPERTIES = 100, MOST_WIDTH = 1000 };
static const double LARGEST = 1e30;

/* ASE's unit of velocity, the root of eV / (g/mol), in Angstrom / ps. */
static const double ASE_SPEED = 98.22694788;

enum meaning { SPECIES, POSITION, VELOCITY, MOMENTUM, IMAGE, MASS, ID, TYPE, UNUSED };

static const struct {
    const char *name;
    enum meaning meaning;
    int width;
} KNOWN[] = {{"species", SPECIES, 1},
             {"pos", POSITION, 3},
             {"velo", VELOCITY, 3},
             {"vel", VELOCITY, 3},
             {"velocity", VELOCITY, 3},
             {"velocities", VELOCITY, 3},
             {"momenta", MOMENTUM, 3},
             {"image", IMAGE, 3},
             {"masses", MASS, 1},
             {"mass", MASS, 1},
             {"id", ID, 1},
             {"type", TYPE, 1}};

struct reading {
    struct words words;
    struct md_source *source;
    struct property {
        enum meaning meaning;
        int width;
    } properties[MOST_PROPERTIES];
    int property_count, width;
    bool has[UNUSED + 1];
    bool seen[MD_MAX_TYPES];
};

bool xyz_file_has_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".xyz") == 0 || strcasecmp(dot, ".extxyz") == 0);
}

/* From words->rest, which has spaces in place of the colons. */
static void read_properties(struct reading *reading)
{
    struct words *words = &reading->words;
    memset(reading->has, 0, sizeof reading->has);
    for (reading->property_count = reading->width = 0; *words->rest;) {
        const char *name = words_text(words, "a property's name");
        words_text(words, "a property's kind");
        struct property property = {
            UNUSED, (int)words_integer(words, "a property's columns", 1, MOST_WIDTH)};
        for (int index = 0; index < LENGTH(KNOWN); index++)
            if (strcasecmp(name, KNOWN[index].name) == 0 && property.width == KNOWN[index].width)
                property.meaning = KNOWN[index].meaning;
        if (strcasecmp(name, "move_mask") == 0)
            warn("%s: move_mask is not read, so all atoms move. Give the fixed ones a type of "
                 "their own, with frozen = yes.",
                 words->lines.path);
        if (reading->property_count == MOST_PROPERTIES)
            lines_refuse(&words->lines, "there are more than %d properties. Remove some.",
                         MOST_PROPERTIES);
        reading->properties[reading->property_count++] = property;
        reading->has[property.meaning] = true;
        reading->width += property.width;
    }
    if (!reading->has[POSITION] || !(reading->has[SPECIES] || reading->has[TYPE]))
        lines_refuse(&words->lines,
                     "Properties needs pos:R:3, and species:S:1 or type:I:1. Add them.");
}

/* Its value is words->rest. */
static void read_setting(struct reading *reading, const char *key, struct data_box *box)
{
    struct words *words = &reading->words;
    if (strcasecmp(key, "Lattice") == 0) {
        for (int at = 0; at < 9; at++)
            box->edge[at / 3][at % 3] = words_real(words, "a number of Lattice", -LARGEST, LARGEST);
        box->edge_line[0] = box->edge_line[1] = box->edge_line[2] = words->lines.number;
    } else if (strcasecmp(key, "Origin") == 0) {
        for (int axis = 0; axis < 3; axis++)
            box->lo[axis] = words_real(words, "a number of Origin", -LARGEST, LARGEST);
    } else if (strcasecmp(key, "Properties") == 0) {
        read_properties(reading);
    } else if (strcasecmp(key, "units") == 0) {
        snprintf(reading->source->units, sizeof reading->source->units, "%s", words->rest);
    } else if (strcasecmp(key, "pbc") == 0 && strpbrk(words->rest, "Ff0")) {
        lines_refuse(&words->lines,
                     "the box is not periodic along every axis, as ours are. Leave a gap "
                     "wider than the cutoff, and write pbc=\"T T T\".");
    }
}

/* Cut the value that starts at *at out of the line, with spaces in place of all separators. */
static char *cut_value(char **at)
{
    const char *opening = **at ? strchr("\"'{[", **at) : NULL;
    char *value = *at + (opening != NULL), *end = value;
    for (int depth = 1; *end; end++) {
        const bool nests = opening && (*opening == '[' || *opening == '{');
        if (nests)
            depth += (*end == '[' || *end == '{') - (*end == ']' || *end == '}');
        if (nests     ? depth == 0
            : opening ? *end == *opening && end[-1] != '\\'
                      : *end == ' ' || *end == '\t')
            break;
    }
    *at = end + (*end != '\0');
    *end = '\0';
    for (char *separator = value; (separator = strpbrk(separator, ":,[]"));)
        *separator = ' ';
    return text_trim(value);
}

static void read_header(struct reading *reading)
{
    struct words *words = &reading->words;
    words_require_line(words, "the number of atoms");
    reading->source->atoms = words_integer(words, "the number of atoms", 1, (int64_t)MD_MAX_ATOMS);
    char plain[] = "species S 1 pos R 3", *at = lines_next_or_blank(&words->lines);
    words->rest = plain;
    read_properties(reading);

    struct data_box box = {.by_vectors = true};
    while (at && *(at += strspn(at, " \t"))) {
        char *key = at, *end = key + strcspn(key, " \t=");
        at = end + strspn(end, " \t");
        if (*at != '=')
            continue;
        at += 1 + strspn(at + 1, " \t");
        *end = '\0';
        words->rest = cut_value(&at);
        read_setting(reading, key, &box);
    }
    words->rest = "";
    if (data_box_missing(&box))
        lines_refuse(&words->lines, "this line gives no box. Add Lattice=\"X 0 0 0 Y 0 0 0 Z\".");
    data_box_finish(words, &box, reading->source);
}

/* What a line says beside the atom's place. */
struct identity {
    const char *species;
    double mass, momentum[3];
};

static void read_column(struct words *words, enum meaning meaning, int axis,
                        const struct md_source *source, struct data_atom *atom,
                        struct identity *identity)
{
    const double far = meaning == POSITION ? (double)DATA_MAX_BOXES_AWAY * source->length[axis] : 0;
    if (meaning == SPECIES)
        identity->species = words_text(words, "the species");
    else if (meaning == POSITION)
        atom->position[axis] =
            words_real(words, "a coordinate", source->lo[axis] - far, source->lo[axis] + far);
    else if (meaning == VELOCITY)
        atom->velocity[axis] = words_real(words, "a velocity", -DATA_MAX_SPEED, DATA_MAX_SPEED);
    else if (meaning == MOMENTUM)
        identity->momentum[axis] = words_real(words, "a momentum", -LARGEST, LARGEST);
    else if (meaning == IMAGE)
        atom->image[axis] = (int32_t)words_integer(words, "an image flag", -DATA_MAX_BOXES_AWAY,
                                                   DATA_MAX_BOXES_AWAY);
    else if (meaning == MASS)
        identity->mass = words_real(words, "the mass", 1 / LARGEST, LARGEST);
    else if (meaning == ID)
        atom->label = words_integer(words, "the atom's id", 1, DATA_MAX_LABEL);
    else if (meaning == TYPE)
        atom->type = (int32_t)words_integer(words, "the type", 1, MD_MAX_TYPES) - 1;
    else
        words_text(words, "a property");
}

static bool is_of_type(const struct md_source *source, int type, const struct identity *identity)
{
    return strcmp(source->name[type], identity->species) == 0 &&
           (isnan(identity->mass) || source->mass[type] == identity->mass);
}

/* Without a column of types, each new species or mass is the next type. */
static void settle_type(struct reading *reading, struct data_atom *atom, struct identity *identity)
{
    struct md_source *source = reading->source;
    const struct lines *lines = &reading->words.lines;
    if (strlen(identity->species) >= MD_NAME_BYTES)
        lines_refuse(lines, "the species has more than %d characters. Shorten it.",
                     MD_NAME_BYTES - 1);
    identity->species = strcmp(identity->species, "X") == 0 ? "" : identity->species;
    while (!reading->has[TYPE] && atom->type < source->types &&
           !is_of_type(source, atom->type, identity))
        atom->type++;
    if (atom->type == MD_MAX_TYPES)
        lines_refuse(lines, "there are more than %d species and masses. Use fewer.", MD_MAX_TYPES);
    if (!reading->seen[atom->type]) {
        reading->seen[atom->type] = true;
        snprintf(source->name[atom->type], MD_NAME_BYTES, "%s", identity->species);
        source->mass[atom->type] = identity->mass;
        source->types = (int)max64(source->types, atom->type + 1);
    }
    if (!is_of_type(source, atom->type, identity))
        lines_refuse(lines,
                     "an earlier atom of type %d has another species or mass. Give this one "
                     "another type.",
                     atom->type + 1);
}

static void take_momentum(struct reading *reading, struct data_atom *atom,
                          const struct identity *identity)
{
    struct md_source *source = reading->source;
    const double mass = isnan(identity->mass) ? element_weight(element_with_name(identity->species))
                                              : identity->mass;
    for (int axis = 0; axis < 3; axis++) {
        if (identity->momentum[axis] == 0)
            continue;
        if (isnan(mass))
            lines_refuse(&reading->words.lines,
                         "the atom has a momentum, but no known mass. Add masses:R:1.");
        if (!*source->units)
            snprintf(source->units, sizeof source->units, "metal");
        atom->velocity[axis] =
            identity->momentum[axis] / mass * (strcmp(source->units, "lj") == 0 ? 1 : ASE_SPEED);
    }
}

static struct data_atom read_atom(struct reading *reading, int64_t index)
{
    struct words *words = &reading->words;
    words_require_line(words, "its last atom");
    if (words_left(words) != reading->width)
        lines_refuse(&words->lines,
                     "the atom has %d values, and Properties asks for %d. Correct one of them.",
                     words_left(words), reading->width);
    struct data_atom atom = {.label = index + 1, .line = words->lines.number};
    struct identity identity = {"", NAN, {0, 0, 0}};
    for (const struct property *property = reading->properties;
         property < reading->properties + reading->property_count; property++)
        for (int column = 0; column < property->width; column++)
            read_column(words, property->meaning, column, reading->source, &atom, &identity);
    settle_type(reading, &atom, &identity);
    if (!reading->has[VELOCITY])
        take_momentum(reading, &atom, &identity);
    return atom;
}

/* Whether all species are such as "2" or "Type_2", as writers name the types of no element. */
static bool species_are_numbers(const struct md_source *source)
{
    for (int type = 0; type < source->types; type++) {
        const char *name = source->name[type];
        if (!*name || !isdigit((unsigned char)name[strlen(name) - 1]) || element_with_name(name))
            return false;
    }
    return true;
}

static void put_types_in_order(struct md_source *source, struct data_atoms *atoms)
{
    char names[MD_MAX_TYPES][MD_NAME_BYTES];
    double masses[MD_MAX_TYPES];
    int32_t place[MD_MAX_TYPES] = {0};
    memcpy(names, source->name, sizeof names);
    memcpy(masses, source->mass, sizeof masses);
    for (int type = 0; type < source->types; type++) {
        for (int other = 0; other < source->types; other++) {
            const int order = strverscmp(names[other], names[type]);
            place[type] += order < 0 || (order == 0 && other < type);
        }
        memcpy(source->name[place[type]], names[type], MD_NAME_BYTES);
        source->mass[place[type]] = masses[type];
    }
    for (int64_t index = 0; index < atoms->count; index++)
        atoms->items[index].type = place[atoms->items[index].type];
}

struct data_atoms xyz_file_read(const char *path, struct md_source *source)
{
    struct reading reading = {.words = words_open(path), .source = source};
    source_clear(source);
    read_header(&reading);
    struct data_atoms atoms = {.have_velocities = reading.has[VELOCITY] || reading.has[MOMENTUM]};
    const int64_t share = divide_up(source->atoms, ranks_count());
    for (int64_t index = 0; index < source->atoms; index++) {
        const struct data_atom atom = read_atom(&reading, index);
        if (index / share != ranks_self())
            continue;
        atoms.items = memory_grow(atoms.items, atoms.count, sizeof atom);
        atoms.items[atoms.count++] = atom;
    }
    if (words_next_line(&reading.words))
        lines_refuse(
            &reading.words.lines,
            "the file goes on after its atoms. Keep one frame, or correct the first line.");
    words_close(&reading.words);
    if (!reading.has[TYPE] && species_are_numbers(source))
        put_types_in_order(source, &atoms);
    return data_atoms_share_out(atoms, path, source);
}

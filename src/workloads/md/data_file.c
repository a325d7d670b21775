/* The atoms of a data file. Each rank keeps one range of labels, so that none holds them all. */
#include "workloads/md/data_file.h"

#include "base/memory.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "workloads/md/data_header.h"
#include "workloads/md/data_style.h"
#include "workloads/md/title.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_SECTIONS = 100, MOST_SKIPPED_LINES = 10000 };
static const int64_t MAX_LABEL = INT64_C(1000000000000000), MAX_BOXES_AWAY = 1000000;
static const double MAX_SPEED = 1e30;

struct reading {
    struct words words;
    struct md_source *source;
    int64_t first_kept, end_kept, lowest_label; /* labels */
    struct data_atoms atoms;
    int64_t capacity;
    bool has_atoms;
};

static bool keeps(const struct reading *reading, int64_t label)
{
    return label >= reading->first_kept && label < reading->end_kept;
}

static int by_label(const void *a, const void *b)
{
    const struct data_atom *first = a, *second = b;
    return (first->label > second->label) - (first->label < second->label);
}

/* Only the rank that keeps a label can find fault with it. `line` is INT64_MAX on the others. */
static void refuse_together(struct reading *reading, int64_t line, int64_t label,
                            const char *problem)
{
    const int64_t first_line = reduce_min(line);
    label = reduce_min(line == first_line ? label : INT64_MAX);
    if (first_line < INT64_MAX) {
        reading->words.lines.number = first_line;
        lines_refuse(&reading->words.lines, "atom %" PRId64 " %s", label, problem);
    }
}

static struct data_atom read_atom(struct words *words, const struct md_source *source,
                                  const struct atom_style *style)
{
    const bool has_images = data_style_has_images(words, style);
    struct data_atom atom = {.line = words->lines.number};
    atom.label = words_integer(words, "the atom's id", 1, MAX_LABEL);
    if (style->molecule)
        words_integer(words, "the molecule", -MAX_LABEL, MAX_LABEL);
    atom.type = data_read_type(words, source);
    if (style->charge)
        data_style_read_charge(words);
    for (int axis = 0; axis < 3; axis++) {
        const double far = (double)MAX_BOXES_AWAY * source->length[axis];
        atom.position[axis] =
            words_real(words, "a coordinate", source->lo[axis] - far, source->lo[axis] + far);
    }
    for (int axis = 0; axis < 3 && has_images; axis++)
        atom.image[axis] =
            (int32_t)words_integer(words, "an image flag", -MAX_BOXES_AWAY, MAX_BOXES_AWAY);
    return atom;
}

static void sort_atoms(struct reading *reading)
{
    const struct data_atoms *atoms = &reading->atoms;
    if (atoms->count > 0)
        qsort(atoms->items, (size_t)atoms->count, sizeof *atoms->items, by_label);
    int64_t line = INT64_MAX, label = 0;
    for (int64_t at = 1; at < atoms->count; at++) {
        const struct data_atom *atom = &atoms->items[at];
        if (atom->label == atom[-1].label && max64(atom->line, atom[-1].line) < line) {
            line = max64(atom->line, atom[-1].line);
            label = atom->label;
        }
    }
    refuse_together(reading, line, label, "is listed twice. Give each atom an id of its own.");
}

static void read_atoms(struct reading *reading)
{
    struct words *words = &reading->words;
    struct md_source *source = reading->source;
    struct data_atoms *atoms = &reading->atoms;
    const struct atom_style *style = data_style_named(words);
    for (int64_t entry = 0; entry < source->atoms; entry++) {
        data_next_entry(words, "Atoms", entry, source->atoms);
        style = style ? style : data_style_shown(words);
        const struct data_atom atom = read_atom(words, source, style);
        source->type_count[atom.type]++;
        source->highest_label = max64(source->highest_label, atom.label);
        reading->lowest_label = min64(reading->lowest_label, atom.label);
        atoms->first += atom.label < reading->first_kept;
        if (!keeps(reading, atom.label))
            continue;
        if (atoms->count == reading->capacity) {
            reading->capacity = 2 * reading->capacity + 1;
            atoms->items = memory_resize(atoms->items, reading->capacity, sizeof atom);
        }
        atoms->items[atoms->count++] = atom;
    }
    sort_atoms(reading);
    reading->has_atoms = true;
}

static void read_velocities(struct reading *reading)
{
    struct words *words = &reading->words;
    struct data_atoms *atoms = &reading->atoms;
    int64_t bad_line = INT64_MAX, bad_label = 0;
    for (int64_t entry = 0; entry < reading->source->atoms; entry++) {
        data_next_entry(words, "Velocities", entry, reading->source->atoms);
        if (words_left(words) != 4)
            lines_refuse(&words->lines, "this velocity has %d values. It takes: id, vx, vy, vz.",
                         words_left(words));
        struct data_atom read = {.label = words_integer(words, "the atom's id", 1, MAX_LABEL)};
        for (int axis = 0; axis < 3; axis++)
            read.velocity[axis] = words_real(words, "a velocity", -MAX_SPEED, MAX_SPEED);
        if (!keeps(reading, read.label) || bad_line < INT64_MAX)
            continue;
        struct data_atom *atom =
            atoms->count > 0
                ? bsearch(&read, atoms->items, (size_t)atoms->count, sizeof read, by_label)
                : NULL;
        if (atom && atom->line > 0) {
            memcpy(atom->velocity, read.velocity, sizeof read.velocity);
            atom->line = -1;
        } else {
            bad_line = words->lines.number;
            bad_label = read.label;
        }
    }
    refuse_together(reading, bad_line, bad_label,
                    "is not in the Atoms section, or has a velocity already. Give each atom one.");
    atoms->have_velocities = true;
}

static bool at_heading(const struct words *words)
{
    return isalpha((unsigned char)*words->rest);
}

/* Bonds and their kin, as a writer leaves them when there are none: coefficients and labels of
 * their types, or a heading alone. */
static bool is_about_bonds(const struct words *words)
{
    static const char *const starts[] = {"Bond",     "Angle",      "Dihedral",
                                         "Improper", "MiddleBond", "EndBond"};
    for (int index = 0; index < LENGTH(starts); index++)
        if (strncasecmp(words->rest, starts[index], strlen(starts[index])) == 0)
            return true;
    return false;
}

static void skip_unused_section(struct words *words)
{
    const bool of_types = data_ends_with(words, "Coeffs") || data_ends_with(words, "Type Labels");
    const int64_t heading_line = words->lines.number;
    struct label heading;
    snprintf(heading.text, sizeof heading.text, "%s", words->rest);
    for (int lines = 0; words_next_line(words) && !at_heading(words); lines++)
        if (!of_types) {
            words->lines.number = heading_line;
            lines_refuse(
                &words->lines,
                "a section \"%s\" is not supported, as there are no bonded forces. Remove it.",
                heading.text);
        } else if (lines == MOST_SKIPPED_LINES) {
            lines_refuse(&words->lines, "%s is past its limit of %d lines. Remove the section.",
                         heading.text, MOST_SKIPPED_LINES);
        }
}

/* From its heading to the next one, or to the end of the file. */
static void read_section(struct reading *reading, bool lennard_jones)
{
    struct words *words = &reading->words;
    if (!at_heading(words))
        lines_refuse(&words->lines, "this section has more lines than the header asks for. Correct "
                                    "the header, or remove them.");
    if (is_about_bonds(words)) {
        skip_unused_section(words);
        return;
    }
    if (strcasecmp(words->rest, "Atoms") == 0 && !reading->has_atoms)
        read_atoms(reading);
    else if (strcasecmp(words->rest, "Velocities") == 0 && reading->has_atoms)
        read_velocities(reading);
    else if (!data_read_type_section(words, reading->source, lennard_jones))
        lines_refuse(&words->lines,
                     "a section \"%.80s\" is not supported here. A file may have Atom Type Labels, "
                     "Masses, Pair Coeffs, PairIJ Coeffs, Atoms once, and then Velocities.",
                     words->rest);
    words_next_line(words);
}

static struct reading read_file(const char *path, bool lennard_jones, struct md_source *source,
                                int64_t first_kept, int64_t end_kept)
{
    struct reading reading = {.words = words_open(path),
                              .source = source,
                              .first_kept = first_kept,
                              .end_kept = end_kept,
                              .lowest_label = MAX_LABEL};
    source_clear(source);
    snprintf(source->units, sizeof source->units, "%s", title_units(path));
    data_read_header(&reading.words, source);
    for (int sections = 0; *reading.words.rest; sections++) {
        if (sections == MOST_SECTIONS)
            lines_refuse(&reading.words.lines,
                         "the file is past its limit of %d sections. Remove those that repeat.",
                         MOST_SECTIONS);
        read_section(&reading, lennard_jones);
    }
    if (!reading.has_atoms)
        lines_refuse(&reading.words.lines, "the file has no Atoms section. Was it cut short?");
    words_close(&reading.words);
    return reading;
}

struct data_atoms data_file_read(const char *path, bool lennard_jones, struct md_source *source)
{
    int64_t first = 0, end = INT64_MAX;
    if (ranks_count() > 1) {
        const struct reading survey = read_file(path, lennard_jones, source, 0, 0);
        free(survey.atoms.items);
        const int64_t share =
            divide_up(source->highest_label + 1 - survey.lowest_label, ranks_count());
        first = ranks_is_root() ? first : survey.lowest_label + ranks_self() * share;
        if (ranks_self() + 1 < ranks_count())
            end = survey.lowest_label + (ranks_self() + 1) * share;
    }
    return read_file(path, lennard_jones, source, first, end).atoms;
}

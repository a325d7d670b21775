/* The atoms of a data file. Each rank reads some lines, and ends up with one range of labels. */
#include "workloads/md/data_file.h"

#include "base/memory.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "workloads/md/data_header.h"
#include "workloads/md/data_share.h"
#include "workloads/md/data_style.h"
#include "workloads/md/title.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_SECTIONS = 100, MOST_SKIPPED_LINES = 10000 };

struct reading {
    struct words words;
    struct md_source *source;
    struct data_share share;
    int64_t lowest_label;
    struct data_atoms atoms;
    bool has_atoms;
};

struct velocity {
    int64_t label, line;
    double along[3];
};

/* `item` starts with its label. */
static int keeper_of(const struct reading *reading, const void *item)
{
    const int64_t share =
        divide_up(reading->source->highest_label + 1 - reading->lowest_label, ranks_count());
    return (int)min64(max64(*(const int64_t *)item - reading->lowest_label, 0) / share,
                      ranks_count() - 1);
}

/* Give up the items, and get those of this rank's labels, in the order of the file. */
static void *deal(const struct reading *reading, void *items, int64_t *count, int item_bytes)
{
    if (ranks_count() == 1)
        return items;
    int32_t *to_each = memory_alloc(ranks_count(), sizeof *to_each);
    int64_t *next = memory_alloc(ranks_count(), sizeof *next);
    char *read = items, *sorted = memory_resize(NULL, *count, item_bytes);
    for (int64_t at = 0; at < *count; at++)
        to_each[keeper_of(reading, read + at * item_bytes)]++;
    for (int rank = 1; rank < ranks_count(); rank++)
        next[rank] = next[rank - 1] + to_each[rank - 1];
    for (int64_t at = 0; at < *count; at++)
        memcpy(sorted + next[keeper_of(reading, read + at * item_bytes)]++ * item_bytes,
               read + at * item_bytes, (size_t)item_bytes);
    free(items);
    int kept;
    items = reduce_deal(sorted, to_each, item_bytes, &kept);
    *count = kept;
    free(sorted);
    free(next);
    free(to_each);
    return items;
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
    char *message = text_format("atom %" PRId64 " %s", label, problem);
    data_refuse_earliest(&reading->words.lines, line, message);
    free(message);
}

static struct data_atom read_atom(struct words *words, const struct md_source *source,
                                  const struct atom_style *style)
{
    const bool has_images = data_style_has_images(words, style);
    struct data_atom atom = {.line = words->lines.number};
    atom.label = words_integer(words, "the atom's id", 1, DATA_MAX_LABEL);
    if (style->molecule)
        words_integer(words, "the molecule", -DATA_MAX_LABEL, DATA_MAX_LABEL);
    atom.type = data_read_type(words, source);
    if (style->charge)
        data_style_read_charge(words);
    for (int axis = 0; axis < 3; axis++) {
        const double far = (double)DATA_MAX_BOXES_AWAY * source->length[axis];
        atom.position[axis] =
            words_real(words, "a coordinate", source->lo[axis] - far, source->lo[axis] + far);
    }
    for (int axis = 0; axis < 3 && has_images; axis++)
        atom.image[axis] = (int32_t)words_integer(words, "an image flag", -DATA_MAX_BOXES_AWAY,
                                                  DATA_MAX_BOXES_AWAY);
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

static const struct atom_style *find_style(struct words *words, int64_t atoms)
{
    const struct atom_style *style = data_style_named(words);
    const struct words_place heading = words_place(words);
    data_next_entry(words, "Atoms", 0, atoms);
    style = style ? style : data_style_shown(words);
    words_go_to(words, heading);
    return style;
}

static int64_t count_on_lower_ranks(int64_t mine)
{
    int64_t *all = reduce_gather(&mine, sizeof mine), sum = 0;
    for (int rank = 0; rank < ranks_self(); rank++)
        sum += all[rank];
    free(all);
    return sum;
}

static void share_out(struct reading *reading)
{
    struct data_atoms *atoms = &reading->atoms;
    int64_t lowest = DATA_MAX_LABEL, highest = 0;
    for (int64_t at = 0; at < atoms->count; at++) {
        reading->source->type_count[atoms->items[at].type]++;
        highest = max64(highest, atoms->items[at].label);
        lowest = min64(lowest, atoms->items[at].label);
    }
    reduce_sum_each(reading->source->type_count, reading->source->types);
    reading->source->highest_label = -reduce_min(-highest);
    reading->lowest_label = reduce_min(lowest);
    atoms->items = deal(reading, atoms->items, &atoms->count, sizeof *atoms->items);
    atoms->first = count_on_lower_ranks(atoms->count);
    sort_atoms(reading);
}

struct data_atoms data_atoms_share_out(struct data_atoms atoms, const char *path,
                                       struct md_source *source)
{
    struct reading reading = {.words.lines.path = path, .source = source, .atoms = atoms};
    share_out(&reading);
    return reading.atoms;
}

static void read_atoms(struct reading *reading)
{
    struct words *words = &reading->words;
    struct md_source *source = reading->source;
    struct data_atoms *atoms = &reading->atoms;
    const struct atom_style *style = find_style(words, source->atoms);
    reading->share = data_share_survey(words);
    const struct data_entries mine = data_share_begin(words, &reading->share, source->atoms);
    for (int64_t entry = mine.first; entry < mine.end; entry++) {
        data_next_entry(words, "Atoms", entry, source->atoms);
        const struct data_atom atom = read_atom(words, source, style);
        atoms->items = memory_grow(atoms->items, atoms->count, sizeof atom);
        atoms->items[atoms->count++] = atom;
    }
    data_share_end(words, atoms->count > 0 && mine.end == source->atoms);
    share_out(reading);
    reading->has_atoms = true;
}

static struct velocity read_velocity(struct words *words)
{
    if (words_left(words) != 4)
        lines_refuse(&words->lines, "this velocity has %d values. It takes: id, vx, vy, vz.",
                     words_left(words));
    struct velocity velocity = {.label = words_integer(words, "the atom's id", 1, DATA_MAX_LABEL),
                                .line = words->lines.number};
    for (int axis = 0; axis < 3; axis++)
        velocity.along[axis] = words_real(words, "a velocity", -DATA_MAX_SPEED, DATA_MAX_SPEED);
    return velocity;
}

static void give_velocities(struct reading *reading, const struct velocity *velocities,
                            int64_t count)
{
    struct data_atoms *atoms = &reading->atoms;
    struct velocity bad = {.line = INT64_MAX};
    for (int64_t at = 0; at < count && bad.line == INT64_MAX; at++) {
        const struct data_atom wanted = {.label = velocities[at].label};
        struct data_atom *atom =
            atoms->count > 0
                ? bsearch(&wanted, atoms->items, (size_t)atoms->count, sizeof wanted, by_label)
                : NULL;
        if (atom && atom->line > 0) {
            memcpy(atom->velocity, velocities[at].along, sizeof atom->velocity);
            atom->line = -1;
        } else {
            bad = velocities[at];
        }
    }
    refuse_together(reading, bad.line, bad.label,
                    "is not in the Atoms section, or has a velocity already. Give each atom one.");
    atoms->have_velocities = true;
}

static void read_velocities(struct reading *reading)
{
    struct words *words = &reading->words;
    const int64_t total = reading->source->atoms;
    const struct data_entries mine = data_share_begin(words, &reading->share, total);
    struct velocity *velocities = NULL;
    int64_t count = 0;
    for (int64_t entry = mine.first; entry < mine.end; entry++) {
        data_next_entry(words, "Velocities", entry, total);
        velocities = memory_grow(velocities, count, sizeof *velocities);
        velocities[count++] = read_velocity(words);
    }
    data_share_end(words, count > 0 && mine.end == total);
    velocities = deal(reading, velocities, &count, sizeof *velocities);
    give_velocities(reading, velocities, count);
    free(velocities);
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

struct data_atoms data_file_read(const char *path, bool lennard_jones, struct md_source *source)
{
    struct reading reading = {.words = words_open(path), .source = source};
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
    return reading.atoms;
}

#include "workloads/md/triplet_file.h"

#include "base/memory.h"
#include "base/words.h"
#include "workloads/md/periodic_table.h"
#include "workloads/md/title.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

#define MOST 1e15

/* The tables end with an entry of zeros. */
struct column {
    const char *name;
    double min, max;
    bool is_energy;
};

static const struct column SW_COLUMNS[] = {
    {"epsilon", 0, MOST, true}, {"sigma", 0, 100, false},  {"a", 0, 100, false},
    {"lambda", 0, MOST, false}, {"gamma", 0, MOST, false}, {"costheta0", -MOST, MOST, false},
    {"A", 0, MOST, false},      {"B", 0, MOST, false},     {"p", 0, 100, false},
    {"q", 0, 100, false},       {"tol", 0, MOST, false},   {0}};

static const struct column TERSOFF_COLUMNS[] = {
    {"m", 1, 3, false},          {"gamma", 0, MOST, false}, {"lambda3", -MOST, MOST, false},
    {"c", 0, MOST, false},       {"d", 0, MOST, false},     {"costheta0", -MOST, MOST, false},
    {"n", 0, MOST, false},       {"beta", 0, MOST, false},  {"lambda2", 0, MOST, false},
    {"B", 0, MOST, true},        {"R", 0, 100, false},      {"D", 0, 100, false},
    {"lambda1", 0, MOST, false}, {"A", 0, MOST, true},      {0}};

/* An entry may go on over several lines. */
static void require_word(struct words *words, const char *what)
{
    if (words_left(words) == 0)
        words_require_line(words, what);
}

static int read_element(struct words *words, struct md_elements *elements)
{
    require_word(words, "an element");
    const char *name = words_text(words, "an element");
    if (!isalpha((unsigned char)*name) || strlen(name) >= MD_NAME_BYTES)
        lines_refuse(
            &words->lines,
            "\"%.40s\" stands where an element's name of up to %d characters should. Check "
            "[md] potential, and that each entry has all its numbers.",
            name, MD_NAME_BYTES - 1);
    for (int known = 0; known < elements->count; known++)
        if (strcmp(elements->of[known].name, name) == 0)
            return known;
    if (elements->count == MD_MAX_ELEMENTS)
        lines_refuse(&words->lines, "there are more than %d elements. Remove those not needed.",
                     MD_MAX_ELEMENTS);
    struct md_element *element = &elements->of[elements->count];
    *element =
        (struct md_element){.lattice = "diamond", .mass = element_weight(element_with_name(name))};
    snprintf(element->name, sizeof element->name, "%s", name);
    return elements->count++;
}

static void vet_tersoff(const struct lines *lines, const double number[], bool has_bond)
{
    if (number[TERSOFF_FILE_M] != 1 && number[TERSOFF_FILE_M] != 3)
        lines_refuse(lines, "m is %g. It must be 1 or 3.", number[TERSOFF_FILE_M]);
    if (number[TERSOFF_FILE_HALF_WIDTH] > number[TERSOFF_FILE_MIDDLE])
        lines_refuse(lines, "D is more than R. The taper runs from R - D to R + D: correct them.");
    if (number[TERSOFF_FILE_D] == 0 && number[TERSOFF_FILE_C] > 0)
        lines_refuse(lines, "d is 0, and c is divided by it. Correct it.");
    if (has_bond && number[TERSOFF_FILE_N] == 0 && number[TERSOFF_FILE_BETA] > 0)
        lines_refuse(lines, "n is 0, and the bond order has the power -1 / 2n. Correct it.");
}

static void read_entry(struct words *words, struct triplet_file *file, enum md_formula formula,
                       double to_electronvolts)
{
    int element[3];
    for (int index = 0; index < 3; index++)
        element[index] = read_element(words, &file->elements);
    struct triplet_entry *entry = triplet_file_entry(file, element[0], element[1], element[2]);
    if (entry->line > 0)
        lines_refuse(&words->lines,
                     "these three elements already have an entry, in line %lld. Keep one.",
                     (long long)entry->line);
    entry->line = words->lines.number;

    const struct column *columns = formula == MD_TERSOFF ? TERSOFF_COLUMNS : SW_COLUMNS;
    int count = 0;
    for (const struct column *column = columns; column->name; column++) {
        require_word(words, column->name);
        entry->number[count++] = words_real(words, column->name, -DBL_MAX, DBL_MAX);
    }
    if (words_left(words) > 0)
        lines_refuse(&words->lines,
                     "the entry has more than %d numbers, so it is of another potential, such as "
                     "tersoff/mod or tersoff/zbl. Check [md] potential, or use a plain file.",
                     count);
    for (int at = 0; at < count; at++) {
        const struct column *column = &columns[at];
        if (entry->number[at] < column->min || entry->number[at] > column->max)
            lines_refuse(&words->lines, "the entry's %s, %g, is out of range. It takes %g to %g.",
                         column->name, entry->number[at], column->min, column->max);
        entry->number[at] *= column->is_energy ? to_electronvolts : 1;
    }
    if (formula == MD_TERSOFF)
        vet_tersoff(&words->lines, entry->number, element[1] == element[2]);
}

struct triplet_file triplet_file_read(const char *path, enum md_formula formula)
{
    const double to_electronvolts = title_to_electronvolts(path);
    struct triplet_file file = {
        .entries = memory_alloc((int64_t)MD_MAX_ELEMENTS * MD_MAX_ELEMENTS * MD_MAX_ELEMENTS,
                                sizeof *file.entries)};
    struct words words = words_open(path);
    words_require_line(&words, "an entry of three elements and their numbers");
    do
        read_entry(&words, &file, formula, to_electronvolts);
    while (words_next_line(&words));
    words_close(&words);
    return file;
}

void triplet_file_destroy(struct triplet_file *file)
{
    free(file->entries);
}

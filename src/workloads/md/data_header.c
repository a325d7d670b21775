#include "workloads/md/data_header.h"

#include "workloads/md/data_box.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { MOST_HEADER_LINES = 1000 };
static const double LARGEST = 1e30;

#define OTHER_FORMAT " The file must be a LAMMPS data file, or extended XYZ named .xyz or .extxyz."

static bool starts_with_a_letter(const struct words *words)
{
    return isalpha((unsigned char)*words->rest);
}

/* Types of bonds, and room for them, are harmless as long as there are none. */
static void read_other_count(struct words *words)
{
    const char *count = words_text(words, "a count");
    if (!starts_with_a_letter(words))
        lines_refuse(&words->lines,
                     "this is not a line of a data file's header, nor a heading." OTHER_FORMAT);
    if (strcmp(count, "0") != 0 && !data_has_form(words, 2, "types") &&
        !data_ends_with(words, "per atom"))
        lines_refuse(&words->lines,
                     "\"%.40s %.80s\" is not supported. The file must have only atoms, with no "
                     "bonds.",
                     count, words->rest);
}

static void read_header_line(struct words *words, struct md_source *source, struct data_box *box)
{
    if (data_has_form(words, 2, "atoms")) {
        data_refuse_repeat_if(words, source->atoms > 0, "the header");
        source->atoms = words_integer(words, "the number of atoms", 1, (int64_t)MD_MAX_ATOMS);
    } else if (data_has_form(words, 3, "atom types")) {
        data_refuse_repeat_if(words, source->types > 0, "the header");
        source->types = (int)words_integer(words, "the number of types", 1, MD_MAX_TYPES);
    } else if (!data_box_read_line(words, box)) {
        read_other_count(words);
    }
}

void data_read_header(struct words *words, struct md_source *source)
{
    struct data_box box = {0};
    words_require_line(words, "its header");
    if (words->lines.number == 1 || starts_with_a_letter(words)) /* the title */
        words_require_line(words, "its header");
    for (int lines = 0; !starts_with_a_letter(words); lines++) {
        if (lines == MOST_HEADER_LINES)
            lines_refuse(&words->lines, "the header is past its limit of %d lines. Shorten it.",
                         MOST_HEADER_LINES);
        read_header_line(words, source, &box);
        words_require_line(words, "the Atoms section");
    }

    const char *missing = source->atoms == 0   ? "N atoms"
                          : source->types == 0 ? "N atom types"
                                               : data_box_missing(&box);
    if (missing)
        lines_refuse(
            &words->lines,
            "the header ends here without a line \"%s\". Add one below the title, which is "
            "line 1.%s",
            missing, source->atoms == 0 ? OTHER_FORMAT : "");
    data_box_finish(words, &box, source);
}

static int type_labelled(const struct words *words, const struct md_source *source)
{
    const size_t length = strcspn(words->rest, " \t");
    for (int type = 0; type < source->types; type++)
        if (length > 0 && strlen(source->name[type]) == length &&
            strncmp(source->name[type], words->rest, length) == 0)
            return type;
    return -1;
}

int data_read_type(struct words *words, const struct md_source *source)
{
    const int type = starts_with_a_letter(words) ? type_labelled(words, source) : -1;
    if (type < 0)
        return (int)words_integer(words, "the type", 1, source->types) - 1;
    words_text(words, "the type");
    return type;
}

void data_next_entry(struct words *words, const char *section, int64_t entry, int64_t entries)
{
    if (!words_next_line(words) ||
        (starts_with_a_letter(words) && !strpbrk(words->rest, "0123456789")))
        lines_refuse(&words->lines,
                     "the %s section ends after %" PRId64 " lines, but the header asks for %" PRId64
                     ". Was the file cut short?",
                     section, entry, entries);
}

static void set_name(struct md_source *source, int type, const char *name)
{
    if (!*source->name[type])
        snprintf(source->name[type], MD_NAME_BYTES, "%.*s", (int)strcspn(name, " \t"), name);
}

/* ASE and OVITO name the element in the comment. */
static void read_mass(struct words *words, struct md_source *source)
{
    const int type = data_read_type(words, source);
    data_refuse_repeat_if(words, !isnan(source->mass[type]), "this type");
    source->mass[type] = words_real(words, "the mass", 1 / LARGEST, LARGEST);
    set_name(source, type, words->comment);
}

static void read_label(struct words *words, struct md_source *source)
{
    const int type = data_read_type(words, source);
    set_name(source, type, words_text(words, "the label"));
}

static void read_coefficients(struct words *words, struct md_source *source, int a, int b)
{
    struct lj_pair pair = {.cutoff = NAN};
    data_refuse_repeat_if(words, !isnan(source->pair[a][b].sigma), "this type");
    pair.epsilon = words_real(words, "epsilon", 0, LARGEST);
    pair.sigma = words_real(words, "sigma", 0, LARGEST);
    if (words_left(words) > 0)
        pair.cutoff = words_real(words, "the cutoff", 1 / LARGEST, LARGEST);
    source->pair[a][b] = source->pair[b][a] = pair;
}

static void read_like_pair(struct words *words, struct md_source *source)
{
    const int type = data_read_type(words, source);
    read_coefficients(words, source, type, type);
}

static void read_any_pair(struct words *words, struct md_source *source)
{
    const int first = data_read_type(words, source);
    read_coefficients(words, source, first, data_read_type(words, source));
}

/* Past the first of these that starts the text, if any does. */
static const char *skip_one_of(const char *text, const char *const parts[])
{
    for (; *parts; parts++)
        if (strncasecmp(text, *parts, strlen(*parts)) == 0)
            return text + strlen(*parts);
    return text;
}

/* The comment of a heading names the pair style. Without charges its Coulomb part does nothing,
 * and nor does an accelerator's suffix. */
static void refuse_other_styles(const struct words *words)
{
    static const char *const styles[] = {
        "lj/cut/coul/cut", "lj/cut/coul/long", "lj/cut/coul/msm", "lj/cut/coul/debye",
        "lj/cut/coul/dsf", "lj/cut/coul/wolf", "lj/cut",          NULL};
    static const char *const suffixes[] = {"/opt", "/omp", "/gpu", "/kk", "/intel", NULL};
    if (!*skip_one_of(skip_one_of(words->comment, styles), suffixes))
        return;
    lines_refuse(
        &words->lines,
        "the pair style %.80s is not supported, only lj/cut. Remove the section, and give the "
        "coefficients in the input.",
        words->comment);
}

bool data_read_type_section(struct words *words, struct md_source *source, bool lennard_jones)
{
    const int types = source->types;
    const struct section {
        const char *heading;
        int words, entries;
        bool coefficients;
        void (*read)(struct words *words, struct md_source *source);
    } sections[] = {{"Masses", 1, types, false, read_mass},
                    {"Atom Type Labels", 3, types, false, read_label},
                    {"Pair Coeffs", 2, types, true, read_like_pair},
                    {"PairIJ Coeffs", 2, types * (types + 1) / 2, true, read_any_pair},
                    {0}},
      *section = sections;
    while (section->heading && !data_has_form(words, section->words, section->heading))
        section++;
    if (section->coefficients && lennard_jones)
        refuse_other_styles(words);
    const bool coulomb = section->coefficients && strcasestr(words->comment, "/coul/");

    for (int entry = 0; entry < section->entries; entry++) {
        data_next_entry(words, section->heading, entry, section->entries);
        if (section->coefficients && !lennard_jones)
            continue;
        section->read(words, source);
        if (coulomb && words_left(words) > 0)
            words_real(words, "the cutoff of charges", 0, LARGEST);
        if (words_left(words) > 0)
            lines_refuse(&words->lines, "\"%.80s\" is more than a line of %s takes. Remove it.",
                         words->rest, section->heading);
    }
    return section->heading;
}

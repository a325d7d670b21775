#include "workloads/md/eam_file.h"

#include "base/memory.h"
#include "base/words.h"

#include <ctype.h>
#include <stdlib.h>

enum { FEWEST_KNOTS = 6, MOST_KNOTS = 1000000 };
static const double LARGEST = 1e30;

/* Hartree times Bohr radius in eV Angstrom, as rounded when the .eam tables were fitted. */
static const double CHARGE_SQUARED = 27.2 * 0.529;

/* The first lines are remarks, even if blank. Blank lines among them may also have been added. */
static void skip_comments(struct words *words, int lines)
{
    int skipped = 0;
    do
        words_require_line(words, "its header");
    while (skipped++ < lines &&
           (words->lines.number <= lines || !isdigit((unsigned char)*words->rest)));
}

static void read_names(struct words *words, struct eam_file *file)
{
    file->elements = (int)words_integer(words, "the number of elements", 1, EAM_MAX_ELEMENTS);
    if (words_left(words) != file->elements)
        lines_refuse(&words->lines,
                     "this line should name %d elements, and names %d. Correct it, or "
                     "set [md] eam_format.",
                     file->elements, words_left(words));
    for (int index = 0; index < file->elements; index++)
        snprintf(file->element[index].name, MD_NAME_BYTES, "%s", words_text(words, "a name"));
}

/* The lattice is only a remark, which not all files make. */
static void read_element(struct words *words, struct eam_element *element)
{
    words_integer(words, "the atomic number", 0, 1000);
    element->mass = words_real(words, "the mass", 1 / LARGEST, LARGEST);
    if (words_left(words) > 0)
        element->lattice_constant = words_real(words, "the lattice constant", 0, LARGEST);
    if (words_left(words) > 0)
        snprintf(element->lattice, MD_NAME_BYTES, "%s", words_text(words, "the lattice"));
}

static void read_knots(struct words *words, struct eam_file *file)
{
    words_require_line(words, "the line Nrho, drho, Nr, dr, cutoff");
    file->density.count = (int)words_integer(words, "Nrho", FEWEST_KNOTS, MOST_KNOTS);
    file->density.spacing = words_real(words, "drho", 1 / LARGEST, LARGEST);
    file->distance.count = (int)words_integer(words, "Nr", FEWEST_KNOTS, MOST_KNOTS);
    file->distance.spacing = words_real(words, "dr", 1 / LARGEST, LARGEST);
    file->cutoff = words_real(words, "the cutoff", 1 / LARGEST, LARGEST);
    if (*words->rest)
        lines_refuse(&words->lines, "\"%.80s\" follows the cutoff. Remove it, or put # before it.",
                     words->rest);
}

/* They start on a new line, and may be spread over lines in any way. */
static void read_values(struct words *words, struct eam_file *file, int64_t count)
{
    const int64_t end = file->value_count + count;
    do {
        words_require_line(words, "the values that its header promises");
        file->values = memory_resize(
            file->values, round_up(file->value_count + words_left(words), 1 << 16), sizeof(double));
        while (*words->rest && file->value_count < end)
            file->values[file->value_count++] = words_real(words, "a value", -LARGEST, LARGEST);
    } while (file->value_count < end);
    if (*words->rest)
        lines_refuse(&words->lines, "there are more values than the header promises. Correct its "
                                    "counts, or set [md] eam_format.");
}

/* Of one element, with its embedding function. */
static int64_t values_per_element(const struct eam_file *file)
{
    const int densities = file->format == EAM_FS ? file->elements : 1;
    return file->density.count + (int64_t)densities * file->distance.count;
}

/* The file has the embedding, an effective charge, and the density. That becomes an alloy's order.
 */
static void read_single(struct words *words, struct eam_file *file)
{
    file->elements = 1;
    skip_comments(words, 1);
    read_element(words, &file->element[0]);
    read_knots(words, file);
    read_values(words, file, values_per_element(file) + file->distance.count);
    double *second = file->values + file->density.count, *third = second + file->distance.count;
    for (int knot = 0; knot < file->distance.count; knot++) {
        const double charge = second[knot];
        second[knot] = third[knot];
        third[knot] = CHARGE_SQUARED * charge * charge;
    }
}

static void read_several(struct words *words, struct eam_file *file)
{
    skip_comments(words, 3);
    read_names(words, file);
    read_knots(words, file);
    for (int index = 0; index < file->elements; index++) {
        words_require_line(words, "the next element");
        read_element(words, &file->element[index]);
        read_values(words, file, values_per_element(file));
    }
    read_values(words, file,
                (int64_t)file->elements * (file->elements + 1) / 2 * file->distance.count);
}

struct eam_file eam_file_read(const char *path, enum eam_format format)
{
    struct eam_file file = {.format = format};
    struct words words = words_open(path);
    if (format == EAM_SINGLE)
        read_single(&words, &file);
    else
        read_several(&words, &file);
    if (words_next_line(&words))
        lines_refuse(&words.lines,
                     "the table has ended, but the file goes on. Correct the header's "
                     "counts, or set [md] eam_format.");
    words_close(&words);
    return file;
}

void eam_file_destroy(struct eam_file *file)
{
    free(file->values);
    file->values = NULL;
}

const double *eam_file_embedding(const struct eam_file *file, int element)
{
    return file->values + element * values_per_element(file);
}

const double *eam_file_density(const struct eam_file *file, int giver, int getter)
{
    return eam_file_embedding(file, giver) + file->density.count +
           (file->format == EAM_FS ? (int64_t)getter * file->distance.count : 0);
}

const double *eam_file_r_times_pair(const struct eam_file *file, int a, int b)
{
    const int64_t high = max64(a, b), pair = high * (high + 1) / 2 + min64(a, b);
    return eam_file_embedding(file, file->elements) + pair * file->distance.count;
}

/* LAMMPS leaves out the last knot of a .eam file. */
int eam_file_knots_used(const struct eam_file *file, struct eam_knots knots)
{
    return knots.count - (file->format == EAM_SINGLE);
}

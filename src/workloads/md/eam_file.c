#include "workloads/md/eam_file.h"

#include "base/memory.h"
#include "base/words.h"
#include "workloads/md/periodic_table.h"
#include "workloads/md/title.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_KNOTS = 6, MOST_KNOTS = 1000000, MOST_KNOTS_OF_ALL_PAIRS = 20000000 };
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
    file->elements = (int)words_integer(words, "the number of elements", 1, MD_MAX_ELEMENTS);
    if (words_left(words) != file->elements)
        lines_refuse(&words->lines,
                     "this line should name %d elements, and names %d. Correct it, or "
                     "set [md] eam_format.",
                     file->elements, words_left(words));
    for (int index = 0; index < file->elements; index++)
        snprintf(file->element[index].name, MD_NAME_BYTES, "%s", words_text(words, "a name"));
}

/* Returns the atomic number. The lattice is only a remark, which not all files make. */
static int read_element(struct words *words, struct md_element *element)
{
    const int number = (int)words_integer(words, "the atomic number", 0, 1000);
    element->mass = words_real(words, "the mass", 1 / LARGEST, LARGEST);
    if (words_left(words) > 0)
        element->lattice_constant = words_real(words, "the lattice constant", 0, LARGEST);
    if (words_left(words) > 0)
        snprintf(element->lattice, MD_NAME_BYTES, "%s", words_text(words, "the lattice"));
    return number;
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
    if ((int64_t)file->elements * file->elements * file->distance.count > MOST_KNOTS_OF_ALL_PAIRS)
        lines_refuse(&words->lines,
                     "Nr times the square of the number of elements is past its limit of %d. Use a "
                     "table with fewer of either.",
                     MOST_KNOTS_OF_ALL_PAIRS);
}

/* Of one element, after its embedding function. */
static int densities_per_element(const struct eam_file *file)
{
    return file->format == EAM_FS ? file->elements : 1;
}

static int64_t values_per_element(const struct eam_file *file)
{
    return file->density.count + (int64_t)densities_per_element(file) * file->distance.count;
}

static int pairs_of(const struct eam_file *file)
{
    return file->elements * (file->elements + 1) / 2;
}

/* Whether the next lines have exactly so many words. */
static bool lines_hold(struct words *words, int64_t count)
{
    while (count > 0 && words_next_line(words))
        count -= words_left(words);
    return count == 0;
}

/* Whether the lines after this one have just the values that the header promises. */
static bool has_no_spare_values(const struct words *at_knots, const struct eam_file *file)
{
    struct words words = words_open(at_knots->lines.path);
    while (words.lines.number < at_knots->lines.number)
        words_require_line(&words, "its header");
    const bool single = file->format == EAM_SINGLE;
    bool exact = true;
    for (int element = 0; element < file->elements && !single; element++)
        exact = exact && words_next_line(&words) && lines_hold(&words, values_per_element(file));
    exact = exact && lines_hold(&words, (single ? values_per_element(file) : 0) +
                                            (int64_t)pairs_of(file) * file->distance.count);
    exact = exact && !words_next_line(&words);
    words_close(&words);
    return exact;
}

/* In a table with no spare values, a function may start anywhere in a line. In any other, as in
 * LAMMPS, the rest of the line on which a function ends is dropped. If its lines before that are
 * uneven, the spare value may as well be an earlier function's, on a line of its own. */
static void read_function(struct words *words, struct eam_file *file, int knots, bool exact)
{
    file->values = memory_resize(file->values, file->value_count + knots, sizeof(double));
    int width = 0;
    bool uneven = false;
    for (int left = knots; left > 0; left--) {
        if (!*words->rest) {
            words_require_line(words, "the values that its header promises");
            const int count = words_left(words);
            uneven = uneven || (width > 0 && count != width && count < left);
            width = count;
        }
        file->values[file->value_count++] = words_real(words, "a value", -LARGEST, LARGEST);
    }
    if (!exact && uneven && *words->rest)
        lines_refuse(&words->lines, "there are more values than the header promises. Correct its "
                                    "counts, or set [md] eam_format.");
    if (!exact)
        words->rest += strlen(words->rest);
}

static void read_functions(struct words *words, struct eam_file *file)
{
    const bool exact = has_no_spare_values(words, file);
    for (int element = 0; element < file->elements; element++) {
        if (file->format != EAM_SINGLE) {
            words_require_line(words, "the next element");
            read_element(words, &file->element[element]);
            words->rest += strlen(words->rest);
        }
        read_function(words, file, file->density.count, exact);
        for (int density = 0; density < densities_per_element(file); density++)
            read_function(words, file, file->distance.count, exact);
    }
    for (int pair = 0; pair < pairs_of(file); pair++)
        read_function(words, file, file->distance.count, exact);
}

/* The file has the embedding, an effective charge, and the density. That becomes an alloy's order.
 */
static void read_single(struct words *words, struct eam_file *file)
{
    struct md_element *element = &file->element[0];
    file->elements = 1;
    skip_comments(words, 1);
    const int number = read_element(words, element);
    /* Some writers put 1 for any element. */
    const bool is_meant = number > 1 && number <= HEAVIEST_ELEMENT;
    snprintf(element->name, MD_NAME_BYTES, "%s",
             element_symbol(is_meant ? number : element_with_mass(element->mass)));
    read_knots(words, file);
    read_functions(words, file);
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
    read_functions(words, file);
}

static void scale_energies(struct eam_file *file, double factor)
{
    const int64_t per_element = values_per_element(file),
                  pairs_start = file->elements * per_element;
    for (int64_t at = 0; at < file->value_count; at++)
        if (at >= pairs_start || at % per_element < file->density.count)
            file->values[at] *= factor;
}

struct eam_file eam_file_read(const char *path, enum eam_format format)
{
    const double to_electronvolts = title_to_electronvolts(path);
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
    scale_energies(&file, to_electronvolts);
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

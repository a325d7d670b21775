#include "workloads/md/data_style.h"

#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static const double LARGEST = 1e30, ROUNDING_OF_A_CHARGE = 1e-10;

/* A file that names no style has the first that fits. That is safe: where the line of another has
 * as many values, the place of the charge holds a type or a density, which is not 0. */
static const struct atom_style STYLES[] = {{"atomic", false, false}, {"charge", false, true},
                                           {"full", true, true},     {"molecular", true, false},
                                           {"bond", true, false},    {"angle", true, false}};

static int values_of(const struct atom_style *style)
{
    return 5 + style->molecule + style->charge;
}

static bool fits(const struct words *words, const struct atom_style *style)
{
    const int more = words_left(words) - values_of(style);
    return more == 0 || more == 3;
}

const struct atom_style *data_style_named(const struct words *words)
{
    for (int index = 0; index < LENGTH(STYLES); index++) {
        const size_t length = strlen(STYLES[index].name);
        if (strncasecmp(words->comment, STYLES[index].name, length) == 0 &&
            !isalpha((unsigned char)words->comment[length]))
            return &STYLES[index];
    }
    if (*words->comment)
        lines_refuse(&words->lines,
                     "the atom style %.80s is not supported. Write the file in atomic style.",
                     words->comment);
    return NULL;
}

const struct atom_style *data_style_shown(const struct words *words)
{
    for (int index = 0; index < LENGTH(STYLES); index++)
        if (fits(words, &STYLES[index]))
            return &STYLES[index];
    return &STYLES[0];
}

bool data_style_has_images(const struct words *words, const struct atom_style *style)
{
    if (!fits(words, style))
        lines_refuse(&words->lines,
                     "this atom has %d values. The atom style %s takes: id, %stype, %sx, y, z, and "
                     "perhaps three image flags.",
                     words_left(words), style->name, style->molecule ? "molecule, " : "",
                     style->charge ? "charge, " : "");
    return words_left(words) > values_of(style);
}

void data_style_read_charge(struct words *words)
{
    const double charge = words_real(words, "the charge", -LARGEST, LARGEST);
    if (fabs(charge) > ROUNDING_OF_A_CHARGE)
        lines_refuse(
            &words->lines,
            "this atom has the charge %g, and charges are not supported. Set them to 0. If "
            "the column is no charge, name the style, as in \"Atoms # molecular\".",
            charge);
}

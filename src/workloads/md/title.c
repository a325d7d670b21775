#include "workloads/md/title.h"

#include "base/lines.h"
#include "base/memory.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* The factor of LAMMPS, from real units to metal. */
static const double KCAL_PER_MOL_IN_EV = 1 / 23.060549;

static const char *style_at(const char *text)
{
    static const char *const styles[] = {"lj",  "real",     "metal", "si",
                                         "cgs", "electron", "micro", "nano"};
    for (int index = 0; index < LENGTH(styles); index++) {
        const size_t length = strlen(styles[index]);
        if (strncasecmp(text, styles[index], length) == 0 && !isalpha((unsigned char)text[length]))
            return styles[index];
    }
    return "";
}

/* A tag, which has = or :, goes before the words of a sentence. */
const char *title_units(const char *path)
{
    struct lines lines = lines_open(path);
    const char *units = "", *at = lines_next(&lines);
    while (at && (at = strcasestr(at, "units"))) {
        at += strlen("units");
        const size_t gap = strspn(at, " \t=:");
        const char *style = style_at(at + gap);
        if (*style && (!*units || strcspn(at, "=:") < gap))
            units = style;
    }
    lines_close(&lines);
    return units;
}

double title_to_electronvolts(const char *path)
{
    const char *units = title_units(path);
    const bool real = strcmp(units, "real") == 0;
    if (*units && !real && strcmp(units, "metal") != 0)
        fail(STATUS_BAD_INPUT,
             "%s: the first line says that the table is in %s units, and only metal and real are "
             "supported. Convert it to eV and Angstrom.",
             path, units);
    return real ? KCAL_PER_MOL_IN_EV : 1;
}

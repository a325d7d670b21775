#include "run/series.h"

#include "base/files.h"
#include "base/lines.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static char *series_path(const char *folder)
{
    return text_format("%s/series.csv", folder);
}

static bool has_column(const char *heading, const char *name)
{
    char *all = text_format(",%s,", heading), *one = text_format(",%s,", name);
    const bool found = strstr(all, one);
    free(one);
    free(all);
    return found;
}

static char *read_heading(const char *path)
{
    struct lines lines = lines_open(path);
    const char *first = lines_next(&lines);
    char *heading = text_copy(first ? first : "");
    lines_close(&lines);
    return heading;
}

/* Add `names` to the heading, and `blanks` to every row. */
static void widen(const char *path, const char *names, const char *blanks)
{
    struct lines lines = lines_open(path);
    FILE *file = file_begin(path);
    const char *more = names;
    for (const char *line; (line = lines_next(&lines)); more = blanks)
        fprintf(file, "%s%s\n", line, more);
    lines_close(&lines);
    file_commit(file, path);
}

/* A restart may have other observables than the rows before it. Columns are only ever added. */
static char *heading_for(const char *path, const struct measurement *measurement)
{
    if (!file_exists(path))
        file_write(path, "step,time\n");
    char *heading = read_heading(path), *names = NULL, *blanks = NULL;
    for (int index = 0; index < measurement->observable_count; index++)
        if (!has_column(heading, measurement->observables[index].name)) {
            text_append(&names, ",%s", measurement->observables[index].name);
            text_append(&blanks, ",nan");
        }
    if (names) {
        widen(path, names, blanks);
        text_append(&heading, "%s", names);
    }
    free(blanks);
    free(names);
    return heading;
}

static double value_named(const struct measurement *measurement, const char *name)
{
    for (int index = 0; index < measurement->observable_count; index++)
        if (strcmp(measurement->observables[index].name, name) == 0)
            return measurement->observables[index].value;
    return NAN;
}

void series_append(const char *folder, int64_t step, double time,
                   const struct measurement *measurement)
{
    char *path = series_path(folder), *heading = heading_for(path, measurement);
    char *text = text_format("%" PRId64 ",%.15g", step, time), *rest = heading;
    for (int column = 0; rest; column++) {
        const char *name = strsep(&rest, ",");
        if (column >= 2)
            text_append(&text, ",%.17g", value_named(measurement, name));
    }
    text_append(&text, "\n");
    file_append(path, text);
    free(text);
    free(heading);
    free(path);
}

void series_remove_after(const char *folder, int64_t step)
{
    char *path = series_path(folder);
    char *text = step >= 0 ? file_read(path) : NULL;
    char *end = text ? strchr(text, '\n') : NULL;
    if (end) {
        /* A row without its newline was cut short by a kill. */
        while (strchr(end + 1, '\n') && strtoll(end + 1, NULL, 10) <= step)
            end = strchr(end + 1, '\n');
        end[1] = '\0';
        file_write(path, text);
    } else {
        file_remove(path);
    }
    free(text);
    free(path);
}

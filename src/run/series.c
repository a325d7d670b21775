#include "run/series.h"

#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A spreadsheet runs what looks like a formula, unless an apostrophe comes first. */
static bool is_formula(const char *text)
{
    text += strspn(text, " \t\n\v\f\r");
    return *text && strchr("=+-@", *text);
}

/* A name as the heading has it. One that looks guarded already is guarded too, so that no two names
 * become one. */
static char *cell_of(const char *name)
{
    const char *quote = strpbrk(name, ",\"") ? "\"" : "";
    char *cell = text_format("%s%s", quote, is_formula(name + strspn(name, "'")) ? "'" : "");
    for (const char *at = name; *at; at++)
        text_append(&cell, "%s%c", *at == '"' ? "\"" : "", strchr("\r\n", *at) ? ' ' : *at);
    text_append(&cell, "%s", quote);
    return cell;
}

struct heading {
    char **cells;
    int count;
};

static void add_cell(struct heading *heading, char *cell)
{
    heading->cells = memory_resize(heading->cells, heading->count + 1, sizeof cell);
    heading->cells[heading->count++] = cell;
}

/* Returns whether a cell had to be guarded. */
static bool split_heading(const char *line, struct heading *heading)
{
    bool guarded = false;
    for (const char *end = line; *end; line = end + 1) {
        bool quoted = false;
        for (end = line; *end && (quoted || *end != ','); end++)
            quoted ^= *end == '"';
        guarded = guarded || is_formula(line);
        add_cell(heading,
                 text_format("%s%.*s", is_formula(line) ? "'" : "", (int)(end - line), line));
    }
    return guarded;
}

/* Write the heading, and the rows that remain in `lines` with `added` more cells each. */
static void rewrite(const struct folder *folder, const struct heading *heading, struct lines *lines,
                    int added)
{
    FILE *stream = folder_begin_text(folder, FILE_SERIES);
    for (int column = 0; column < heading->count; column++)
        fprintf(stream, "%s%c", heading->cells[column], column + 1 < heading->count ? ',' : '\n');
    for (const char *row; lines->file && (row = lines_next(lines));) {
        fputs(row, stream);
        for (int cell = 0; cell < added; cell++)
            fputs(",nan", stream);
        fputc('\n', stream);
    }
    folder_commit_text(folder, FILE_SERIES, stream);
}

/* The column of a name, which is added if there is none. */
static int column_of(struct heading *heading, const char *name)
{
    char *cell = cell_of(name);
    int column = 0;
    while (column < heading->count && strcmp(heading->cells[column], cell) != 0)
        column++;
    if (column == heading->count)
        add_cell(heading, cell);
    else
        free(cell);
    return column;
}

/* Find each observable's column, and return how many columns there are. A restart may have other
 * observables than the rows before it. Columns are only ever added. */
static int lay_out(const struct folder *folder, const struct measurement *measurement,
                   int columns[])
{
    const struct file file = {.kind = FILE_SERIES};
    char *path = catalog_path(folder_path(folder), file);
    const bool exists = catalog_owner(folder_path(folder), file) == OWNER_US;
    struct lines lines = exists ? lines_open(path) : (struct lines){0};
    struct heading heading = {0};
    const bool guarded = split_heading(exists ? lines_next(&lines) : "step,time", &heading);
    const int before = heading.count;
    for (int index = 0; index < measurement->observable_count; index++)
        columns[index] = column_of(&heading, measurement->observables[index].name);
    if (!exists || guarded || heading.count > before)
        rewrite(folder, &heading, &lines, heading.count - before);

    if (exists)
        lines_close(&lines);
    for (int column = 0; column < heading.count; column++)
        free(heading.cells[column]);
    free(heading.cells);
    free(path);
    return heading.count;
}

bool series_has_step(const struct folder *folder, int64_t step)
{
    const struct file file = {.kind = FILE_SERIES};
    if (catalog_owner(folder_path(folder), file) != OWNER_US)
        return false;
    char *path = catalog_path(folder_path(folder), file);
    char *start = text_format("%" PRId64 ",", step);
    struct lines lines = lines_open(path);
    bool found = false;
    for (const char *row; !found && (row = lines_next(&lines));)
        found = strncmp(row, start, strlen(start)) == 0;
    lines_close(&lines);
    free(start);
    free(path);
    return found;
}

void series_append(const struct folder *folder, int64_t step, double time,
                   const struct measurement *measurement)
{
    int columns[MEASUREMENT_MAX_ENTRIES];
    const int count = lay_out(folder, measurement, columns);
    char *row = text_format("%" PRId64 ",%.15g", step, time);
    for (int column = 2; column < count; column++) {
        double value = NAN;
        for (int index = 0; index < measurement->observable_count; index++)
            if (columns[index] == column)
                value = measurement->observables[index].value;
        text_append(&row, ",%.17g", value);
    }
    text_append(&row, "\n");
    folder_append(folder, FILE_SERIES, row);
    free(row);
}

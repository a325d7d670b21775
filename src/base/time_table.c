#include "base/time_table.h"

#include "base/lines.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* So that no difference of two values overflows. */
static const double LARGEST = 1e100;

struct row {
    int count; /* without the empty fields at its end, which spreadsheets leave */
    char *fields[TIME_TABLE_MAX_COLUMNS];
};

static char *unquote(char *field)
{
    const size_t length = strlen(field);
    if (length < 2 || !strchr("\"'", *field) || field[length - 1] != *field)
        return field;
    field[length - 1] = '\0';
    return text_trim(field + 1);
}

static struct row split(const struct lines *lines, char *line)
{
    struct row row = {0};
    bool quoted = false;
    for (int index = 0; line; index++) {
        char *end = line;
        for (; *end && (quoted || *end != ','); end++)
            quoted ^= *end == '"';
        char *next = *end ? end + 1 : NULL;
        *end = '\0';
        char *field = unquote(text_trim(line));
        if (index < TIME_TABLE_MAX_COLUMNS)
            row.fields[index] = field;
        else if (*field)
            lines_refuse(lines, "this has over %d columns. Remove those that are not needed.",
                         TIME_TABLE_MAX_COLUMNS);
        row.count = *field ? index + 1 : row.count;
        line = next;
    }
    return row;
}

/* Such as #N/A, #DIV/0! or ###, which would pass for a comment and hide its row. */
static bool starts_with_cell_error(const char *line)
{
    const size_t length = strspn(line, "#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?");
    return line[0] == '#' && length > 2 && line[1] != '0' && line[length] == ',' &&
           strpbrk(line + length, "#0123456789");
}

/* Without fields after the last. */
static struct row next_row(struct lines *lines)
{
    char *line;
    while ((line = lines_next(lines))) {
        if (starts_with_cell_error(line))
            lines_refuse(lines,
                         "the time is a spreadsheet's error, %.*s. Mend the row, or remove it.",
                         (int)strcspn(line, ","), line);
        lines_cut_comment(line);
        if (strpbrk(line, ";\t") && !strchr(line, ','))
            lines_refuse(lines, "the columns are not separated by commas. Save the file as CSV "
                                "with commas, and with decimal points.");
        const struct row row = split(lines, line);
        if (row.count > 0)
            return row;
    }
    return (struct row){0};
}

static void read_heading(struct time_table *table, struct lines *lines, const char *allowed)
{
    const struct row row = next_row(lines);
    if (row.count == 0)
        fail(STATUS_BAD_INPUT, "%s is empty. A time table needs a heading, and rows.", lines->path);
    for (int column = 0; column < row.count; column++) {
        const char *name = text_lower(row.fields[column]);
        if (column == 0 && strcmp(name, "time") != 0)
            lines_refuse(lines,
                         "the first column is headed \"%.80s\". Begin the file with a heading of "
                         "names separated by commas, of which the first is time.",
                         name);
        if (time_table_find(table, name) >= 0)
            lines_refuse(lines, "two columns are headed \"%.80s\". Remove one.", name);
        if (column > 0 && allowed && !text_find_word(allowed, name))
            lines_refuse(lines, "a column is headed \"%.80s\". Those after time may be: %s.", name,
                         allowed);
        table->names[table->columns++] = text_copy(name);
    }
    if (row.count == 1 || (!allowed && row.count > 2))
        lines_refuse(lines, "%d columns follow time. Give %s.", row.count - 1,
                     allowed ? "at least one" : "exactly one");
}

static void add_row(struct time_table *table, const struct lines *lines, const struct row *row)
{
    if (row->count != table->columns)
        lines_refuse(lines,
                     "this row has %d values, and the heading has %d columns. Give one value for "
                     "each, with a decimal point and not a comma.",
                     row->count, table->columns);
    if (table->rows == TIME_TABLE_MAX_ROWS)
        lines_refuse(lines, "the table is over the limit of %d rows. Thin it out.",
                     TIME_TABLE_MAX_ROWS);
    for (int column = 0; column < table->columns; column++) {
        double value;
        const char *problem = number_parse_real(row->fields[column], &value);
        if (problem || fabs(value) > LARGEST)
            lines_refuse(lines, "\"%.80s\", for %.80s, %s.", row->fields[column],
                         table->names[column], problem ? problem : "is over 1e100 in size");
        table->values[column] = memory_grow(table->values[column], table->rows, sizeof value);
        table->values[column][table->rows] = value;
        if (column == 0 && table->rows > 0 && value <= table->values[0][table->rows - 1])
            lines_refuse(lines,
                         "time = %.15g is not later than the row before, at %.15g. Sort the rows "
                         "by time, and give a jump two times that differ a little.",
                         value, table->values[0][table->rows - 1]);
    }
    table->rows++;
}

struct time_table time_table_read(const char *path, const char *allowed)
{
    struct time_table table = {0};
    struct lines lines = lines_open(path);
    read_heading(&table, &lines, allowed);
    for (struct row row = next_row(&lines); row.count > 0; row = next_row(&lines))
        add_row(&table, &lines, &row);
    if (table.rows == 0)
        lines_refuse(&lines, "the table has a heading and no rows. Add at least one.");
    lines_close(&lines);
    return table;
}

void time_table_destroy(struct time_table *table)
{
    for (int column = 0; column < table->columns; column++) {
        free(table->names[column]);
        free(table->values[column]);
    }
    *table = (struct time_table){0};
}

int time_table_find(const struct time_table *table, const char *name)
{
    for (int column = 0; column < table->columns; column++)
        if (strcmp(table->names[column], name) == 0)
            return column;
    return -1;
}

struct time_column time_table_column(const struct time_table *table, int column)
{
    return (struct time_column){table->values[0], table->values[column], table->rows};
}

/* A user's CSV file with a heading, whose first column is `time`. Each rank reads the file itself.
 * Problems end the run with STATUS_BAD_INPUT. */
#pragma once

#include "physics/time_column.h"

enum { TIME_TABLE_MAX_COLUMNS = 16, TIME_TABLE_MAX_ROWS = 2000000 };

/* Column 0 is the time. A table of all zeros is empty, and may be destroyed. */
struct time_table {
    int columns;
    int64_t rows;
    char *names[TIME_TABLE_MAX_COLUMNS];    /* in lower case */
    double *values[TIME_TABLE_MAX_COLUMNS]; /* `rows` of each */
};

/* `allowed` has the names that may follow `time`, separated by spaces. With NULL, exactly one
 * column must follow, of any name. */
struct time_table time_table_read(const char *path, const char *allowed);
void time_table_destroy(struct time_table *table);

/* The number of a column, or -1. */
int time_table_find(const struct time_table *table, const char *name);

/* It borrows the table's arrays. */
struct time_column time_table_column(const struct time_table *table, int column);

/* One column of a time table: linear between its rows, and held at both ends. */
#pragma once

#include "portable.h"

struct time_column {
    const double *times, *values; /* the times rise */
    int64_t rows;                 /* at least one */
};

/* The last row that is not later than `time`, or else the first. */
SHARED_INLINE int64_t time_column_row(struct time_column column, double time)
{
    int64_t first = 0, last = column.rows - 1;
    while (first < last) {
        const int64_t middle = (first + last + 1) / 2;
        if (column.times[middle] <= time)
            first = middle;
        else
            last = middle - 1;
    }
    return first;
}

SHARED_INLINE double time_column_at(struct time_column column, double time)
{
    const int64_t row = time_column_row(column, time);
    const double *times = column.times + row, *values = column.values + row;
    if (row == column.rows - 1 || time <= times[0])
        return values[0];
    return values[0] + (values[1] - values[0]) * ((time - times[0]) / (times[1] - times[0]));
}

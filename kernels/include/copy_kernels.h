/* Copying values through lists of indices. The one kernel serves ghost cells, ghost particles,
 * migration and sorting: within a device, and as the packing and unpacking of messages. */
#pragma once

#include "device.h"

enum { COPY_MAX_COLUMNS = 24 };

/* How a value changes in a periodic image. 0, 1 and 2 are the coordinates along those axes. */
enum { SHIFT_POINT = 3, SHIFT_NONE };

struct column_copying {
    char *to;
    const char *from;
    int16_t bytes; /* of a value: 4, 8 or 16, and aligned to that */
    int16_t shift;
    int32_t offset; /* the bytes of the columns before */
};

/* Where the items lie in the columns: item k is entry index[k], or without a list entry k. */
struct entries {
    const void *index;
    int64_t stride; /* bytes between entries; 0 for each column's own size */
};

/* All pointers are to device memory. An item from a negative entry gets all its bits set. */
struct copying {
    struct column_copying column[COPY_MAX_COLUMNS];
    int columns, item_bytes;
    struct entries from, to;
    bool wide; /* indices are int64_t, and not int32_t */

    const uint8_t *image; /* that each item is shifted into, beside to.index; may be NULL */
    double length[3];
    uint32_t length_in_ticks[3];
};

static inline void copying_add(struct copying *copy, void *to, const void *from, int bytes,
                               int shift)
{
    const struct column_copying column = {(char *)to, (const char *)from, (int16_t)bytes,
                                          (int16_t)shift, copy->item_bytes};
    copy->column[copy->columns++] = column;
    copy->item_bytes += bytes;
}

/* From an array to itself. */
static inline void copying_add_array(struct copying *copy, void *array, int bytes)
{
    copying_add(copy, array, array, bytes, SHIFT_NONE);
}

C_LINKAGE void copy_columns(const struct copying *copy, int64_t items, enum stream stream);

/* Some columns of one particle, side by side, as they are sent. */
#pragma once

#include "particles/particles.h"

struct record {
    struct particle_copying columns; /* from and to the columns themselves */
    int offset[COPY_MAX_COLUMNS];
    int bytes;
};

/* Larger values come first, and equal ones in the order of their columns. It holds pointers to the
 * columns, so it lasts until they move. */
struct record record_of_columns(const struct particles *particles, column_set set);

/* For any device array of 4-byte values. */
struct record record_of_array(int32_t *array);

/* Where a column of the record lies in it. */
int record_offset(const struct record *record, const struct particles *particles, int column);

/* Copy the listed entries into `count` records in device memory, or out of them, or to other
 * entries. What is written is shifted into the list's images, if it has any. */
void record_pack(const struct record *record, void *packed, const int32_t *from, int64_t count,
                 enum stream stream);
void record_unpack(const struct record *record, struct index_list to, const void *packed,
                   int64_t count, enum stream stream);
void record_duplicate(const struct record *record, struct index_list to, const int32_t *from,
                      int64_t count, enum stream stream);

/* Out of records, to the entries from `first` on, in the main stream. */
void record_unpack_from(const struct record *record, int64_t first, const void *packed,
                        int64_t count);

/* Some columns of one particle, side by side, as they go to any rank or to the host. */
#pragma once

#include "particles/particles.h"

struct record {
    struct copying columns;
    int bytes;
};

/* Larger values come first, and equal ones in the order of their columns. It holds pointers to the
 * columns, so it lasts until they move. */
struct record record_of_columns(const struct particles *particles, column_set set);

/* Where a column of the record lies in it. */
int record_offset(const struct record *record, const struct particles *particles, int column);

/* Copy the listed particles into `count` records in device memory, or those to the particles from
 * `first` on. Both work in the main stream. */
void record_pack(const struct record *record, void *packed, const int32_t *from, int64_t count);
void record_unpack(const struct record *record, int64_t first, const void *packed, int64_t count);

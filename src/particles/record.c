#include "particles/record.h"

struct record record_of_columns(const struct particles *particles, column_set set)
{
    const struct copying columns = particles_copying(particles, set);
    return (struct record){columns,
                           (int)round_up(columns.item_bytes, max64(columns.column[0].bytes, 1))};
}

int record_offset(const struct record *record, const struct particles *particles, int column)
{
    const struct column_copying *one = record->columns.column;
    while (one->from != particles_column(particles, column))
        one++;
    return one->offset;
}

void record_pack(const struct record *record, void *packed, const int32_t *from, int64_t count)
{
    struct copying copy = record->columns;
    for (struct column_copying *one = copy.column; one < copy.column + copy.columns; one++)
        one->to = (char *)packed + one->offset;
    copy.to.stride = record->bytes;
    copy.from.index = from;
    copy_columns(&copy, count, STREAM_MAIN);
}

void record_unpack(const struct record *record, int64_t first, const void *packed, int64_t count)
{
    struct copying copy = record->columns;
    for (struct column_copying *one = copy.column; one < copy.column + copy.columns; one++) {
        one->from = (const char *)packed + one->offset;
        one->to += first * one->bytes;
    }
    copy.from.stride = record->bytes;
    copy_columns(&copy, count, STREAM_MAIN);
}

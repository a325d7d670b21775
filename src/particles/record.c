#include "particles/record.h"

static int shift_of(int column)
{
    if (column >= PARTICLE_POSITION && column < PARTICLE_POSITION + 3)
        return column - PARTICLE_POSITION;
    return column == PARTICLE_POINT ? SHIFT_POINT : SHIFT_NONE;
}

static void add_column(struct record *record, void *data, int bytes, int shift)
{
    const int at = record->columns.columns++;
    if (at == COPY_MAX_COLUMNS)
        fail(STATUS_FAILED, "internal error: a record has too many columns");
    record->columns.column[at].from = record->columns.column[at].to = data;
    record->columns.column[at].bytes = bytes;
    record->columns.column[at].shift = shift;
    record->offset[at] = record->bytes;
    record->bytes += bytes;
}

struct record record_of_columns(const struct particles *particles, column_set set)
{
    struct record record = {0};
    for (int bytes = 16; bytes >= 4; bytes /= 2)
        for (int column = 0; column < PARTICLE_MAX_COLUMNS; column++)
            if (set >> column & 1 && particles->bytes[column] == bytes)
                add_column(&record, particles_column(particles, column), bytes, shift_of(column));
    record.bytes = (int)round_up(record.bytes, max64(record.columns.column[0].bytes, 1));

    const struct space *space = &particles->space;
    for (int axis = 0; axis < 3; axis++) {
        record.columns.length[axis] = space->length[axis];
        record.columns.length_in_ticks[axis] = space_ticks(space, space->length[axis]);
    }
    return record;
}

struct record record_of_array(int32_t *array)
{
    struct record record = {0};
    add_column(&record, array, sizeof *array, SHIFT_NONE);
    return record;
}

int record_offset(const struct record *record, const struct particles *particles, int column)
{
    int at = 0;
    while (record->columns.column[at].from != particles_column(particles, column))
        at++;
    return record->offset[at];
}

void record_pack(const struct record *record, void *packed, const int32_t *from, int64_t count,
                 enum stream stream)
{
    struct particle_copying copy = record->columns;
    for (int at = 0; at < copy.columns; at++)
        copy.column[at].to = (char *)packed + record->offset[at];
    copy.to_stride = record->bytes;
    copy.from_index = from;
    particle_copy(&copy, count, stream);
}

static struct particle_copying out_of(const struct record *record, const void *packed)
{
    struct particle_copying copy = record->columns;
    for (int at = 0; at < copy.columns; at++)
        copy.column[at].from = (const char *)packed + record->offset[at];
    copy.from_stride = record->bytes;
    return copy;
}

void record_unpack(const struct record *record, struct index_list to, const void *packed,
                   int64_t count, enum stream stream)
{
    struct particle_copying copy = out_of(record, packed);
    copy.to_index = to.index;
    copy.image = to.image;
    particle_copy(&copy, count, stream);
}

void record_duplicate(const struct record *record, struct index_list to, const int32_t *from,
                      int64_t count, enum stream stream)
{
    struct particle_copying copy = record->columns;
    copy.from_index = from;
    copy.to_index = to.index;
    copy.image = to.image;
    particle_copy(&copy, count, stream);
}

void record_unpack_from(const struct record *record, int64_t first, const void *packed,
                        int64_t count)
{
    struct particle_copying copy = out_of(record, packed);
    for (int at = 0; at < copy.columns; at++)
        copy.column[at].to += first * copy.column[at].bytes;
    particle_copy(&copy, count, STREAM_MAIN);
}

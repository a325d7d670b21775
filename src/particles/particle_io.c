#include "particles/particle_io.h"

#include "parallel/ranks.h"
#include "particles/rebuild.h"
#include "particles/record.h"
#include "particles/rows.h"

#include <stdlib.h>
#include <string.h>

static const struct particle_field OWN_FIELDS[] = {
    {"type", PARTICLE_TYPE, 1, FIELD_INTEGERS},
    {"position", PARTICLE_POSITION, 3, FIELD_REALS},
    {"image", PARTICLE_IMAGE, 3, FIELD_INTEGERS},
    {"anchor", PARTICLE_ANCHOR, 3, FIELD_REALS},
    {0},
};

void particles_upload(struct particles *particles, int column, int width, int64_t first_index,
                      int64_t count, const void *rows, int64_t pitch)
{
    const struct record record = record_of_columns(particles, COLUMNS(column, width));
    char *host = memory_alloc(count, record.bytes);
    for (int64_t row = 0; row < count; row++)
        memcpy(host + row * record.bytes, (const char *)rows + row * pitch, (size_t)record.bytes);
    struct buffer packed = buffer_upload(host, count * record.bytes);
    free(host);
    record_unpack(&record, first_index, packed.data, count);
    device_wait(STREAM_MAIN);
    buffer_destroy(&packed);
}

int64_t particles_append_ids(struct particles *particles, int64_t first_id, int64_t count)
{
    const int64_t first_index = particles_append(particles, count);
    int64_t *ids = memory_alloc(count, sizeof *ids);
    for (int64_t index = 0; index < count; index++)
        ids[index] = first_id + index;
    particles_upload(particles, PARTICLE_ID, 1, first_index, count, ids, sizeof *ids);
    free(ids);
    return first_index;
}

struct transfer {
    struct particles *particles;
    const struct particle_field *field;
    int64_t index_less_id;
};

static void upload_rows(void *owner, struct box chunk, void *host, bool to_host)
{
    (void)to_host;
    const struct transfer *transfer = owner;
    const struct particle_field *field = transfer->field;
    const int64_t first = chunk.lo[field->width > 1], count = box_cells(chunk) / field->width;
    particles_upload(transfer->particles, field->column, field->width,
                     first + transfer->index_less_id, count, host,
                     (int64_t)field->width * transfer->particles->bytes[field->column]);
}

static struct array field_array(const struct particles *particles,
                                const struct particle_field *field, int64_t total, int64_t first,
                                int64_t end)
{
    const int rows = field->width > 1; /* the axis along which they run */
    struct array array = {
        .name = field->name,
        .dims = rows + 1,
        .value_bytes = particles->bytes[field->column],
        .integers = field->kind != FIELD_REALS,
        .shape = {field->width, 1, 1},
        .origin = field->kind == FIELD_FROM_ONE ? NULL : &particles->columns[field->column]};
    array.shape[rows] = total;
    array.part = box_of_shape(array.shape);
    array.part.lo[rows] = first;
    array.part.hi[rows] = end;
    return array;
}

int64_t particles_first_id(int rank, int64_t total)
{
    return min64(rank * divide_up(total, ranks_count()), total);
}

static void fetch_rows(const void *request, struct sink *sink)
{
    rows_fetch(request, sink);
}

/* The fields of both tables travel together. */
static void put_tables(const struct particles *particles, struct store *store,
                       const struct particle_field *const tables[2], int64_t total)
{
    struct rows_request request = {particles, .total = total,
                                   .share = particles_first_id(1, total)};
    struct array arrays[ROWS_MAX_FIELDS];
    int count = 0;
    for (int table = 0; table < 2; table++)
        for (const struct particle_field *field = tables[table]; field && field->name; field++) {
            if (count == ROWS_MAX_FIELDS)
                fail(STATUS_FAILED, "internal error: particles have too many fields");
            request.fields[count] = *field;
            arrays[count++] =
                field_array(particles, field, total, particles_first_id(ranks_self(), total),
                            particles_first_id(ranks_self() + 1, total));
        }
    store_put_group(store, arrays, count, fetch_rows, &request, sizeof request);
}

void particles_put(const struct particles *particles, struct store *store,
                   const struct particle_field fields[], int64_t total)
{
    put_tables(particles, store, (const struct particle_field *[]){fields, NULL}, total);
}

void particles_save(const struct particles *particles, struct store *checkpoint,
                    const struct particle_field fields[], int64_t total)
{
    put_tables(particles, checkpoint, (const struct particle_field *[]){OWN_FIELDS, fields}, total);
}

static void read_batch(struct particles *particles, struct store *store,
                       const struct particle_field fields[], int64_t total, int64_t first,
                       int64_t end)
{
    const int64_t first_index = particles_append_ids(particles, first, end - first);
    for (int table = 0; table < 2; table++)
        for (const struct particle_field *field = table ? fields : OWN_FIELDS; field->name;
             field++) {
            struct transfer transfer = {particles, field, first_index - first};
            struct array array = field_array(particles, field, total, first, end);
            array.copy = upload_rows;
            array.owner = &transfer;
            store_get_array(store, &array);
        }
}

static void swap_with_anchors(struct particles *particles)
{
    particles_swap_columns(particles, PARTICLE_POSITION, PARTICLE_ANCHOR, 3);
}

/* The rebuild that the saved run last did is done again: the anchors stand in for the positions,
 * which travel along in the anchors' columns. */
int64_t particles_load(struct particles *particles, struct store *checkpoint,
                       const struct particle_field fields[], int64_t total)
{
    const int64_t first = particles_first_id(ranks_self(), total),
                  share = particles_first_id(1, total);
    const int64_t end = particles_first_id(ranks_self() + 1, total);
    particles_reserve(particles, end - first);
    particles->travelling |= COLUMNS(PARTICLE_ANCHOR, 3);
    int64_t crowded = -1;
    for (int64_t done = 0; done < share && crowded < 0; done += PARTICLE_BATCH) {
        read_batch(particles, checkpoint, fields, total, min64(first + done, end),
                   min64(first + done + PARTICLE_BATCH, end));
        swap_with_anchors(particles);
        crowded = done + PARTICLE_BATCH < share ? particles_sort(particles)
                                                : particles_rebuild(particles);
        swap_with_anchors(particles);
    }
    particles->travelling &= ~COLUMNS(PARTICLE_ANCHOR, 3);
    const struct particle_view view = particles_view(particles);
    if (!particles->setup.keeps_points)
        particle_make_points(&view, false);
    return crowded;
}

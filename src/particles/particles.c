/* The columns of a particle set, and their growth. */
#include "particles/particles.h"

#include "parallel/ranks.h"
#include "particles/cells.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct columns STANDARD_COLUMNS[] = {
    {PARTICLE_ID, 1, sizeof(int64_t), true},       {PARTICLE_TYPE, 1, sizeof(int32_t), true},
    {PARTICLE_POSITION, 3, sizeof(double), true},  {PARTICLE_IMAGE, 3, sizeof(int32_t), true},
    {PARTICLE_ANCHOR, 3, sizeof(double), false},   {PARTICLE_POINT, 1, sizeof(struct point), false},
    {PARTICLE_BIN, 1, sizeof(int32_t), false},     {PARTICLE_PLACE, 1, sizeof(int32_t), false},
    {PARTICLE_SPARE_4, 2, sizeof(int32_t), false}, {PARTICLE_SPARE_8, 1, sizeof(int64_t), false},
};

static int32_t quads_to_expect(const struct particle_setup *setup)
{
    return (int32_t)ceil(fmin(setup->most_neighbours + 1, PARTICLE_MAX_NEIGHBOURS) /
                         neighbours_per_stored_quad(setup->has_roles));
}

struct particles *particles_create(const struct space *space, struct decomposition *decomposition,
                                   const struct particle_setup *setup)
{
    struct particles *particles = memory_alloc(1, sizeof *particles);
    particles->space = *space;
    particles->decomposition = decomposition;
    particles->setup = *setup;
    for (int index = 0; index < LENGTH(STANDARD_COLUMNS); index++)
        particles_add_columns(particles, STANDARD_COLUMNS[index]);
    for (int index = 0; index < LENGTH(setup->columns); index++)
        particles_add_columns(particles, setup->columns[index]);
    particles_reserve(particles, 1);
    particles->report = buffer_create(MEMORY_DEVICE, sizeof(struct particle_report));
    particles->host_report = buffer_create(MEMORY_PINNED, sizeof(struct particle_report));
    particles->hashes = buffer_create(MEMORY_DEVICE, PARTICLE_HASH_SUMS * sizeof(uint64_t));
    particles->list.quads_per_row = quads_to_expect(setup);
    particles->list.has_roles = setup->has_roles;
    particles->imbalance = ranks_count() > 1 ? INFINITY : 1;
    particles_follow_cuts(particles);
    return particles;
}

struct index_list listing_reserve(struct listing *listing, int sections)
{
    const int64_t count = listing->section_start[sections];
    return (struct index_list){
        buffer_reserve(&listing->index, MEMORY_DEVICE, count * (int64_t)sizeof(int32_t)),
        buffer_reserve(&listing->image, MEMORY_DEVICE, count)};
}

static void list_cells(struct particles *particles)
{
    const struct ghost_plan *plan = &particles->plan;
    memcpy(particles->listed_cells.section_start, plan->section_start, sizeof plan->section_start);
    const struct index_list cells = listing_reserve(&particles->listed_cells, plan->section_count);
    int64_t listed = 0;
    for (int box = 0; box < plan->box_count; listed += box_cells(plan->box[box++].cells))
        particle_list_cells(cells, listed, particles->held, plan->box[box].cells,
                            plan->box[box].image);
}

static void lay_out_counts(struct particles *particles)
{
    const struct ghost_plan *plan = &particles->plan;
    const bool roles = particles->list.has_roles;
    const int64_t held = box_cells(particles->held);
    const int64_t listed_at = held + 1,
                  rows_at = listed_at + plan->section_start[plan->section_count] + 1;
    const int64_t summed = rows_at + (roles ? 2 * box_cells(plan->owned) + 1 : 0);
    const int64_t leaving_at = summed + (roles ? 2 * held : 0),
                  all = leaving_at + PARTICLE_MAX_LINKS;
    int32_t *first =
        buffer_reserve(&particles->counting, MEMORY_DEVICE, all * (int64_t)sizeof *first);
    particles->counts = (struct particle_counts){.of_cells = first,
                                                 .of_listed = first + listed_at,
                                                 .of_rows = first + rows_at,
                                                 .active = roles ? first + summed : NULL,
                                                 .passive = roles ? first + summed + held : NULL,
                                                 .leaving = first + leaving_at,
                                                 .summed = summed,
                                                 .all = all,
                                                 .report = particles->report.data};
}

void particles_follow_cuts(struct particles *particles)
{
    particles->held =
        cells_held(&particles->space, decomposition_box(particles->decomposition, ranks_self()));
    const int64_t cells = box_cells(particles->held);
    if (cells > PARTICLE_MAX_PER_RANK)
        fail(STATUS_FAILED,
             "a rank would hold %" PRId64 " cells, and the limit is %d. Use more ranks.", cells,
             PARTICLE_MAX_PER_RANK);
    particles->plan = ghost_plan_create(&particles->space, particles->decomposition, ranks_self());
    particles->is_laid_out = false;
    list_cells(particles);
    lay_out_counts(particles);
}

void particles_destroy(struct particles *particles)
{
    for (int column = 0; column < PARTICLE_MAX_COLUMNS; column++)
        buffer_destroy(&particles->columns[column]);
    struct buffer *buffers[] = {&particles->listed_cells.index,
                                &particles->listed_cells.image,
                                &particles->listed_members.index,
                                &particles->listed_members.image,
                                &particles->counting,
                                &particles->leavers,
                                &particles->report,
                                &particles->host_report,
                                &particles->sent,
                                &particles->received,
                                &particles->returned,
                                &particles->hashes,
                                &particles->sampling,
                                &particles->quads,
                                &particles->quads_used,
                                &particles->chosen_rows,
                                &particles->work};
    for (size_t index = 0; index < sizeof buffers / sizeof(struct buffer *); index++)
        buffer_destroy(buffers[index]);
    free(particles);
}

static int bytes_of(const struct columns columns[], int count)
{
    int bytes = 0;
    for (int index = 0; index < count; index++)
        bytes += columns[index].count * columns[index].bytes;
    return bytes;
}

/* Any run may be asked for a checkpoint, which takes two windows of about 128 bytes a row. */
static double fetching_bytes(double particles)
{
    return 2 * 128 * fmin(particles / 64, 1 << 17);
}

int64_t particles_device_bytes(const struct particle_setup *setup, double cells, double held,
                               double rows)
{
    enum { LIST_ENTRY_BYTES = sizeof(int32_t) + sizeof(uint8_t), ROLE_BYTES = sizeof(int32_t) };
    const double held_bytes = bytes_of(STANDARD_COLUMNS, LENGTH(STANDARD_COLUMNS)) +
                              bytes_of(setup->columns, LENGTH(setup->columns)) + LIST_ENTRY_BYTES +
                              setup->has_roles * ROLE_BYTES + setup->output_bytes;
    const double cell_bytes = (setup->has_roles ? 6.0 : 2.0) * sizeof(int32_t) + LIST_ENTRY_BYTES;
    const double bytes = cells * cell_bytes + held * held_bytes + fetching_bytes(rows);
    return memory_with_slack((int64_t)fmin(bytes, 0x1p61)) + particles_list_bytes(setup, rows);
}

int64_t particles_list_bytes(const struct particle_setup *setup, double rows)
{
    const double row_bytes = quads_to_expect(setup) * (double)sizeof(struct quad);
    const int64_t bytes = memory_with_slack((int64_t)fmin(rows * row_bytes, 0x1p61));
    return setup->has_roles && (double)bytes > setup->list_limit ? 0 : bytes;
}

/* The list leaves room for output, and for halos and other buffers that grow. */
static bool list_fits(const struct particles *particles, int64_t bytes)
{
    enum { BUFFER_BYTES = 16 };
    const bool has_written = particles->bytes[PARTICLE_WRAPPED] > 0;
    const double count = (double)particles->capacity;
    const double later = fetching_bytes(count) +
                         count * (BUFFER_BYTES + (has_written ? 0 : particles->setup.output_bytes));
    const double spare = (double)(memory_device_left() + particles->quads.bytes) - later;
    return (double)memory_with_slack(bytes) <= fmin(particles->setup.list_limit, spare);
}

static void release_list(struct particles *particles)
{
    buffer_destroy(&particles->quads);
    buffer_destroy(&particles->quads_used);
    particles->list.quads = NULL;
    particles->list.quads_used = NULL;
}

bool particles_reserve_list(struct particles *particles)
{
    struct neighbours *list = &particles->list;
    const int64_t rows = round_up(particles_rows(particles), NEIGHBOUR_GROUP);
    const int64_t bytes = rows * list->quads_per_row * (int64_t)sizeof *list->quads;
    const bool grows = !list->quads || bytes > particles->quads.bytes;
    if (list->has_roles && grows && !list_fits(particles, bytes)) {
        release_list(particles);
        return false;
    }
    list->quads = buffer_reserve(&particles->quads, MEMORY_DEVICE, bytes);
    list->quads_used = buffer_reserve(&particles->quads_used, MEMORY_DEVICE,
                                      rows * (int64_t)sizeof *list->quads_used);
    return true;
}

/* Columns of one width change places, so each has a texture. */
static struct buffer create_column(int64_t capacity, int bytes)
{
    struct buffer column = buffer_create(MEMORY_DEVICE, capacity * bytes);
    if (bytes >= 8)
        column.texture = device_texture_create(column.data, capacity, bytes);
    return column;
}

void particles_add_columns(struct particles *particles, struct columns columns)
{
    assert(columns.first + columns.count <= PARTICLE_MAX_COLUMNS);
    assert(columns.count == 0 || columns.bytes == 4 || columns.bytes == 8 ||
           (columns.bytes == 16 && !columns.travel));
    for (int column = columns.first; column < columns.first + columns.count; column++) {
        assert(particles->bytes[column] == 0);
        particles->bytes[column] = columns.bytes;
        particles->columns[column] = create_column(particles->capacity, columns.bytes);
    }
    particles->travelling |= columns.travel ? COLUMNS(columns.first, columns.count) : 0;
}

void *particles_column(const struct particles *particles, int column)
{
    return particles->columns[column].data;
}

static int shift_of(int column)
{
    if (column >= PARTICLE_POSITION && column < PARTICLE_POSITION + 3)
        return column - PARTICLE_POSITION;
    return column == PARTICLE_POINT ? SHIFT_POINT : SHIFT_NONE;
}

struct copying particles_copying(const struct particles *particles, column_set set)
{
    if (__builtin_popcountll(set) > COPY_MAX_COLUMNS)
        fail(STATUS_FAILED, "internal error: too many columns are to be copied at once");
    struct copying copy = {0};
    for (int bytes = 16; bytes >= 4; bytes /= 2)
        for (int column = 0; column < PARTICLE_MAX_COLUMNS; column++)
            if (set >> column & 1 && particles->bytes[column] == bytes) {
                void *data = particles_column(particles, column);
                copying_add(&copy, data, data, bytes, shift_of(column));
            }
    const struct space *space = &particles->space;
    for (int axis = 0; axis < 3; axis++) {
        copy.length[axis] = space->length[axis];
        copy.length_in_ticks[axis] = space_ticks(space, space->length[axis]);
    }
    return copy;
}

struct particle_view particles_view(const struct particles *particles)
{
    struct particle_view view = {.space = particles->space,
                                 .held = particles->held,
                                 .cell_start = particles->counts.of_cells,
                                 .count = particles->count,
                                 .id = particles_column(particles, PARTICLE_ID),
                                 .type = particles_column(particles, PARTICLE_TYPE),
                                 .point = particles_column(particles, PARTICLE_POINT),
                                 .bin = particles_column(particles, PARTICLE_BIN),
                                 .place = particles_column(particles, PARTICLE_PLACE),
                                 .order = particles_column(particles, PARTICLE_SPARE_4),
                                 .z_texture = particles->columns[PARTICLE_POSITION + 2].texture,
                                 .point_texture = particles->columns[PARTICLE_POINT].texture};
    for (int axis = 0; axis < 3; axis++) {
        view.position[axis] = particles_column(particles, PARTICLE_POSITION + axis);
        view.anchor[axis] = particles_column(particles, PARTICLE_ANCHOR + axis);
        view.image[axis] = particles_column(particles, PARTICLE_IMAGE + axis);
    }
    return view;
}

void particles_swap_columns(struct particles *particles, int first, int other_first, int count)
{
    for (int index = 0; index < count; index++) {
        assert(particles->bytes[first + index] == particles->bytes[other_first + index]);
        const struct buffer kept = particles->columns[first + index];
        particles->columns[first + index] = particles->columns[other_first + index];
        particles->columns[other_first + index] = kept;
    }
}

void particles_reserve(struct particles *particles, int64_t count)
{
    if (count + QUAD <= particles->capacity) /* a search for neighbours may read whole quads */
        return;
    if (count > PARTICLE_MAX_PER_RANK)
        fail(STATUS_FAILED,
             "a rank would hold %" PRId64 " particles with their ghosts, and the limit is %d. Use "
             "more ranks.",
             count, PARTICLE_MAX_PER_RANK);
    if (particles->list.has_roles) /* a rebuild follows, and the columns come first */
        release_list(particles);
    particles->capacity = memory_with_slack(count);
    for (int column = 0; column < PARTICLE_MAX_COLUMNS; column++) {
        const int bytes = particles->bytes[column];
        if (bytes == 0)
            continue;
        const struct buffer grown = create_column(particles->capacity, bytes);
        device_copy(grown.data, particles_column(particles, column), particles->count * bytes,
                    STREAM_MAIN);
        device_wait(STREAM_MAIN);
        buffer_destroy(&particles->columns[column]);
        particles->columns[column] = grown;
    }
}

int64_t particles_append(struct particles *particles, int64_t count)
{
    particles_reserve(particles, particles->count + count);
    particles->count += count;
    particles->appended += count;
    return particles->count - count;
}

static void *copy_of(const struct particles *particles, int column, int into)
{
    device_copy(particles_column(particles, into), particles_column(particles, column),
                particles->count * particles->bytes[column], STREAM_MAIN);
    return particles_column(particles, into);
}

void particles_wrap_for_output(struct particles *particles)
{
    if (particles->bytes[PARTICLE_WRAPPED] == 0) {
        particles_add_columns(particles,
                              (struct columns){PARTICLE_WRAPPED, 3, sizeof(double), false});
        particles_add_columns(particles,
                              (struct columns){PARTICLE_WRAPPED_IMAGE, 3, sizeof(int32_t), false});
    }
    struct particle_view wrapped = particles_view(particles);
    for (int axis = 0; axis < 3; axis++) {
        wrapped.position[axis] =
            copy_of(particles, PARTICLE_POSITION + axis, PARTICLE_WRAPPED + axis);
        wrapped.image[axis] =
            copy_of(particles, PARTICLE_IMAGE + axis, PARTICLE_WRAPPED_IMAGE + axis);
    }
    particle_wrap(&wrapped);
}

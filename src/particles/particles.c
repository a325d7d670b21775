/* The columns of a particle set, and their growth. */
#include "particles/particles.h"

#include "parallel/ranks.h"
#include "particles/cells.h"
#include "particles/ghosts.h"
#include "particles/route.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct {
    int first, count, bytes;
    bool travel;
} STANDARD_COLUMNS[] = {
    {PARTICLE_ID, 1, sizeof(int64_t), true},      {PARTICLE_TYPE, 1, sizeof(int32_t), true},
    {PARTICLE_POSITION, 3, sizeof(double), true}, {PARTICLE_IMAGE, 3, sizeof(int32_t), true},
    {PARTICLE_ANCHOR, 3, sizeof(double), false},  {PARTICLE_POINT, 1, sizeof(struct point), false},
    {PARTICLE_BIN, 3, sizeof(int32_t), false},    {PARTICLE_SPARE_8, 1, sizeof(int64_t), false},
};

/* The fullest row of millions in a liquid has about a fifth more than the mean. */
static int32_t quads_to_expect(double neighbours)
{
    return (int32_t)ceil(fmin(1.22 * neighbours + 1, PARTICLE_MAX_NEIGHBOURS) / QUAD);
}

struct particles *particles_create(const struct space *space,
                                   const struct decomposition *decomposition,
                                   enum transport transport, double expected_neighbours)
{
    struct particles *particles = memory_alloc(1, sizeof *particles);
    particles->space = *space;
    particles->decomposition = decomposition;
    particles->held = cells_held(space, decomposition_box(decomposition, ranks_self()));
    for (int index = 0; index < LENGTH(STANDARD_COLUMNS); index++)
        particles_add_columns(particles, STANDARD_COLUMNS[index].first,
                              STANDARD_COLUMNS[index].count, STANDARD_COLUMNS[index].bytes,
                              STANDARD_COLUMNS[index].travel);
    particles_reserve(particles, 1);
    particles->cell_start =
        buffer_create(MEMORY_DEVICE, (box_cells(particles->held) + 1) * (int64_t)sizeof(int32_t));
    particles->report = buffer_create(MEMORY_DEVICE, sizeof(struct particle_report));
    particles->host_report = buffer_create(MEMORY_PINNED, sizeof(struct particle_report));
    particles->list.quads_per_row = quads_to_expect(expected_neighbours);
    particles->ghosts = ghosts_create(particles, transport);
    particles->route = route_create(particles, transport);
    return particles;
}

void particles_destroy(struct particles *particles)
{
    route_destroy(particles->route);
    ghosts_destroy(particles->ghosts);
    for (int column = 0; column < PARTICLE_MAX_COLUMNS; column++)
        buffer_destroy(&particles->columns[column]);
    buffer_destroy(&particles->cell_start);
    buffer_destroy(&particles->report);
    buffer_destroy(&particles->host_report);
    buffer_destroy(&particles->quads);
    buffer_destroy(&particles->quads_used);
    free(particles);
}

int64_t particles_device_bytes(const struct space *space, struct box owned, double per_cell,
                               double expected_neighbours, int own_bytes_per_particle)
{
    enum { LIST_ENTRY_BYTES = sizeof(int32_t) + sizeof(uint8_t) };
    double held_bytes = own_bytes_per_particle + LIST_ENTRY_BYTES;
    for (int index = 0; index < LENGTH(STANDARD_COLUMNS); index++)
        held_bytes += STANDARD_COLUMNS[index].count * STANDARD_COLUMNS[index].bytes;
    const double cell_bytes = 2 * sizeof(int32_t) + LIST_ENTRY_BYTES;
    const double row_bytes = quads_to_expect(expected_neighbours) * (double)sizeof(struct quad);
    return memory_with_slack((int64_t)fmin((double)box_cells(cells_held(space, owned)) *
                                                   (per_cell * held_bytes + cell_bytes) +
                                               (double)box_cells(owned) * per_cell * row_bytes,
                                           0x1p62));
}

void particles_add_columns(struct particles *particles, int first, int count, int bytes,
                           bool travel)
{
    for (int column = first; column < first + count; column++) {
        particles->bytes[column] = bytes;
        particles->columns[column] = buffer_create(MEMORY_DEVICE, particles->capacity * bytes);
    }
    particles->travelling |= travel ? COLUMNS(first, count) : 0;
}

void *particles_column(const struct particles *particles, int column)
{
    return particles->columns[column].data;
}

struct particle_view particles_view(const struct particles *particles)
{
    struct particle_view view = {.space = particles->space,
                                 .held = particles->held,
                                 .cell_start = particles->cell_start.data,
                                 .count = particles->count,
                                 .id = particles_column(particles, PARTICLE_ID),
                                 .type = particles_column(particles, PARTICLE_TYPE),
                                 .point = particles_column(particles, PARTICLE_POINT),
                                 .bin = particles_column(particles, PARTICLE_BIN),
                                 .place = particles_column(particles, PARTICLE_PLACE),
                                 .order = particles_column(particles, PARTICLE_SPARE_4)};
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
        const struct buffer kept = particles->columns[first + index];
        particles->columns[first + index] = particles->columns[other_first + index];
        particles->columns[other_first + index] = kept;
    }
}

void particles_reserve(struct particles *particles, int64_t count)
{
    if (count <= particles->capacity)
        return;
    if (count > PARTICLE_MAX_PER_RANK)
        fail(STATUS_FAILED,
             "a rank would hold %" PRId64 " particles with their ghosts, and the limit is %d. Use "
             "more ranks.",
             count, PARTICLE_MAX_PER_RANK);
    particles->capacity = memory_with_slack(count);
    for (int column = 0; column < PARTICLE_MAX_COLUMNS; column++) {
        const int64_t bytes = particles->bytes[column];
        if (bytes == 0)
            continue;
        const struct buffer grown = buffer_create(MEMORY_DEVICE, particles->capacity * bytes);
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
    return particles->count - count;
}

void particles_wrap_for_output(struct particles *particles)
{
    if (particles->bytes[PARTICLE_WRAPPED] == 0) {
        particles_add_columns(particles, PARTICLE_WRAPPED, 3, sizeof(double), false);
        particles_add_columns(particles, PARTICLE_WRAPPED_IMAGE, 3, sizeof(int32_t), false);
    }
    for (int index = 0; index < 6; index++)
        device_copy(particles_column(particles, PARTICLE_WRAPPED + index),
                    particles_column(particles, PARTICLE_POSITION + index),
                    particles->count * particles->bytes[PARTICLE_POSITION + index], STREAM_MAIN);
    particles_swap_columns(particles, PARTICLE_POSITION, PARTICLE_WRAPPED, 6);
    const struct particle_view view = particles_view(particles);
    particle_wrap(&view);
    particles_swap_columns(particles, PARTICLE_POSITION, PARTICLE_WRAPPED, 6);
}

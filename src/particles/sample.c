#include "particles/sample.h"

#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "particles/record.h"
#include "physics/hash.h"
#include "physics/vector.h"

#include <float.h>
#include <stdlib.h>

static void centre_on_row(const struct particles *particles, int64_t row, double centre[3])
{
    const struct particle_view view = particles_view(particles);
    int32_t i;
    device_copy(&i, particles->list.owned + row, sizeof i, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    for (int axis = 0; axis < 3; axis++)
        device_copy(&centre[axis], view.position[axis] + i, sizeof *centre, STREAM_MAIN);
    device_wait(STREAM_MAIN);
}

struct samples samples_choose(struct particles *particles, uint64_t seed)
{
    const struct row_group *rows = &particles->groups[ROWS_ACTIVE];
    const int64_t first[] = {0, 0, rows->interior};
    const int64_t count[] = {rows->count > 0, rows->interior, rows->count - rows->interior};
    struct samples samples;
    for (int index = 0; index < SAMPLES_PER_RANK; index++) {
        samples.of[index] = (struct sample){.centre = {NAN, NAN, NAN}};
        const uint64_t draw = hash_entry(seed, (uint64_t)index);
        if (count[index] > 0)
            centre_on_row(particles, first[index] + (int64_t)(draw % (uint64_t)count[index]),
                          samples.of[index].centre);
    }
    return samples;
}

/* The centres of all ranks that this one may have particles for. */
struct requests {
    double (*centres)[3];
    int *asker; /* SAMPLES_PER_RANK * rank + sample, rising */
    int count;
};

static struct requests gather_requests(const struct particles *particles,
                                       const struct samples *places, double radius)
{
    double mine[SAMPLES_PER_RANK][3];
    for (int index = 0; index < SAMPLES_PER_RANK; index++)
        memcpy(mine[index], places->of[index].centre, sizeof mine[index]);
    const int all = SAMPLES_PER_RANK * ranks_count();
    struct requests requests = {reduce_gather(mine, sizeof mine), memory_alloc(all, sizeof(int)),
                                0};

    const struct particle_view view = particles_view(particles);
    struct summary extent[3];
    particle_summarize_positions(&view, particles->members, particles->owned, extent);
    for (int asker = 0; asker < all; asker++) {
        bool near = true;
        for (int axis = 0; axis < 3; axis++) {
            const double half = (extent[axis].highest - extent[axis].lowest) / 2;
            const double apart = requests.centres[asker][axis] - (extent[axis].lowest + half);
            near = near && fabs(space_nearest(&particles->space, axis, apart)) <= half + radius;
        }
        memmove(requests.centres[requests.count], requests.centres[asker], sizeof mine[0]);
        requests.asker[requests.count] = asker;
        requests.count += near;
    }
    return requests;
}

/* Returns how many are listed in the view's `order`. */
static int32_t find_particles(struct particles *particles, const struct requests *requests,
                              double radius)
{
    const int64_t bytes = requests->count * (int64_t)sizeof *requests->centres;
    int32_t found;
    char *room = buffer_reserve(&particles->sampling, MEMORY_DEVICE, bytes + (int64_t)sizeof found);
    const struct particle_search search = {.view = particles_view(particles),
                                           .members = particles->members,
                                           .places = (double *)room,
                                           .place_count = requests->count,
                                           .radius = radius,
                                           .found = (int32_t *)(room + bytes)};
    device_copy(room, requests->centres, bytes, STREAM_MAIN);
    device_fill(search.found, 0, sizeof found, STREAM_MAIN);
    particle_find_near(&search, particles->owned);
    device_copy(&found, search.found, sizeof found, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    return found;
}

static void read_reals(const struct particles *particles, const struct record *record,
                       const char *packed, column_set columns, double *to)
{
    for (int column = 0; columns >> column; column++)
        if (columns >> column & 1) {
            const char *at = packed + record_offset(record, particles, column);
            *to++ = particles->bytes[column] == sizeof(double) ? *(const double *)at
                                                               : *(const float *)at;
        }
}

/* With x as the position. The caller frees them. */
static struct sampled *download(struct particles *particles, int32_t count, column_set values)
{
    const column_set position = COLUMNS(PARTICLE_POSITION, 3), anchor = COLUMNS(PARTICLE_ANCHOR, 3);
    const struct record record =
        record_of_columns(particles, COLUMNS(PARTICLE_ID, 1) | COLUMNS(PARTICLE_TYPE, 1) |
                                         position | anchor | values);
    const int64_t bytes = (int64_t)count * record.bytes;
    char *packed = memory_alloc(bytes, 1);
    void *room = buffer_reserve(&particles->sampling, MEMORY_DEVICE, bytes);
    record_pack(&record, room, particles_view(particles).order, count);
    device_copy(packed, room, bytes, STREAM_MAIN);
    device_wait(STREAM_MAIN);

    struct sampled *found = memory_alloc(count, sizeof *found);
    for (int64_t index = 0; index < count; index++) {
        struct sampled *one = &found[index];
        const char *at = packed + index * record.bytes;
        memcpy(&one->id, at + record_offset(&record, particles, PARTICLE_ID), sizeof one->id);
        memcpy(&one->type, at + record_offset(&record, particles, PARTICLE_TYPE), sizeof one->type);
        read_reals(particles, &record, at, position, one->x);
        read_reals(particles, &record, at, anchor, one->drift);
        read_reals(particles, &record, at, values, one->value);
        for (int axis = 0; axis < 3; axis++)
            one->drift[axis] = one->x[axis] - one->drift[axis];
    }
    free(packed);
    return found;
}

static void append(struct sample *sample, const struct sampled *particle)
{
    if ((sample->count & (sample->count - 1)) == 0)
        sample->particles =
            memory_resize(sample->particles, 2 * (int64_t)sample->count, sizeof *particle);
    sample->particles[sample->count++] = *particle;
}

static void append_images(struct sample *list, const struct space *space, struct sampled particle,
                          const double centre[3], double radius)
{
    double nearest[3];
    int reach[3];
    for (int axis = 0; axis < 3; axis++) {
        nearest[axis] = space_nearest(space, axis, particle.x[axis] - centre[axis]);
        reach[axis] = space->periodic[axis] ? (int)(radius / space->length[axis] + 0.5) : 0;
    }
    int image[3];
    for (image[2] = -reach[2]; image[2] <= reach[2]; image[2]++)
        for (image[1] = -reach[1]; image[1] <= reach[1]; image[1]++)
            for (image[0] = -reach[0]; image[0] <= reach[0]; image[0]++) {
                for (int axis = 0; axis < 3; axis++)
                    particle.x[axis] = nearest[axis] + image[axis] * space->length[axis];
                if (length_squared(particle.x) <= radius * radius)
                    append(list, &particle);
            }
}

struct samples samples_take(struct particles *particles, const struct samples *places,
                            double radius, column_set values)
{
    const struct requests requests = gather_requests(particles, places, radius);
    const int32_t count = find_particles(particles, &requests, radius);
    struct sampled *found = download(particles, count, values);

    struct sample leaving = {0};
    int32_t *to_each = memory_alloc(ranks_count(), sizeof *to_each);
    for (int request = 0; request < requests.count; request++) {
        const int asker = requests.asker[request], before = leaving.count;
        for (int index = 0; index < count; index++) {
            found[index].sample = asker % SAMPLES_PER_RANK;
            append_images(&leaving, &particles->space, found[index], requests.centres[request],
                          radius);
        }
        to_each[asker / SAMPLES_PER_RANK] += leaving.count - before;
    }
    int arrived;
    struct sampled *mine = reduce_deal(leaving.particles, to_each, sizeof *mine, &arrived);

    struct samples samples = {0};
    for (int index = 0; index < SAMPLES_PER_RANK; index++)
        memcpy(samples.of[index].centre, places->of[index].centre, sizeof samples.of->centre);
    for (int index = 0; index < arrived; index++)
        append(&samples.of[mine[index].sample], &mine[index]);
    free(mine);
    free(to_each);
    free(leaving.particles);
    free(found);
    free(requests.asker);
    free(requests.centres);
    return samples;
}

void samples_destroy(struct samples *samples)
{
    for (int index = 0; index < SAMPLES_PER_RANK; index++)
        free(samples->of[index].particles);
}

const struct sampled *sample_find(const struct sample *sample, int64_t id, const double x[3])
{
    const struct sampled place = {.x = {x[0], x[1], x[2]}}, *nearest = NULL;
    double apart[3];
    for (int index = 0; index < sample->count; index++) {
        const struct sampled *one = &sample->particles[index];
        if (one->id == id &&
            (!nearest || sample_apart(one, &place, apart) < sample_apart(nearest, &place, apart)))
            nearest = one;
    }
    return nearest;
}

double sample_blur(const struct space *space, const struct sample *sample, bool points)
{
    double size = space->range;
    for (int axis = 0; axis < 3; axis++)
        size += fabs(sample->centre[axis]) + (space->periodic[axis] ? space->length[axis] : 0);
    return 8 * DBL_EPSILON * size + (points ? 4 * space->tick + 4 * FLT_EPSILON * space->range : 0);
}

/* The particle layer against a plain loop over all pairs and images, in random spaces. */
#include "on_device.h"
#include "parallel/reduce.h"
#include "particles/cells.h"
#include "particles/ghosts.h"
#include "particles/particle_io.h"
#include "particles/rebuild.h"
#include "particles/rows.h"
#include "physics/pack.h"

#include <mpi.h>

enum { USUAL = 400, MOST = 1800 };
enum { NAME = PARTICLE_FIRST_FREE }; /* the id again, for ghosts to show */

static int all_to_alls;

int MPI_Alltoall(const void *send, int send_count, MPI_Datatype send_type, void *receive,
                 int receive_count, MPI_Datatype receive_type, MPI_Comm communicator)
{
    all_to_alls++;
    return PMPI_Alltoall(send, send_count, send_type, receive, receive_count, receive_type,
                         communicator);
}

static const double SHORT_MOVE = 0.1; /* of the range */

struct trial {
    int dims;
    bool crowd; /* all in one corner of a closed box, and most are neighbours */
    struct space space;
    struct decomposition decomposition;
    int64_t count, ids[MOST];
    double position[MOST][3]; /* in the box */
    double given[MOST][3];    /* with `ids`, of those that start on this rank */
};

static double draw_real(double low, double high)
{
    return low + (high - low) * (double)draw(0, 999999) / 1e6;
}

/* With uneven cuts, and some ranks as thin as they may be. */
static void draw_space(struct trial *trial)
{
    int64_t ranks[3] = {1, 1, 1};
    for (int left = ranks_count(), factor = 2; left > 1; factor += left % factor != 0)
        if (left % factor == 0) {
            ranks[draw(0, trial->dims - 1)] *= factor;
            left /= factor;
        }
    struct space *space = &trial->space;
    *space = (struct space){.range = draw_real(0.5, 3)};
    for (int axis = 0; axis < 3; axis++) {
        space->lo[axis] = draw_real(-50, 50);
        space->length[axis] = space->range * ((double)ranks[axis] + draw_real(0.01, 3));
        space->periodic[axis] = axis < trial->dims && draw(0, 2) > 0 && !trial->crowd;
    }
    cells_choose(space, trial->dims, trial->count);
    trial->decomposition = decomposition_create(trial->dims, space->cells, ranks);
    for (int axis = 0; axis < 3; axis++)
        for (int64_t *cut = trial->decomposition.cuts[axis] + 1, place = 1; place < ranks[axis];
             place++, cut++)
            *cut = draw(cut[-1] + space->reach[axis], cut[1] - space->reach[axis]);
}

/* Often in one corner, which leaves ranks empty. Each starts on any rank, in any image. */
static void draw_particles(struct trial *trial, struct particles *particles)
{
    const struct space *space = &trial->space;
    const double filled = draw(0, 1) ? 1 : draw_real(0.2, 1);
    for (int64_t id = 0; id < trial->count; id++) {
        double given[3];
        for (int axis = 0; axis < 3; axis++) {
            const double most = trial->crowd ? space->range / space->length[axis] : filled;
            const double share = axis < trial->dims ? draw_real(0.001, 0.999 * most) : 0;
            trial->position[id][axis] = space->lo[axis] + share * space->length[axis];
            given[axis] = trial->position[id][axis] +
                          (double)(space->periodic[axis] * draw(-2, 2)) * space->length[axis];
        }
        if (draw(0, ranks_count() - 1) == ranks_self()) {
            const int64_t at = particles_append(particles, 1);
            trial->ids[at] = id;
            memcpy(trial->given[at], given, sizeof given);
        }
    }
    particles_upload(particles, PARTICLE_ID, 1, 0, particles->count, trial->ids, sizeof(int64_t));
    particles_upload(particles, NAME, 1, 0, particles->count, trial->ids, sizeof(int64_t));
    particles_upload(particles, PARTICLE_POSITION, 3, 0, particles->count, trial->given,
                     sizeof trial->given[0]);
}

static void *to_host(const void *device, int64_t bytes)
{
    void *host = memory_alloc(bytes, 1);
    buffer_download(host, &(struct buffer){(void *)device, bytes, MEMORY_DEVICE, 0});
    return host;
}

static double distance(const double a[3], const double b[3])
{
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

/* An order-independent hash of the ids of all particles and images within a distance. */
static uint64_t plain_neighbours(const struct trial *trial, int64_t id, double within)
{
    const struct space *space = &trial->space;
    const struct box images = {
        {-space->periodic[0], -space->periodic[1], -space->periodic[2]},
        {1 + space->periodic[0], 1 + space->periodic[1], 1 + space->periodic[2]}};
    uint64_t hash = 0;
    for (int64_t other = 0; other < trial->count; other++)
        FOR_EACH_CELL(images, x, y, z)
        {
            const double *at = trial->position[other];
            const double image[3] = {at[0] + (double)x * space->length[0],
                                     at[1] + (double)y * space->length[1],
                                     at[2] + (double)z * space->length[2]};
            if ((other != id || x || y || z) && distance(trial->position[id], image) < within)
                hash += hash_mix((uint64_t)other + 1);
        }
    return hash;
}

struct host_copy {
    int64_t *name;
    double *position[3];
    struct neighbours list;
};

/* The list may go a little past the range, and must run through the cells and ids in order. */
static void check_row(const struct trial *trial, const struct host_copy *host, int32_t row)
{
    const struct space *space = &trial->space;
    const int32_t i = host->list.owned[row];
    const double centre[3] = {host->position[0][i], host->position[1][i], host->position[2][i]};
    assert_true(distance(centre, trial->position[host->name[i]]) < 1e-12);
    uint64_t hash = 0;
    int64_t latest = INT64_MIN;
    for (int64_t k = 0; k < (int64_t)QUAD * host->list.quads_used[row]; k++) {
        const int32_t j =
            neighbour_row(&host->list, row)[k / QUAD * NEIGHBOUR_GROUP].index[k % QUAD];
        if (j == i)
            continue;
        const double other[3] = {host->position[0][j], host->position[1][j], host->position[2][j]};
        assert_true(distance(centre, other) < 1.001 * space->range);
        hash += distance(centre, other) < space->range ? hash_mix((uint64_t)host->name[j] + 1) : 0;
        int64_t order = 0;
        for (int axis = 2; axis >= 0; axis--)
            order = 1000 * order + (int64_t)floor(space_in_cells(space, axis, other[axis]));
        assert_true(order * MOST + host->name[j] > latest);
        latest = order * MOST + host->name[j];
    }
    assert_int_equal(hash, plain_neighbours(trial, host->name[i], space->range));
}

static void check_lists(const struct trial *trial, const struct particles *particles)
{
    struct host_copy host = {.name =
                                 to_host(particles_column(particles, NAME), 8 * particles->count),
                             .list = particles->list};
    for (int axis = 0; axis < 3; axis++)
        host.position[axis] =
            to_host(particles_column(particles, PARTICLE_POSITION + axis), 8 * particles->count);
    host.list.owned = to_host(particles->list.owned, 4 * particles->owned);
    host.list.quads = to_host(particles->list.quads, particles->quads.bytes);
    host.list.quads_used = to_host(particles->list.quads_used, 2 * particles->owned);
    for (int32_t row = 0; row < particles->owned; row++)
        check_row(trial, &host, row);
    for (int axis = 0; axis < 3; axis++)
        free(host.position[axis]);
    free(host.name);
    free((void *)host.list.owned);
    free(host.list.quads);
    free(host.list.quads_used);
}

struct fetched {
    struct sink sink;
    int64_t rows;
    double position[MOST][3];
};

static void *room_for_positions(struct sink *sink, int field, int64_t first, int64_t count)
{
    (void)field;
    (void)first;
    struct fetched *fetched = (struct fetched *)sink;
    fetched->rows += count / 3;
    return fetched->position[fetched->rows - count / 3];
}

static void keep_positions(struct sink *sink)
{
    (void)sink;
}

static void check_fetching(const struct trial *trial, const struct particles *particles)
{
    const int64_t share = divide_up(trial->count, ranks_count()), first = share * ranks_self();
    struct fetched fetched = {.sink = {room_for_positions, keep_positions}};
    rows_fetch(
        &(struct rows_request){
            particles, {{"x", PARTICLE_POSITION, 3, FIELD_REALS}}, trial->count, share},
        &fetched.sink);
    assert_int_equal(fetched.rows, max64(min64(trial->count - first, share), 0));
    for (int64_t row = 0; row < fetched.rows; row++)
        assert_true(distance(fetched.position[row], trial->position[first + row]) < 1e-12);
}

/* All particles move by up to so many ranges along the periodic axes. */
static void check_a_move(struct trial *trial, struct particles *particles, double ranges)
{
    const struct space *space = &trial->space;
    for (int axis = 0; axis < 3; axis++) {
        const double move = space->periodic[axis] * draw_real(-ranges, ranges) * space->range;
        double *x =
            to_host(particles_column(particles, PARTICLE_POSITION + axis), 8 * particles->count);
        for (int64_t at = 0; at < particles->count; at++)
            x[at] += move;
        particles_upload(particles, PARTICLE_POSITION + axis, 1, 0, particles->count, x, sizeof *x);
        free(x);
        for (int64_t id = 0; id < trial->count; id++) {
            trial->position[id][axis] += move;
            space_wrap(space, axis, &trial->position[id][axis]);
        }
    }
    const int before = all_to_alls;
    assert_int_equal(particles_rebuild(particles), -1);
    assert_true(ranges > SHORT_MOVE || all_to_alls == before);
    ghosts_refresh(particles, COLUMNS(PARTICLE_POSITION, 3) | COLUMNS(NAME, 1));
    check_lists(trial, particles);
}

static void lists_hold_every_pair_in_order(void **state)
{
    (void)state;
    static struct trial trial;
    int with_an_empty_rank = 0;
    for (int number = 0; number < 24; number++) {
        trial = (struct trial){.dims = (int)draw(2, 3), .crowd = number == 1};
        trial.count = trial.crowd ? MOST : draw(1, number % 4 ? USUAL : 3);
        draw_space(&trial);
        const struct particle_setup setup = {.columns = {{NAME, 1, sizeof(int64_t), true}}};
        trial.decomposition.loopback = number / 4 >= TRANSPORTS;
        if (number % 4 == 0)
            open_transport_number(number / 4 % TRANSPORTS, trial.decomposition.loopback);
        struct particles *particles = particles_create(&trial.space, &trial.decomposition, &setup);
        draw_particles(&trial, particles);
        assert_int_equal(particles_rebuild(particles), -1);
        ghosts_refresh(particles, COLUMNS(PARTICLE_POSITION, 3) | COLUMNS(NAME, 1));

        int64_t owned = particles->owned;
        reduce_sum_each(&owned, 1);
        assert_int_equal(owned, trial.count);
        with_an_empty_rank += reduce_any(particles->owned == 0);
        check_lists(&trial, particles);
        check_a_move(&trial, particles, SHORT_MOVE);
        check_a_move(&trial, particles, 0.99);
        check_a_move(&trial, particles, 3);
        check_fetching(&trial, particles);
        particles_destroy(particles);
        decomposition_destroy(&trial.decomposition);
        if (number % 4 == 3)
            transport_close();
    }
    assert_true(all_to_alls > 0); /* in fetching, at least */
    assert_true(ranks_count() == 1 || with_an_empty_rank > 0);
}

/* Gaps are of all sizes around the reach of an offset. */
static void a_pack_gives_back_what_it_took(void **state)
{
    (void)state;
    int unfilled = 0;
    for (int number = 0; number < 20000; number++) {
        const int32_t self = (int32_t)draw(0, 600), widest = number % 2 ? 40 : 140;
        int32_t next = (int32_t)draw(0, 300) + (number % 3 ? 0 : PARTICLE_MAX_PER_RANK), took[PACK];
        struct packer packer = pack_begin(next += next == self);
        for (int k = 0; k < PACK; k++) {
            const bool fits = pack_offer(&packer, k, next, self);
            assert_true(fits || k >= 2); /* the two bases */
            took[k] = fits ? next : self;
            next += fits ? (int32_t)draw(1, draw(0, 9) ? widest : 1000000) : 0;
            next += next == self;
        }
        unfilled += took[PACK - 1] == self;
        for (int k = 0; k < PACK; k++)
            assert_int_equal(pack_half(pack_end(&packer), k >= QUAD, self).index[k % QUAD],
                             took[k]);
    }
    assert_in_range(unfilled, 1000, 19000);
}

static void prefix_sums_of_any_length(void **state)
{
    (void)state;
    const int64_t counts[] = {1, 1023, 1024, 1025, 70001, 2100007};
    for (int index = 0; index < LENGTH(counts) && ranks_is_root(); index++) {
        int32_t *values = memory_alloc(counts[index], sizeof *values);
        for (int64_t at = 0; at < counts[index]; at++)
            values[at] = (int32_t)(hash_mix((uint64_t)at) % 100);
        struct buffer buffer = buffer_upload(values, counts[index] * (int64_t)sizeof *values);
        device_prefix_sums(buffer.data, counts[index]);
        int32_t *sums = to_host(buffer.data, buffer.bytes);
        assert_int_equal(sums[0], 0);
        for (int64_t at = 1; at < counts[index]; at++)
            assert_int_equal(sums[at], sums[at - 1] + values[at - 1]);
        free(sums);
        free(values);
        buffer_destroy(&buffer);
    }
}

int main(void)
{
    device_tests_begin();
    const struct CMUnitTest tests[] = {cmocka_unit_test(lists_hold_every_pair_in_order),
                                       cmocka_unit_test(a_pack_gives_back_what_it_took),
                                       cmocka_unit_test(prefix_sums_of_any_length)};
    return device_tests_end(cmocka_run_group_tests(tests, NULL, NULL));
}

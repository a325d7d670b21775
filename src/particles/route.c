#include "particles/route.h"

#include "parallel/exchange.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "particles/record.h"

#include <stdlib.h>
#include <string.h>

struct route {
    struct particles *particles;
    struct exchange *exchange;
    struct buffer cuts[3];
    struct buffer bins, host_bins; /* a count for each rank */
    struct buffer sent, received;
};

struct route *route_create(struct particles *particles, enum transport transport)
{
    const struct decomposition *decomposition = particles->decomposition;
    const int64_t bin_bytes = ranks_count() * (int64_t)sizeof(int32_t);
    struct route *route = memory_alloc(1, sizeof *route);
    route->particles = particles;
    route->exchange = exchange_create(transport);
    for (int axis = 0; axis < 3; axis++)
        route->cuts[axis] =
            buffer_create(MEMORY_DEVICE, decomposition->ranks[axis] * (int64_t)sizeof(int64_t));
    route->bins = buffer_create(MEMORY_DEVICE, bin_bytes);
    route->host_bins = buffer_create(MEMORY_PINNED, bin_bytes);
    return route;
}

void route_destroy(struct route *route)
{
    for (int axis = 0; axis < 3; axis++)
        buffer_destroy(&route->cuts[axis]);
    buffer_destroy(&route->bins);
    buffer_destroy(&route->host_bins);
    buffer_destroy(&route->sent);
    buffer_destroy(&route->received);
    exchange_destroy(route->exchange);
    free(route);
}

void route_follow_cuts(struct route *route)
{
    for (int axis = 0; axis < 3; axis++)
        device_copy(route->cuts[axis].data, route->particles->decomposition->cuts[axis],
                    route->cuts[axis].bytes, STREAM_MAIN);
    device_wait(STREAM_MAIN);
}

static int32_t *empty_bins(struct route *route)
{
    device_fill(route->bins.data, 0, route->bins.bytes, STREAM_MAIN);
    return route->bins.data;
}

/* Send a record of each binned particle to the rank of its bin. Returns how many have arrived in
 * route->received. */
static int64_t send_bins(struct route *route, const struct record *record)
{
    const int32_t *to_each = route->host_bins.data;
    int32_t *from_each = memory_alloc(ranks_count(), sizeof *from_each);
    buffer_download(route->host_bins.data, &route->bins);
    reduce_transpose(to_each, from_each);

    struct exchange_peer *peers = memory_alloc(ranks_count(), sizeof *peers);
    const int64_t bytes = record->bytes;
    int64_t leaving = 0, arriving = 0;
    int peer_count = 0;
    for (int rank = 0; rank < ranks_count(); rank++) {
        if (to_each[rank] > 0 || from_each[rank] > 0)
            peers[peer_count++] =
                (struct exchange_peer){rank, bytes * to_each[rank], bytes * from_each[rank]};
        leaving += to_each[rank];
        arriving += from_each[rank];
    }
    exchange_set_peers(route->exchange, peers, peer_count);
    free(peers);
    free(from_each);

    const struct particle_view view = particles_view(route->particles);
    buffer_reserve(&route->sent, MEMORY_DEVICE, leaving * bytes);
    buffer_reserve(&route->received, MEMORY_DEVICE, arriving * bytes);
    device_prefix_sums(route->bins.data, ranks_count());
    particle_order(&view, route->bins.data);
    record_pack(record, route->sent.data, view.order, leaving, STREAM_MAIN);
    exchange_begin(route->exchange, route->sent.data, route->received.data, STREAM_MAIN);
    exchange_end(route->exchange);
    return arriving;
}

void route_migrate(struct route *route)
{
    if (ranks_count() == 1)
        return;
    struct particles *particles = route->particles;
    const struct particle_view view = particles_view(particles);
    struct particle_owners owners = {.rank = ranks_self()};
    for (int axis = 0; axis < 3; axis++) {
        owners.cuts[axis] = route->cuts[axis].data;
        owners.ranks[axis] = particles->decomposition->ranks[axis];
    }
    particle_bin_by_owner(&view, &owners, empty_bins(route));
    const struct record leaving = record_of_columns(particles, particles->travelling);
    const int64_t arrived = send_bins(route, &leaving);
    particle_disown_binned(&view);

    const int64_t first = particles_append(particles, arrived);
    const struct record arriving = record_of_columns(particles, particles->travelling);
    record_unpack_from(&arriving, first, route->received.data, arrived);
}

static void bin_by_request(struct route *route, int64_t first, int64_t count)
{
    const int ranks = ranks_count();
    int64_t(*asked)[2] = reduce_gather((const int64_t[2]){first, count}, sizeof *asked);
    int64_t *starts = memory_alloc(ranks, 2 * sizeof *starts), *ends = starts + ranks;
    for (int rank = 0; rank < ranks; rank++) {
        starts[rank] = asked[rank][1] > 0 ? asked[rank][0] : rank > 0 ? ends[rank - 1] : 0;
        ends[rank] = starts[rank] + asked[rank][1];
    }
    struct buffer table = buffer_upload(starts, 2 * (int64_t)sizeof *starts * ranks);
    const struct particle_view view = particles_view(route->particles);
    particle_bin_by_id(&view, table.data, (int64_t *)table.data + ranks, ranks, empty_bins(route));
    device_wait(STREAM_MAIN);
    buffer_destroy(&table);
    free(starts);
    free(asked);
}

void route_fetch(struct route *route, int column, int width, int64_t first, int64_t count,
                 void *rows)
{
    const struct particles *particles = route->particles;
    const struct record record =
        record_of_columns(particles, COLUMNS(PARTICLE_ID, 1) | COLUMNS(column, width));
    bin_by_request(route, first, count);
    const int64_t arrived = send_bins(route, &record);
    char *records = memory_alloc(arrived, record.bytes);
    device_copy(records, route->received.data, arrived * record.bytes, STREAM_MAIN);
    device_wait(STREAM_MAIN);

    const int64_t row_bytes = (int64_t)width * particles->bytes[column];
    const int id_at = record_offset(&record, particles, PARTICLE_ID);
    const int row_at = record_offset(&record, particles, column);
    for (int64_t index = 0; index < arrived; index++) {
        const char *at = records + index * record.bytes;
        int64_t id;
        memcpy(&id, at + id_at, sizeof id);
        memcpy((char *)rows + (id - first) * row_bytes, at + row_at, (size_t)row_bytes);
    }
    free(records);
}

#include "particles/route.h"

#include "parallel/exchange.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "particles/ghost_plan.h"
#include "particles/record.h"

#include <stdlib.h>
#include <string.h>

struct route {
    struct particles *particles;
    struct exchange *exchange;
    struct buffer cuts[3];
    struct particle_owners owners; /* whose peers are the neighbouring ranks */
    struct buffer bins, host_bins; /* a count for each rank, or for each peer and all others */
    struct buffer sent, received;
};

struct route *route_create(struct particles *particles, enum transport transport)
{
    const struct decomposition *decomposition = particles->decomposition;
    const int64_t bin_bytes = ranks_count() * (int64_t)sizeof(int32_t);
    struct route *route = memory_alloc(1, sizeof *route);
    route->particles = particles;
    route->exchange = exchange_create(transport);
    struct particle_owners *owners = &route->owners;
    owners->rank = ranks_self();
    for (int axis = 0; axis < 3; axis++) {
        route->cuts[axis] =
            buffer_create(MEMORY_DEVICE, decomposition->ranks[axis] * (int64_t)sizeof(int64_t));
        owners->cuts[axis] = route->cuts[axis].data;
        owners->ranks[axis] = decomposition->ranks[axis];
    }
    const struct ghost_plan plan =
        ghost_plan_create(&particles->space, decomposition, ranks_self());
    for (int peer = 0; peer < plan.peer_count; peer++)
        if (plan.peer[peer] != ranks_self())
            owners->peer[owners->peer_count++] = plan.peer[peer];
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

static int32_t *empty_bins(struct route *route, int bins)
{
    device_fill(route->bins.data, 0, bins * (int64_t)sizeof(int32_t), STREAM_MAIN);
    return route->bins.data;
}

static const int32_t *download_bins(struct route *route, int bins)
{
    device_copy(route->host_bins.data, route->bins.data, bins * (int64_t)sizeof(int32_t),
                STREAM_MAIN);
    device_wait(STREAM_MAIN);
    return route->host_bins.data;
}

/* Send a record of each binned particle to the rank of its bin, which without `ranks` is the bin's
 * number. The bins have been downloaded. Returns how many have arrived in route->received. */
static int64_t send_bins(struct route *route, const struct record *record, const int ranks[],
                         int bins)
{
    const int32_t *to_each = route->host_bins.data;
    int32_t *from_each = memory_alloc(bins, sizeof *from_each);
    if (ranks)
        exchange_counts(ranks, bins, to_each, from_each);
    else
        reduce_transpose(to_each, from_each);

    struct exchange_peer *peers = memory_alloc(bins, sizeof *peers);
    const int64_t bytes = record->bytes;
    int64_t leaving = 0, arriving = 0;
    int peer_count = 0;
    for (int bin = 0; bin < bins; bin++) {
        if (to_each[bin] > 0 || from_each[bin] > 0)
            peers[peer_count++] = (struct exchange_peer){
                ranks ? ranks[bin] : bin, bytes * to_each[bin], bytes * from_each[bin]};
        leaving += to_each[bin];
        arriving += from_each[bin];
    }
    exchange_set_peers(route->exchange, peers, peer_count);
    free(peers);
    free(from_each);

    const struct particle_view view = particles_view(route->particles);
    buffer_reserve(&route->sent, MEMORY_DEVICE, leaving * bytes);
    buffer_reserve(&route->received, MEMORY_DEVICE, arriving * bytes);
    device_prefix_sums(route->bins.data, bins);
    particle_order(&view, route->bins.data);
    record_pack(record, route->sent.data, view.order, leaving, STREAM_MAIN);
    exchange_begin(route->exchange, route->sent.data, route->received.data, STREAM_MAIN);
    exchange_end(route->exchange);
    return arriving;
}

/* Between two rebuilds a particle gets no further than a neighbouring rank. Only set-up and moved
 * cuts can send one beyond, and then all ranks talk to all. */
static int64_t send_to_owners(struct route *route, const struct record *record)
{
    const struct particle_view view = particles_view(route->particles);
    struct particle_owners owners = route->owners;
    const int peers = owners.peer_count;
    particle_bin_by_owner(&view, &owners, empty_bins(route, peers + 1));
    if (!reduce_any(download_bins(route, peers + 1)[peers] > 0))
        return send_bins(route, record, owners.peer, peers);

    owners.peer_count = 0;
    particle_bin_by_owner(&view, &owners, empty_bins(route, ranks_count()));
    download_bins(route, ranks_count());
    return send_bins(route, record, NULL, ranks_count());
}

void route_migrate(struct route *route)
{
    if (ranks_count() == 1)
        return;
    struct particles *particles = route->particles;
    const struct particle_view view = particles_view(particles);
    const struct record leaving = record_of_columns(particles, particles->travelling);
    const int64_t arrived = send_to_owners(route, &leaving);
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
    particle_bin_by_id(&view, table.data, (int64_t *)table.data + ranks, ranks,
                       empty_bins(route, ranks));
    download_bins(route, ranks);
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
    const int64_t arrived = send_bins(route, &record, NULL, ranks_count());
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

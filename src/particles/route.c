#include "particles/route.h"

#include "parallel/mpi_exchange.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "parallel/transport.h"
#include "particles/record.h"

#include <stdlib.h>

/* A count for each rank. */
static struct buffer empty_bins(void)
{
    return buffer_create(MEMORY_DEVICE, ranks_count() * (int64_t)sizeof(int32_t));
}

/* Send a record of each binned particle to the rank of its bin, and destroy the bins. Returns how
 * many have arrived in particles->received. */
static int64_t send_bins(struct particles *particles, const struct record *record,
                         struct buffer bins)
{
    const int ranks = ranks_count();
    int32_t *to_each = memory_alloc(ranks, 2 * sizeof *to_each), *from_each = to_each + ranks;
    buffer_download(to_each, &bins);
    reduce_all_to_all(to_each, from_each);

    struct mpi_peer *peers = memory_alloc(ranks, sizeof *peers);
    const int64_t bytes = record->bytes;
    int64_t leaving = 0, arriving = 0;
    for (int rank = 0; rank < ranks; rank++) {
        peers[rank] = (struct mpi_peer){rank, bytes * to_each[rank], bytes * from_each[rank]};
        leaving += to_each[rank];
        arriving += from_each[rank];
    }
    const struct particle_view view = particles_view(particles);
    void *sent = buffer_reserve(&particles->sent, MEMORY_DEVICE, leaving * bytes);
    void *received = buffer_reserve(&particles->received, MEMORY_DEVICE, arriving * bytes);
    device_prefix_sums(bins.data, ranks);
    particle_order(&view, bins.data);
    record_pack(record, sent, view.order, leaving);

    struct mpi_exchange *exchange = transport_router();
    mpi_exchange_set_peers(exchange, peers, ranks);
    mpi_exchange_begin(exchange, sent, received, STREAM_MAIN);
    mpi_exchange_end(exchange);
    device_wait(STREAM_MAIN);
    buffer_destroy(&bins);
    free(peers);
    free(to_each);
    return arriving;
}

static struct buffer bin_by_owner(const struct particles *particles)
{
    const struct decomposition *decomposition = particles->decomposition;
    const struct particle_view view = particles_view(particles);
    struct particle_owners owners = {.rank = ranks_self()};
    struct buffer cuts[3], bins = empty_bins();
    for (int axis = 0; axis < 3; axis++) {
        owners.ranks[axis] = decomposition->ranks[axis];
        cuts[axis] =
            buffer_upload(decomposition->cuts[axis], owners.ranks[axis] * (int64_t)sizeof(int64_t));
        owners.cuts[axis] = cuts[axis].data;
    }
    particle_bin_by_owner(&view, &owners, bins.data);
    device_wait(STREAM_MAIN);
    for (int axis = 0; axis < 3; axis++)
        buffer_destroy(&cuts[axis]);
    return bins;
}

void route_to_owners(struct particles *particles)
{
    const struct record leaving = record_of_columns(particles, particles->travelling);
    const int64_t arrived = send_bins(particles, &leaving, bin_by_owner(particles));
    const int64_t first = particles->count;
    particles_reserve(particles, first + arrived);
    particles->count += arrived;

    const struct record arriving = record_of_columns(particles, particles->travelling);
    record_unpack(&arriving, first, particles->received.data, arrived);
    device_fill(particles_view(particles).bin + first, 0xff, arrived * (int64_t)sizeof(int32_t),
                STREAM_MAIN);
}

#include "parallel/link_mpi.h"

#include "parallel/mpi_exchange.h"
#include "parallel/relay.h"

/* Kernels write and read short messages in host memory, which is quicker than any copy. */
static struct way {
    enum memory_space space;
    struct buffer boxes[2];
    struct mpi_exchange *exchange;
} on_device, on_host;

static enum mpi_path device_path;

void link_mpi_open(enum mpi_path path)
{
    device_path = path;
    on_device = (struct way){MEMORY_DEVICE, .exchange = mpi_exchange_create(path)};
    on_host = (struct way){MEMORY_PINNED, .exchange = mpi_exchange_create(MPI_PATH_DIRECT)};
}

static void close_way(struct way *way)
{
    buffer_destroy(&way->boxes[SENT]);
    buffer_destroy(&way->boxes[RECEIVED]);
    mpi_exchange_destroy(way->exchange);
}

void link_mpi_close(void)
{
    close_way(&on_device);
    close_way(&on_host);
}

/* The other end may choose otherwise: either way, a message this short is one MPI message. */
static struct way *way_of(const struct pairs *pairs)
{
    const bool is_short =
        max64(pairs_bytes(pairs, SENT), pairs_bytes(pairs, RECEIVED)) < RELAY_SHORTEST_BYTES;
    return pairs->channel == CHANNEL_WORDS || (is_short && device_path == MPI_PATH_STAGED)
               ? &on_host
               : &on_device;
}

static void prepare(const struct pairs *pairs)
{
    struct way *way = way_of(pairs);
    pairs_lay_out(pairs, way->boxes, way->space);
}

static void send(const struct pairs *pairs)
{
    struct way *way = way_of(pairs);
    struct mpi_peer peers[MESSAGE_MAX_LINKS];
    for (int index = 0; index < pairs->count; index++) {
        const struct pair *pair = pairs->pair[index];
        peers[index] =
            (struct mpi_peer){pair->link->rank, pair->bytes[SENT], pair->bytes[RECEIVED]};
    }
    mpi_exchange_set_peers(way->exchange, peers, pairs->count);
    mpi_exchange_begin(way->exchange, way->boxes[SENT].data, way->boxes[RECEIVED].data,
                       pairs->stream);
}

static void receive(const struct pairs *pairs)
{
    mpi_exchange_end(way_of(pairs)->exchange);
}

const struct link_methods link_mpi_methods = {prepare, send, receive};

#include "parallel/exchange.h"

#include "base/memory.h"
#include "parallel/ranks.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* MPI counts are ints, so a longer message goes in parts. They arrive in order. */
enum { PART_BYTES = 1 << 30 };

struct exchange {
    struct exchange_peer *peers;
    int peer_count;
    int64_t send_bytes, receive_bytes;
    bool staged;
    struct buffer staged_send, staged_receive;
    MPI_Request *requests;
    int request_count;

    /* Of the exchange under way. */
    const char *send;
    char *receive;
    enum stream stream;
    bool posted;
};

struct exchange *exchange_create(enum transport transport)
{
    struct exchange *exchange = memory_alloc(1, sizeof *exchange);
    exchange->staged = transport == TRANSPORT_STAGED;
    return exchange;
}

void exchange_set_peers(struct exchange *exchange, const struct exchange_peer peers[],
                        int peer_count)
{
    exchange->peers = memory_resize(exchange->peers, peer_count, sizeof *peers);
    exchange->peer_count = peer_count;
    exchange->send_bytes = exchange->receive_bytes = 0;
    int64_t parts = 0;
    for (int peer = 0; peer < peer_count; peer++) {
        exchange->peers[peer] = peers[peer];
        exchange->send_bytes += peers[peer].send_bytes;
        exchange->receive_bytes += peers[peer].receive_bytes;
        parts += divide_up(peers[peer].send_bytes, PART_BYTES) +
                 divide_up(peers[peer].receive_bytes, PART_BYTES);
    }
    exchange->requests = memory_resize(exchange->requests, parts, sizeof(MPI_Request));
    if (exchange->staged && peer_count > 0) {
        buffer_reserve(&exchange->staged_send, MEMORY_PINNED, exchange->send_bytes);
        buffer_reserve(&exchange->staged_receive, MEMORY_PINNED, exchange->receive_bytes);
    }
}

void exchange_destroy(struct exchange *exchange)
{
    buffer_destroy(&exchange->staged_send);
    buffer_destroy(&exchange->staged_receive);
    free(exchange->requests);
    free(exchange->peers);
    free(exchange);
}

static void post(struct exchange *exchange)
{
    const bool staged = exchange->staged;
    char *receive = staged ? exchange->staged_receive.data : exchange->receive;
    const char *send = staged ? exchange->staged_send.data : exchange->send;
    const struct exchange_peer *const end = exchange->peers + exchange->peer_count;
    MPI_Request *request = exchange->requests;

    for (const struct exchange_peer *peer = exchange->peers; peer < end; peer++) {
        for (int64_t at = 0; at < peer->receive_bytes; at += PART_BYTES)
            MPI_CHECK(MPI_Irecv(receive + at, (int)min64(peer->receive_bytes - at, PART_BYTES),
                                MPI_BYTE, peer->rank, 0, MPI_COMM_WORLD, request++));
        receive += peer->receive_bytes;
    }
    for (const struct exchange_peer *peer = exchange->peers; peer < end; peer++) {
        for (int64_t at = 0; at < peer->send_bytes; at += PART_BYTES)
            MPI_CHECK(MPI_Isend(send + at, (int)min64(peer->send_bytes - at, PART_BYTES), MPI_BYTE,
                                peer->rank, 0, MPI_COMM_WORLD, request++));
        send += peer->send_bytes;
    }
    exchange->request_count = (int)(request - exchange->requests);
    exchange->posted = true;
}

void exchange_begin(struct exchange *exchange, const void *send, void *receive, enum stream stream)
{
    if (exchange->peer_count == 0)
        return;
    exchange->send = send;
    exchange->receive = receive;
    exchange->stream = stream;
    exchange->posted = false;
    if (exchange->staged)
        device_copy(exchange->staged_send.data, send, exchange->send_bytes, stream);

    /* A GPU is still packing, and the caller should give it interior work before we wait for it.
     * A CPU has packed already, and its messages should travel while it computes. */
    if (device_is_idle(stream))
        post(exchange);
}

void exchange_end(struct exchange *exchange)
{
    if (exchange->peer_count == 0)
        return;
    if (!exchange->posted) {
        device_wait(exchange->stream);
        post(exchange);
    }
    MPI_CHECK(MPI_Waitall(exchange->request_count, exchange->requests, MPI_STATUSES_IGNORE));
    if (exchange->staged)
        device_copy(exchange->receive, exchange->staged_receive.data, exchange->receive_bytes,
                    exchange->stream);
}

void exchange_with(struct exchange *exchange, struct exchange_peer peer, const void *send,
                   void *receive)
{
    exchange_set_peers(exchange, &peer, 1);
    exchange_begin(exchange, send, receive, STREAM_MAIN);
    exchange_end(exchange);
}

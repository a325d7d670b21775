/* Messages go in parts, which arrive in order. Staged parts are short, and make a pipeline: while
 * MPI moves one, the next is copied from the device and the one before is copied to it. */
#include "parallel/exchange.h"

#include "base/memory.h"
#include "parallel/ranks.h"

#include <mpi.h>
#include <stdlib.h>

/* MPI counts are ints. A staged part takes several times as long to copy as to start. */
enum { DIRECT_PART_BYTES = 1 << 30, STAGED_PART_BYTES = 1 << 20 };

struct part {
    int rank, bytes;
    int64_t at;
};

/* All that is sent, or all that is received. */
struct traffic {
    struct part *parts;
    MPI_Request *requests;
    int count;
    int64_t bytes;
    struct buffer staging;
    int copied; /* parts whose copy from or to the device has been started */
};

struct exchange {
    bool staged;
    struct traffic out, in;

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

static void add_message(struct traffic *traffic, int rank, int64_t bytes, int64_t part_bytes)
{
    const int64_t count = traffic->count + divide_up(bytes, part_bytes);
    traffic->parts = memory_resize(traffic->parts, count, sizeof *traffic->parts);
    traffic->requests = memory_resize(traffic->requests, count, sizeof(MPI_Request));
    for (int64_t done = 0; done < bytes; done += part_bytes)
        traffic->parts[traffic->count++] =
            (struct part){rank, (int)min64(bytes - done, part_bytes), traffic->bytes + done};
    traffic->bytes += bytes;
}

void exchange_set_peers(struct exchange *exchange, const struct exchange_peer peers[],
                        int peer_count)
{
    struct traffic *out = &exchange->out, *in = &exchange->in;
    const int64_t part_bytes = exchange->staged ? STAGED_PART_BYTES : DIRECT_PART_BYTES;
    out->bytes = in->bytes = out->count = in->count = 0;
    for (int peer = 0; peer < peer_count; peer++) {
        add_message(out, peers[peer].rank, peers[peer].send_bytes, part_bytes);
        add_message(in, peers[peer].rank, peers[peer].receive_bytes, part_bytes);
    }
    if (exchange->staged && peer_count > 0) {
        buffer_reserve(&out->staging, MEMORY_PINNED, out->bytes);
        buffer_reserve(&in->staging, MEMORY_PINNED, in->bytes);
    }
}

static void traffic_destroy(struct traffic *traffic)
{
    buffer_destroy(&traffic->staging);
    free(traffic->requests);
    free(traffic->parts);
}

void exchange_destroy(struct exchange *exchange)
{
    traffic_destroy(&exchange->out);
    traffic_destroy(&exchange->in);
    free(exchange);
}

/* The end of the parts to copy next. Short ones share a copy. */
static int batch_end(const struct traffic *traffic)
{
    int end = traffic->copied;
    for (int64_t bytes = 0; end < traffic->count && bytes < STAGED_PART_BYTES; end++)
        bytes += traffic->parts[end].bytes;
    return end;
}

static void copy_batch(struct traffic *traffic, char *to, const char *from, enum stream stream)
{
    const int end = batch_end(traffic);
    if (end == traffic->copied)
        return;
    const struct part *last = &traffic->parts[end - 1];
    const int64_t at = traffic->parts[traffic->copied].at;
    device_copy(to + at, from + at, last->at + last->bytes - at, stream);
    traffic->copied = end;
}

static void download_batch(struct exchange *exchange)
{
    struct traffic *out = &exchange->out;
    if (exchange->staged)
        copy_batch(out, out->staging.data, exchange->send, exchange->stream);
    else
        out->copied = out->count;
}

static void upload_batch(struct exchange *exchange, bool wait)
{
    struct traffic *in = &exchange->in;
    const int end = batch_end(in);
    int arrived = true;
    if (wait)
        MPI_CHECK(MPI_Waitall(end - in->copied, in->requests + in->copied, MPI_STATUSES_IGNORE));
    else
        MPI_CHECK(MPI_Testall(end - in->copied, in->requests + in->copied, &arrived,
                              MPI_STATUSES_IGNORE));
    if (arrived && exchange->staged)
        copy_batch(in, exchange->receive, in->staging.data, exchange->stream);
    else if (arrived)
        in->copied = end;
}

static void post(struct exchange *exchange)
{
    struct traffic *out = &exchange->out, *in = &exchange->in;
    char *receive = exchange->staged ? in->staging.data : exchange->receive;
    const char *send = exchange->staged ? out->staging.data : exchange->send;

    device_wait(exchange->stream);
    for (int part = 0; part < in->count; part++)
        MPI_CHECK(MPI_Irecv(receive + in->parts[part].at, in->parts[part].bytes, MPI_BYTE,
                            in->parts[part].rank, 0, MPI_COMM_WORLD, &in->requests[part]));
    for (int part = 0; part < out->count;) {
        const bool first = part == 0;
        const int ready = out->copied;
        if (!first)
            device_wait(exchange->stream);
        download_batch(exchange);
        if (!first)
            upload_batch(exchange, false);
        for (; part < ready; part++)
            MPI_CHECK(MPI_Isend(send + out->parts[part].at, out->parts[part].bytes, MPI_BYTE,
                                out->parts[part].rank, 0, MPI_COMM_WORLD, &out->requests[part]));
    }
    exchange->posted = true;
}

void exchange_begin(struct exchange *exchange, const void *send, void *receive, enum stream stream)
{
    exchange->send = send;
    exchange->receive = receive;
    exchange->stream = stream;
    exchange->out.copied = exchange->in.copied = 0;
    exchange->posted = exchange->out.count + exchange->in.count == 0;
    download_batch(exchange);

    /* A GPU is still packing, and the caller should give it interior work before we wait for it.
     * A CPU has packed already, and its messages should travel while it computes. */
    if (!exchange->posted && !device_is_gpu())
        post(exchange);
}

void exchange_end(struct exchange *exchange)
{
    if (!exchange->posted)
        post(exchange);
    while (exchange->in.copied < exchange->in.count)
        upload_batch(exchange, true);
    MPI_CHECK(MPI_Waitall(exchange->out.count, exchange->out.requests, MPI_STATUSES_IGNORE));
}

void exchange_with(struct exchange *exchange, struct exchange_peer peer, const void *send,
                   void *receive)
{
    exchange_set_peers(exchange, &peer, 1);
    exchange_begin(exchange, send, receive, STREAM_MAIN);
    exchange_end(exchange);
}

/* Messages go in parts, which arrive in order. Staged parts are short, and make a pipeline: while
 * MPI moves one, the next is copied from the device and the one before is copied to it. Long
 * messages within a node go by the relay instead, where that is open. */
#include "parallel/mpi_exchange.h"

#include "base/memory.h"
#include "parallel/communicator.h"
#include "parallel/ranks.h"
#include "parallel/relay.h"
#include "parallel/waits.h"

#include <stdlib.h>

/* MPI counts are ints. A staged part takes several times as long to copy as to start. */
enum { DIRECT_PART_BYTES = 1 << 30, STAGED_PART_BYTES = 1 << 20 };

/* All that is sent, or all that is received. */
struct traffic {
    enum mpi_path path;
    struct spans relayed;
    struct span *parts; /* of the others */
    MPI_Request *requests;
    int count;
    int64_t bytes;
    struct buffer staging;
    int copied; /* parts whose copy from or to the device has been started */
};

struct mpi_exchange {
    struct traffic out, in;

    /* Of the exchange under way. */
    const char *send;
    char *receive;
    enum stream stream;
    bool posted;
};

struct mpi_exchange *mpi_exchange_create(enum mpi_path path)
{
    struct mpi_exchange *exchange = memory_alloc(1, sizeof *exchange);
    exchange->out.path = exchange->in.path = path;
    return exchange;
}

static void add_message(struct traffic *traffic, int rank, int64_t bytes)
{
    const bool staged = mpi_path_stages(traffic->path, rank);
    const struct span whole = {rank, traffic->bytes, bytes};
    traffic->bytes += bytes;
    if (staged && relay_takes(rank, bytes)) {
        struct spans *relayed = &traffic->relayed;
        relayed->items = memory_resize(relayed->items, relayed->count + 1, sizeof whole);
        relayed->items[relayed->count++] = whole;
        return;
    }
    const int64_t part_bytes = staged ? STAGED_PART_BYTES : DIRECT_PART_BYTES;
    const int64_t count = traffic->count + divide_up(bytes, part_bytes);
    traffic->parts = memory_resize(traffic->parts, count, sizeof *traffic->parts);
    traffic->requests = memory_resize(traffic->requests, count, sizeof(MPI_Request));
    for (int64_t done = 0; done < bytes; done += part_bytes)
        traffic->parts[traffic->count++] =
            (struct span){rank, whole.at + done, min64(bytes - done, part_bytes)};
}

static int64_t end_of(const struct span *part)
{
    return part->at + part->bytes;
}

static bool is_staged(const struct traffic *traffic, int part)
{
    return mpi_path_stages(traffic->path, traffic->parts[part].rank);
}

/* A part has the same place there as on the device. */
static void reserve_staging(struct traffic *traffic)
{
    if (traffic->count > 0 && traffic->path != MPI_PATH_DIRECT)
        buffer_reserve(&traffic->staging, MEMORY_PINNED,
                       end_of(&traffic->parts[traffic->count - 1]));
}

void mpi_exchange_set_peers(struct mpi_exchange *exchange, const struct mpi_peer peers[],
                            int peer_count)
{
    struct traffic *out = &exchange->out, *in = &exchange->in;
    out->bytes = out->count = out->relayed.count = 0;
    in->bytes = in->count = in->relayed.count = 0;
    for (int peer = 0; peer < peer_count; peer++) {
        add_message(out, peers[peer].rank, peers[peer].send_bytes);
        add_message(in, peers[peer].rank, peers[peer].receive_bytes);
    }
    reserve_staging(out);
    reserve_staging(in);
}

static void traffic_destroy(struct traffic *traffic)
{
    buffer_destroy(&traffic->staging);
    free(traffic->requests);
    free(traffic->parts);
    free(traffic->relayed.items);
}

void mpi_exchange_destroy(struct mpi_exchange *exchange)
{
    traffic_destroy(&exchange->out);
    traffic_destroy(&exchange->in);
    free(exchange);
}

/* The end of the parts to take next. Direct ones need no copy, and go together. Short staged ones
 * share a copy, if nothing else lies between. */
static int batch_end(const struct traffic *traffic)
{
    const struct span *parts = traffic->parts;
    const int first = traffic->copied;
    int end = first + (first < traffic->count);
    while (end < traffic->count && is_staged(traffic, end) == is_staged(traffic, first) &&
           (!is_staged(traffic, first) || (parts[end].at == end_of(&parts[end - 1]) &&
                                           parts[end].at - parts[first].at < STAGED_PART_BYTES)))
        end++;
    return end;
}

static void copy_batch(struct traffic *traffic, char *to, const char *from, enum stream stream)
{
    const int first = traffic->copied, end = batch_end(traffic);
    if (end > first && is_staged(traffic, first)) {
        const int64_t at = traffic->parts[first].at;
        device_copy(to + at, from + at, end_of(&traffic->parts[end - 1]) - at, stream);
    }
    traffic->copied = end;
}

static void download_batch(struct mpi_exchange *exchange)
{
    copy_batch(&exchange->out, exchange->out.staging.data, exchange->send, exchange->stream);
}

/* Where MPI finds a part, or leaves it. */
static char *place_of(const struct traffic *traffic, int part, const char *on_device)
{
    return (char *)(is_staged(traffic, part) ? traffic->staging.data : on_device) +
           traffic->parts[part].at;
}

static void complete(struct traffic *traffic, int first, int end)
{
    waits_for_ranks();
    for (int part = first; part < end; part++)
        waits_complete(&traffic->requests[part], traffic->parts[part].rank);
}

static void upload_batch(struct mpi_exchange *exchange, bool wait)
{
    struct traffic *in = &exchange->in;
    const int end = batch_end(in);
    int arrived = true;
    if (wait)
        complete(in, in->copied, end);
    else
        MPI_CHECK(MPI_Testall(end - in->copied, in->requests + in->copied, &arrived,
                              MPI_STATUSES_IGNORE));
    if (arrived)
        copy_batch(in, exchange->receive, in->staging.data, exchange->stream);
}

static void post(struct mpi_exchange *exchange)
{
    struct traffic *out = &exchange->out, *in = &exchange->in;
    device_wait(exchange->stream);
    for (int part = 0; part < in->count; part++)
        MPI_CHECK(MPI_Irecv(place_of(in, part, exchange->receive), (int)in->parts[part].bytes,
                            MPI_BYTE, in->parts[part].rank, TAG_PART, ranks_communicator(),
                            &in->requests[part]));
    for (int part = 0; part < out->count;) {
        const bool first = part == 0;
        const int ready = out->copied;
        if (!first)
            device_wait(exchange->stream);
        download_batch(exchange);
        if (!first)
            upload_batch(exchange, false);
        for (; part < ready; part++)
            MPI_CHECK(MPI_Isend(place_of(out, part, exchange->send), (int)out->parts[part].bytes,
                                MPI_BYTE, out->parts[part].rank, TAG_PART, ranks_communicator(),
                                &out->requests[part]));
    }
    exchange->posted = true;
}

void mpi_exchange_begin(struct mpi_exchange *exchange, const void *send, void *receive,
                        enum stream stream)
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

void mpi_exchange_end(struct mpi_exchange *exchange)
{
    if (!exchange->posted)
        post(exchange);
    relay_run(exchange->out.relayed, exchange->send, exchange->in.relayed, exchange->receive,
              exchange->stream);
    while (exchange->in.copied < exchange->in.count)
        upload_batch(exchange, true);
    complete(&exchange->out, 0, exchange->out.count);
}

void mpi_exchange_with(struct mpi_exchange *exchange, struct mpi_peer peer, const void *send,
                       void *receive)
{
    mpi_exchange_set_peers(exchange, &peer, 1);
    mpi_exchange_begin(exchange, send, receive, STREAM_MAIN);
    mpi_exchange_end(exchange);
}

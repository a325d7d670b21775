/* Each rank swaps messages of changing length and content with the ranks near it on its node, while
 * copies keep the memory busy. A fault in the order of writes between two GPUs fails a checksum. */
#include "parallel/peer_trial.h"

#include "parallel/exchange.h"
#include "parallel/peer.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "parallel/waits.h"
#include "physics/hash.h"

#include <stdlib.h>

enum { MOST_VALUES = 8 * PACKET_VALUES, FARTHEST = 7, LOAD_BYTES = 1 << 25 };

/* Processes that share memory and a clock have little to prove, and take long over it. */
enum { MESSAGES_BETWEEN_GPUS = 2000, MESSAGES_OTHERWISE = 4, MESSAGES_PER_LOAD = 4 };

static void add_neighbours(struct exchange *exchange, const struct placement *placement,
                           bool loopback)
{
    const struct binding *own = &placement->bindings[ranks_self()];
    for (int rank = 0; rank < ranks_count(); rank++) {
        const struct binding *binding = &placement->bindings[rank];
        if (binding != own && binding->node == own->node &&
            abs(binding->place - own->place) <= FARTHEST)
            exchange_add(exchange, rank, (struct item_range){0});
    }
    if (loopback)
        exchange_add(exchange, neighbour_by_loopback(1), (struct item_range){0});
}

static struct buffer random_values(int64_t count)
{
    uint64_t *values = memory_alloc(count, sizeof *values);
    for (int64_t index = 0; index < count; index++)
        values[index] = hash_entry((uint64_t)ranks_self(), (uint64_t)index);
    const struct buffer buffer = buffer_upload(values, count * (int64_t)sizeof *values);
    free(values);
    return buffer;
}

static void swap_messages(struct exchange *exchange, bool between_gpus)
{
    struct buffer sent = random_values((int64_t)2 * MOST_VALUES);
    struct buffer received = buffer_create(MEMORY_DEVICE, exchange->count * sent.bytes / 2);
    struct buffer load = buffer_create(MEMORY_DEVICE, between_gpus ? 2 * LOAD_BYTES : 0);
    copying_add(&exchange->copy, received.data, sent.data, sizeof(uint64_t), SHIFT_NONE);
    for (int turn = 0; turn < (between_gpus ? MESSAGES_BETWEEN_GPUS : MESSAGES_OTHERWISE); turn++) {
        const uint64_t draw = hash_mix((uint64_t)turn + 1);
        const int64_t first = (int64_t)(draw % MOST_VALUES);
        const int64_t count = (int64_t)((draw >> 32) % MOST_VALUES);
        for (int index = 0; index < exchange->count; index++)
            exchange->part[index].items =
                (struct item_range){{first, (int64_t)index * MOST_VALUES}, {count, count}};
        if (between_gpus && turn % MESSAGES_PER_LOAD == 0)
            device_copy(load.data, (char *)load.data + LOAD_BYTES, LOAD_BYTES, STREAM_UPLOAD);
        exchange_run(exchange);
    }
    device_wait(STREAM_MAIN);
    device_wait(STREAM_UPLOAD);
    buffer_destroy(&load);
    buffer_destroy(&received);
    buffer_destroy(&sent);
}

char *peer_trial(const struct placement *placement, bool loopback, bool shares_gpus)
{
    static const char *const FAULTS[] = {[MESSAGE_MISSING] = "a trial message did not arrive",
                                         [MESSAGE_STALE] = "a trial message arrived stale",
                                         [MESSAGE_TORN] = "a trial message arrived torn"};
    struct exchange exchange = {0};
    add_neighbours(&exchange, placement, loopback);
    const char *cause = peer_open(shares_gpus);
    if (cause)
        return reduce_first_text(cause);

    links_open(LINK_PEER, placement, loopback);
    waits_begin_trial();
    if (exchange.count > 0)
        swap_messages(&exchange, device_is_gpu() && !shares_gpus);
    const enum message_fault fault = waits_end_trial();
    char *first = reduce_first_text(peer_refusal() ? peer_refusal() : FAULTS[fault]);
    links_close();
    peer_close();
    return first;
}

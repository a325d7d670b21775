/* A notice is an empty message whose tag names a slot of the sender's outbox. The receiver probes
 * for it, and receives it only when it has emptied the slot. The send is synchronous, so its end
 * tells the sender that the slot is free again. */
#include "parallel/relay.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/pulse.h"
#include "parallel/communicator.h"
#include "parallel/node_memory.h"
#include "parallel/ranks.h"
#include "parallel/waits.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A slot takes about ten times as long to copy as the copy takes to start. */
enum { SLOTS = 4, SLOT_BYTES = 1 << 21 };

static struct node_memory outboxes;
static MPI_Comm notices;

void relay_open(void)
{
    const char *cause;
    outboxes = node_memory_create((int64_t)SLOTS * SLOT_BYTES, &cause);
    if (relay_is_open())
        MPI_CHECK(MPI_Comm_dup(ranks_communicator(), &notices));
    else
        warn("the ranks of a node cannot share %d MiB of pinned memory each (%s), so long halos "
             "will be slower. Make room in /dev/shm, or set parallel.shared_staging = no.",
             SLOTS * SLOT_BYTES >> 20, cause);
}

void relay_close(void)
{
    if (relay_is_open())
        MPI_CHECK(MPI_Comm_free(&notices));
    node_memory_destroy(&outboxes);
}

bool relay_is_open(void)
{
    return outboxes.data;
}

bool relay_takes(int rank, int64_t bytes)
{
    return relay_is_open() && bytes >= RELAY_SHORTEST_BYTES && node_memory_of(&outboxes, rank);
}

static char *slot_of(int rank, int slot)
{
    return node_memory_of(&outboxes, rank) + (int64_t)slot * SLOT_BYTES;
}

/* One direction of the traffic. */
struct flow {
    struct spans messages;
    int64_t *done; /* bytes of each message */
    int unfinished;
    int rank, slot; /* of the latest part */
};

static struct flow flow_of(struct spans messages)
{
    return (struct flow){messages, memory_alloc(messages.count, sizeof(int64_t)),
                         .unfinished = messages.count};
}

static bool has_more(const struct flow *flow, int index)
{
    return flow->done[index] < flow->messages.items[index].bytes;
}

static bool is_next_of_its_rank(const struct flow *flow, int index)
{
    const struct span *items = flow->messages.items;
    return has_more(flow, index) &&
           (index == 0 || items[index - 1].rank != items[index].rank || !has_more(flow, index - 1));
}

/* A rank that the flow still waits for. */
static int awaited_rank(const struct flow *flow)
{
    int index = 0;
    while (!has_more(flow, index))
        index++;
    return flow->messages.items[index].rank;
}

static struct span next_part(struct flow *flow, int index, int slot)
{
    const struct span *whole = &flow->messages.items[index];
    const struct span part = {whole->rank, whole->at + flow->done[index],
                              min64(whole->bytes - flow->done[index], SLOT_BYTES)};
    flow->done[index] += part.bytes;
    flow->unfinished -= !has_more(flow, index);
    flow->rank = whole->rank;
    flow->slot = slot;
    return part;
}

/* Messages leave one after another. Returns false if none is left, or no slot is free. */
static bool start_download(struct flow *out, const char *send, MPI_Request posted[SLOTS],
                           enum stream stream)
{
    for (int slot = 0, is_free; slot < SLOTS && out->unfinished > 0; slot++) {
        MPI_CHECK(MPI_Test(&posted[slot], &is_free, MPI_STATUS_IGNORE));
        if (is_free) {
            const struct span part = next_part(out, out->messages.count - out->unfinished, slot);
            device_copy(slot_of(ranks_self(), slot), send + part.at, part.bytes, stream);
            return true;
        }
    }
    return false;
}

/* From whoever is ready: with a fixed order, ranks could wait for each other's slots in a circle.
 */
static bool start_upload(struct flow *in, char *receive)
{
    for (int index = 0; index < in->messages.count; index++) {
        MPI_Status notice;
        int arrived = false;
        if (is_next_of_its_rank(in, index))
            MPI_CHECK(MPI_Iprobe(in->messages.items[index].rank, MPI_ANY_TAG, notices, &arrived,
                                 &notice));
        if (arrived) {
            const struct span part = next_part(in, index, notice.MPI_TAG);
            atomic_thread_fence(memory_order_acquire);
            device_copy(receive + part.at, slot_of(in->rank, in->slot), part.bytes, STREAM_UPLOAD);
            return true;
        }
    }
    return false;
}

/* Wait for the copy, and order it before the notice that follows. */
static void finish_copy(enum stream stream)
{
    device_wait(stream);
    atomic_thread_fence(memory_order_release);
}

void relay_run(struct spans out, const char *send, struct spans in, char *receive,
               enum stream stream)
{
    if (out.count + in.count == 0)
        return;
    struct flow sending = flow_of(out), receiving = flow_of(in);
    MPI_Request posted[SLOTS];
    int posted_to[SLOTS] = {0};
    for (int slot = 0; slot < SLOTS; slot++)
        posted[slot] = MPI_REQUEST_NULL;

    /* The link to the device carries a part in each direction at once. */
    device_wait(stream);
    for (struct waiting waiting = {0}; sending.unfinished + receiving.unfinished > 0;) {
        const bool downloading = start_download(&sending, send, posted, stream);
        const bool uploading = start_upload(&receiving, receive);
        if (downloading || uploading) {
            waiting = (struct waiting){0};
            waits_are_over();
        } else {
            pulse.awaited = awaited_rank(receiving.unfinished > 0 ? &receiving : &sending);
            if (!waits_go_on(&waiting))
                waits_give_up(pulse.awaited);
        }
        if (downloading) {
            finish_copy(stream);
            posted_to[sending.slot] = sending.rank;
            MPI_CHECK(MPI_Issend(NULL, 0, MPI_BYTE, sending.rank, sending.slot, notices,
                                 &posted[sending.slot]));
        }
        if (uploading) {
            finish_copy(STREAM_UPLOAD);
            MPI_CHECK(MPI_Recv(NULL, 0, MPI_BYTE, receiving.rank, receiving.slot, notices,
                               MPI_STATUS_IGNORE));
        }
    }
    for (int slot = 0; slot < SLOTS; slot++)
        waits_complete(&posted[slot], posted_to[slot]);
    free(sending.done);
    free(receiving.done);
}

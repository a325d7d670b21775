#include "parallel/links.h"

#include "parallel/link_ccl.h"
#include "parallel/link_mpi.h"
#include "parallel/neighbour.h"
#include "parallel/peer.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <assert.h>
#include <stdlib.h>

static const struct link_methods *const METHODS[LINK_KINDS] = {
    [LINK_PEER] = &peer_methods, [LINK_CCL] = &link_ccl_methods, [LINK_MPI] = &link_mpi_methods};

static struct links {
    enum link_kind kind;
    const struct placement *placement;
    bool loopback;
    struct link **all;
    int count;
    int64_t sent_bytes;
} links;

void links_open(enum link_kind kind, const struct placement *placement, bool loopback)
{
    links = (struct links){kind, placement, loopback, NULL, 0, 0};
}

void links_close(void)
{
    pairs_drain();
    for (int index = 0; index < links.count; index++)
        peer_detach(links.all[index]);
    reduce_barrier();
    for (int index = 0; index < links.count; index++) {
        peer_destroy(links.all[index]);
        free(links.all[index]);
    }
    free(links.all);
    links = (struct links){0};
}

bool links_block_hosts(void)
{
    return links.kind == LINK_MPI ? ranks_count() > 1 || links.loopback
                                  : links.kind == LINK_PEER && links.placement->nodes > 1;
}

bool links_loop_back(void)
{
    return links.loopback;
}

const char *links_kind_name(enum link_kind kind)
{
    static const char *const names[LINK_KINDS] = {"local", "peer", "ccl", "mpi"};
    return names[kind];
}

void links_count(int64_t counts[LINK_KINDS])
{
    for (int kind = 0; kind < LINK_KINDS; kind++)
        counts[kind] = 0;
    for (int index = 0; index < links.count; index++)
        counts[links.all[index]->kind] += links.all[index]->pairs[CHANNEL_COLUMNS] > 0;
}

int64_t links_sent_bytes(void)
{
    return links.sent_bytes;
}

static struct link *link_to(int neighbour)
{
    for (int index = 0; index < links.count; index++)
        if (links.all[index]->neighbour == neighbour)
            return links.all[index];

    struct link *link = memory_alloc(1, sizeof *link);
    link->neighbour = neighbour;
    link->rank = neighbour >= 0 ? neighbour : ranks_self();
    const struct binding *bindings = links.placement->bindings;
    const bool out_of_reach =
        links.kind == LINK_PEER && bindings[link->rank].node != bindings[ranks_self()].node;
    link->kind = neighbour == NEIGHBOUR_SELF ? LINK_LOCAL : out_of_reach ? LINK_MPI : links.kind;
    links.all = memory_grow(links.all, links.count, sizeof(struct link *));
    return links.all[links.count++] = link;
}

void transfer_add(struct transfer *transfer, int neighbour, int64_t sent, int64_t received)
{
    assert(links.placement && transfer->count < MESSAGE_MAX_LINKS);
    assert(neighbour >= neighbour_by_loopback(LOOPBACK_LINKS) && neighbour < ranks_count());
    for (int index = 0; index < transfer->count; index++)
        assert(transfer->pair[index].link->neighbour != neighbour);
    struct link *link = link_to(neighbour);
    if (link->kind != LINK_LOCAL && transfer->channel == CHANNEL_COLUMNS)
        links.sent_bytes += sent;
    transfer->pair[transfer->count++] =
        (struct pair){link,
                      {sent, received},
                      {.sequence = ++link->pairs[transfer->channel], .neighbour = neighbour}};
}

/* Returns whether there are any. */
static bool select_pairs(struct transfer *transfer, int kind, struct pairs *pairs)
{
    pairs->channel = transfer->channel;
    pairs->stream = transfer->stream;
    pairs->count = 0;
    for (int index = 0; index < transfer->count; index++)
        if ((int)transfer->pair[index].link->kind == kind)
            pairs->pair[pairs->count++] = &transfer->pair[index];
    return pairs->count > 0;
}

void transfer_prepare(struct transfer *transfer)
{
    struct pairs pairs;
    for (int kind = LINK_PEER; kind < LINK_KINDS; kind++)
        if (select_pairs(transfer, kind, &pairs))
            METHODS[kind]->prepare(&pairs);
}

void transfer_send(struct transfer *transfer)
{
    struct pairs pairs;
    for (int kind = LINK_PEER; kind < LINK_KINDS; kind++)
        if (METHODS[kind]->send && select_pairs(transfer, kind, &pairs))
            METHODS[kind]->send(&pairs);
}

/* MPI comes first. It moves only while the host calls it, and a rank that our peers wait for may
 * need it to. */
void transfer_receive(struct transfer *transfer)
{
    struct pairs pairs;
    for (int kind = LINK_MPI; kind >= LINK_PEER; kind--)
        if (METHODS[kind]->receive && select_pairs(transfer, kind, &pairs))
            METHODS[kind]->receive(&pairs);
}

bool transfer_is_polled(const struct transfer *transfer)
{
    for (int index = 0; index < transfer->count; index++)
        if (transfer->pair[index].boxes.out && !transfer->pair[index].boxes.polled)
            return false;
    return true;
}

#include "parallel/link_ccl.h"

#include "base/text.h"
#include "ccl.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "parallel/waits.h"

#include <stdlib.h>

static struct buffer boxes[2];

/* The library refuses two ranks on one GPU, unless it takes them for two hosts. That is slow, but
 * it lets one GPU test all that we do with the library. */
static void pose_as_a_host(void)
{
    char *name = text_format("miniapp-rank-%d", ranks_self());
    setenv("NCCL_HOSTID", name, false);
    setenv("NCCL_SOCKET_IFNAME", "lo", false);
    free(name);
}

char *link_ccl_open(bool shares_devices)
{
    if (shares_devices)
        pose_as_a_host();
    char id[CCL_ID_BYTES] = {0};
    char *cause = reduce_first_text(ranks_is_root() ? ccl_make_id(id) : NULL);
    if (cause)
        return cause;
    reduce_broadcast(id, sizeof id);
    return reduce_first_text(ccl_open(id, ranks_self(), ranks_count(), waits_guard().patience));
}

void link_ccl_close(void)
{
    ccl_close();
    buffer_destroy(&boxes[SENT]);
    buffer_destroy(&boxes[RECEIVED]);
}

static void prepare(const struct pairs *pairs)
{
    pairs_lay_out(pairs, boxes, MEMORY_DEVICE);
}

static void send(const struct pairs *pairs)
{
    struct ccl_swap swaps[MESSAGE_MAX_LINKS];
    for (int index = 0; index < pairs->count; index++) {
        const struct pair *pair = pairs->pair[index];
        swaps[index] = (struct ccl_swap){pair->link->rank, pair->boxes.out, pair->boxes.in,
                                         pair->bytes[SENT], pair->bytes[RECEIVED]};
    }
    ccl_enqueue(swaps, pairs->count, pairs->stream);
}

const struct link_methods link_ccl_methods = {prepare, send, NULL};

/* A link joins this rank to one neighbour. Messages always cross it in pairs, one each way, even
 * if one is empty. So each arrival also says that the neighbour has read our message before last.
 */
#pragma once

#include "base/memory.h"
#include "message_kernels.h"

enum link_kind { LINK_LOCAL, LINK_PEER, LINK_CCL, LINK_MPI, LINK_KINDS };

/* A reduction's words can travel at the same time as columns. */
enum channel { CHANNEL_COLUMNS, CHANNEL_WORDS, CHANNELS };

struct link {
    int neighbour; /* see parallel/neighbour.h */
    int rank;
    enum link_kind kind;
    uint64_t pairs[CHANNELS];       /* so far */
    struct device_share mailbox[2]; /* of a peer link, by direction */
};

struct pair {
    struct link *link;
    int64_t bytes[2]; /* by direction */
    struct boxes boxes;
};

/* The pairs of one exchange whose links are of one kind. */
struct pairs {
    enum channel channel;
    enum stream stream;
    int count;
    struct pair *pair[MESSAGE_MAX_LINKS];
};

/* What makes a kind of link. The last two may be NULL. */
struct link_methods {
    /* Give each pair its boxes. A link that cannot be had may turn into one of a later kind. */
    void (*prepare)(const struct pairs *pairs);

    /* The stream has got the kernel that fills the outboxes. */
    void (*send)(const struct pairs *pairs);

    /* The stream is about to get the kernel that empties the inboxes. */
    void (*receive)(const struct pairs *pairs);
};

int64_t pairs_bytes(const struct pairs *pairs, enum direction direction);

/* Lay the boxes end to end in a buffer for each direction, which grows as needed. */
void pairs_lay_out(const struct pairs *pairs, struct buffer buffers[2], enum memory_space space);

/* Wait until no stream uses any box. */
void pairs_drain(void);

/* This rank's links, which come into being as they are first used, and transfers over them. */
#pragma once

#include "parallel/link.h"
#include "parallel/placement.h"

/* Links are of this kind, but peer links only within a node. The placement is borrowed. */
void links_open(enum link_kind kind, const struct placement *placement, bool loopback);

/* Collective. */
void links_close(void);

/* Whether some rank's host has to wait in every exchange. The same on all ranks. */
bool links_block_hosts(void);
bool links_loop_back(void);

const char *links_kind_name(enum link_kind kind);

/* How many of this rank's links of each kind have carried columns. */
void links_count(int64_t counts[LINK_KINDS]);

/* The bytes of columns that this rank has sent so far, to others or by loopback. */
int64_t links_sent_bytes(void);

/* A pair of messages on each of some links. Their other ends must do the same, in the same order.
 * One transfer is under way at a time, unless all its links are polled. */
struct transfer {
    enum channel channel;
    enum stream stream;
    int count;
    struct pair pair[MESSAGE_MAX_LINKS];
};

void transfer_add(struct transfer *transfer, int neighbour, int64_t sent, int64_t received);

/* As in struct link_methods. */
void transfer_prepare(struct transfer *transfer);
void transfer_send(struct transfer *transfer);
void transfer_receive(struct transfer *transfer);

/* After preparing: whether kernels alone do all of it, so that those last two have nothing to do.
 */
bool transfer_is_polled(const struct transfer *transfer);

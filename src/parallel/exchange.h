/* Sending the values of some columns to neighbours, and receiving theirs, as work in a stream. */
#pragma once

#include "parallel/links.h"
#include "parallel/neighbour.h"

/* A plan, which holds no resources. Each neighbour must have the counterpart of its part. */
struct exchange {
    struct copying copy;
    int count;
    struct exchange_part {
        int neighbour; /* each once, and loopback links next to each other */
        struct item_range items;
    } part[MESSAGE_MAX_LINKS];

    struct gate gate;              /* closed on all ranks or on none */
    const struct reduction *along; /* to do with it, before any update; may be NULL */
};

static inline void exchange_add(struct exchange *exchange, int neighbour, struct item_range items)
{
    exchange->part[exchange->count++] = (struct exchange_part){neighbour, items};
}

/* Whether any part is more than a copy within the device. */
bool exchange_has_messages(const struct exchange *exchange);

/* All of it, in the main stream. */
void exchange_run(const struct exchange *exchange);

/* The same in three steps, in another stream. The first does the reduction, the copies within
 * the device, and any packing that the sending must wait for. Only with MPI links does the host
 * wait: mostly in the last. */
struct exchange_under_way {
    struct transfer transfer;
    struct messages messages;
};

void exchange_open(const struct exchange *exchange, enum stream stream,
                   struct exchange_under_way *under_way);
void exchange_send(struct exchange_under_way *under_way);
void exchange_receive(struct exchange_under_way *under_way);

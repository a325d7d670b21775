/* Swaps packed device buffers with neighbouring ranks. */
#pragma once

#include "parallel/transport.h"

/* What goes to one rank, and what comes from it. Either may be nothing. */
struct exchange_peer {
    int rank;
    int64_t send_bytes, receive_bytes;
};

struct exchange;

struct exchange *exchange_create(enum transport transport);
void exchange_destroy(struct exchange *exchange);

/* For the exchanges from here on. The messages lie end to end in the device buffers, in the order
 * of `peers`, which is copied. No rank may get two, or send two. */
void exchange_set_peers(struct exchange *exchange, const struct exchange_peer peers[],
                        int peer_count);

/* Start once the work now in `stream` has filled `send`, without waiting for it. Both buffers are
 * borrowed until exchange_end(). The peers must call it too. One exchange at a time. */
void exchange_begin(struct exchange *exchange, const void *send, void *receive, enum stream stream);

/* Wait for the messages. Later work in the same stream may read `receive`. */
void exchange_end(struct exchange *exchange);

/* Tell each of some ranks one number, and learn what each has for this one. Each of them must call
 * it too, with this rank among its own. */
void exchange_counts(const int ranks[], int rank_count, const int32_t to_each[],
                     int32_t from_each[]);

/* All three steps at once, with one peer and in the main stream. */
void exchange_with(struct exchange *exchange, struct exchange_peer peer, const void *send,
                   void *receive);

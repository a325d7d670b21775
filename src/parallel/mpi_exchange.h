/* Swaps packed device buffers with other ranks, by MPI. The host does the work, and waits. */
#pragma once

#include "parallel/mpi_path.h"

/* What goes to one rank, and what comes from it. Either may be nothing. */
struct mpi_peer {
    int rank;
    int64_t send_bytes, receive_bytes;
};

struct mpi_exchange;

struct mpi_exchange *mpi_exchange_create(enum mpi_path path);
void mpi_exchange_destroy(struct mpi_exchange *exchange);

/* For the exchanges from here on. The messages lie end to end in the device buffers, in the order
 * of `peers`, which is copied. Several for one rank must be adjacent. */
void mpi_exchange_set_peers(struct mpi_exchange *exchange, const struct mpi_peer peers[],
                            int peer_count);

/* Start once the work now in `stream` has filled `send`, without waiting for it. Both buffers are
 * borrowed until mpi_exchange_end(). The peers must call it too. One exchange at a time. */
void mpi_exchange_begin(struct mpi_exchange *exchange, const void *send, void *receive,
                        enum stream stream);

/* Wait for the messages. Later work in the same stream may read `receive`. */
void mpi_exchange_end(struct mpi_exchange *exchange);

/* All three steps at once, with one peer and in the main stream. */
void mpi_exchange_with(struct mpi_exchange *exchange, struct mpi_peer peer, const void *send,
                       void *receive);

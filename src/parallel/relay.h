/* Long staged messages between the ranks of a node, which no core has to copy.
 *
 * Each rank has an outbox in pinned memory that its node shares. The sender's device writes a part
 * of a message there, the receiver's device reads it, and MPI carries only the notices. */
#pragma once

#include "device.h"

/* A shorter message is better off with MPI, where it shares its copies with others. */
enum { RELAY_SHORTEST_BYTES = 1 << 18 };

/* Collective. If any rank cannot have its outbox, there is a warning, and it stays closed. */
void relay_open(void);
void relay_close(void);
bool relay_is_open(void);

/* Whether it carries a message of this size to or from this rank. Both ends get the same answer. */
bool relay_takes(int rank, int64_t bytes);

/* A message, or a part of one, and where it lies in its buffer. */
struct span {
    int rank;
    int64_t at, bytes;
};

/* Those of one rank are adjacent. */
struct spans {
    struct span *items;
    int count;
};

/* Send `out` from one device buffer and receive `in` into another, after the work now in `stream`.
 * It returns when all have arrived, so the other ends must call it too. */
void relay_run(struct spans out, const char *send, struct spans in, char *receive,
               enum stream stream);

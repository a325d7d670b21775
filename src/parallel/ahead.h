/* Running ahead: the host enqueues stages of a method before it knows that they are wanted.
 *
 * What a method decides as it goes lives in a control block on the device, whose first word is the
 * halt of its gates. A stage that needs the host, as for a rebuild, lowers that. The stages behind
 * it still swap their messages, which are empty, and change nothing. All ranks enqueue the same
 * ones. */
#pragma once

#include "base/memory.h"
#include "message_kernels.h"

struct ahead {
    struct buffer device, host; /* the block, and its copy as of the end of the latest burst */
    struct reduction agreement;
    uint64_t agreed_for; /* the stage whose gate no rank has touched since all agreed on it */
    int64_t since_halt, intervals[2]; /* stages since the latest halt, and between those before */
};

/* The block is made of 8-byte words. The ranks agree on the least of each of its first `lowest`.
 * With 0, the method sees to it that they all halt alike. */
struct ahead ahead_create(const void *block, int64_t bytes, int lowest);
void ahead_destroy(struct ahead *ahead);

struct gate ahead_gate(const struct ahead *ahead, uint64_t stage);

/* What must be reduced before the gate of a stage is heeded, or NULL. */
const struct reduction *ahead_agreement(const struct ahead *ahead, uint64_t stage);

struct burst {
    uint64_t first, end; /* the stages that are wanted, if none halts */
    bool may_halt;       /* then the burst ends about when the next halt is due */
    void (*enqueue)(void *context, uint64_t stage);
    void (*undo)(void *context, uint64_t stage); /* what the host did for a stage; may be NULL */
    void *context;
};

struct burst_end {
    uint64_t next; /* the first stage not done */
    bool halted;   /* before that one. The gates are open again. */
};

/* Enqueue some stages, and wait once. Collective. Call it in TIMER_COMPUTE. */
struct burst_end ahead_run(struct ahead *ahead, const struct burst *burst);

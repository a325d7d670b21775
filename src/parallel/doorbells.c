#include "parallel/doorbells.h"

#include "parallel/node_memory.h"
#include "parallel/ranks.h"
#include "parallel/waits.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* A rank's piece has a bell for each sender and channel. */
struct bell {
    uint64_t counter;    /* the sequence number of the latest message, or ENDED */
    uint64_t before_end; /* what ENDED has replaced, from which the sender tells who is silent */
};
static const uint64_t ENDED = UINT64_MAX / 4;

static struct node_memory counters;
static pthread_t keeper;
static atomic_bool closing;

static struct bell *bell_of(int from, int to, int channel)
{
    return (struct bell *)node_memory_of(&counters, to) + (int64_t)from * CHANNELS + channel;
}

static uint64_t count_of(int from, int to, int channel)
{
    const struct bell *bell = bell_of(from, to, channel);
    const uint64_t count = __atomic_load_n(&bell->counter, __ATOMIC_ACQUIRE);
    return count == ENDED ? __atomic_load_n(&bell->before_end, __ATOMIC_RELAXED) : count;
}

/* Returns a rank that has not answered our latest message, or -1, and counts all our messages. */
static int silent_rank(uint64_t *sent)
{
    int silent = -1;
    *sent = 0;
    for (const int *rank = counters.owners; rank < counters.owners + counters.pieces; rank++)
        for (int channel = 0; channel < CHANNELS; channel++) {
            const uint64_t ours = count_of(ranks_self(), *rank, channel);
            silent = count_of(*rank, ranks_self(), channel) < ours ? *rank : silent;
            *sent += ours;
        }
    return silent;
}

static void end_all_waits(void)
{
    for (const int *rank = counters.owners; rank < counters.owners + counters.pieces; rank++)
        for (int channel = 0; channel < CHANNELS; channel++) {
            struct bell *bell = bell_of(*rank, ranks_self(), channel);
            __atomic_store_n(&bell->before_end, count_of(*rank, ranks_self(), channel),
                             __ATOMIC_RELAXED);
            __atomic_store_n(&bell->counter, ENDED, __ATOMIC_RELEASE);
        }
}

/* A stream's wait has no deadline, and the host may itself be stuck behind it. */
static void *keep_deadline(void *unused)
{
    enum { LOOK_MICROSECONDS = 5000 };
    struct waiting waiting = {0};
    for (uint64_t sent, sent_before = 0; !closing; sent_before = sent, usleep(LOOK_MICROSECONDS)) {
        uint64_t *fault = waits_guard().fault;
        const int silent = silent_rank(&sent);
        const uint64_t word = __atomic_load_n(fault, __ATOMIC_RELAXED);
        const bool called_off = word == MESSAGE_CALLED_OFF && silent >= 0;
        if (word != 0 && !called_off)
            end_all_waits();
        else if (!called_off && (silent < 0 || sent != sent_before))
            waiting = (struct waiting){0};
        else if (called_off || !waits_go_on(&waiting))
            __atomic_store_n(fault, message_fault_word(MESSAGE_MISSING, silent), __ATOMIC_RELEASE);
    }
    return unused;
}

const char *doorbells_open(void)
{
    enum { PAGE_BYTES = 1 << 16 };
    const char *cause = NULL;
    counters = node_memory_create(
        round_up((int64_t)ranks_count() * CHANNELS * (int64_t)sizeof(struct bell), PAGE_BYTES),
        &cause);
    closing = false;
    const int error = cause ? 0 : pthread_create(&keeper, NULL, keep_deadline, NULL);
    if (error)
        fail(STATUS_FAILED, "pthread_create failed: %s", strerror(error));
    return cause;
}

void doorbells_close(void)
{
    closing = true;
    if (doorbells_are_open())
        pthread_join(keeper, NULL);
    node_memory_destroy(&counters);
}

bool doorbells_are_open(void)
{
    return counters.data;
}

void doorbells_ring(const struct pair *pair, enum channel channel, enum stream stream)
{
    device_set_counter(&bell_of(ranks_self(), pair->link->rank, channel)->counter,
                       pair->boxes.sequence, stream);
}

void doorbells_await(const struct pair *pair, enum channel channel, enum stream stream)
{
    device_await_counter(&bell_of(pair->link->rank, ranks_self(), channel)->counter,
                         pair->boxes.sequence, stream);
}

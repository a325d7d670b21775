#include "parallel/doorbells.h"

#include "parallel/node_memory.h"
#include "parallel/ranks.h"
#include "parallel/waits.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* A rank's piece has the sequence number of the latest message from each rank, on each channel. */
static struct node_memory counters;
static pthread_t keeper;
static atomic_bool closing;

static uint64_t *counter_of(int from, int to, int channel)
{
    return (uint64_t *)node_memory_of(&counters, to) + (int64_t)from * CHANNELS + channel;
}

static uint64_t count_of(int from, int to, int channel)
{
    return __atomic_load_n(counter_of(from, to, channel), __ATOMIC_RELAXED);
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
        for (int channel = 0; channel < CHANNELS; channel++)
            __atomic_store_n(counter_of(*rank, ranks_self(), channel), UINT64_MAX / 4,
                             __ATOMIC_RELEASE);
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
        round_up((int64_t)ranks_count() * CHANNELS * (int64_t)sizeof(uint64_t), PAGE_BYTES),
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
    device_set_counter(counter_of(ranks_self(), pair->link->rank, channel), pair->boxes.sequence,
                       stream);
}

void doorbells_await(const struct pair *pair, enum channel channel, enum stream stream)
{
    device_await_counter(counter_of(pair->link->rank, ranks_self(), channel), pair->boxes.sequence,
                         stream);
}

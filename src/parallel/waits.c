#include "parallel/waits.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/pulse.h"
#include "base/text.h"
#include "parallel/neighbour.h"
#include "parallel/ranks.h"

#include <math.h>
#include <stdatomic.h>
#include <unistd.h>

static struct message_guard guard;
static atomic_bool on_trial;
static int64_t count;

static char *link_name(int neighbour)
{
    if (neighbour >= 0)
        return text_format("the link from rank %d to rank %d", neighbour, ranks_self());
    return text_format("loopback link %d of rank %d", neighbour_axes(neighbour), ranks_self());
}

void waits_give_up(int neighbour)
{
    fail(STATUS_FAILED,
         "a message is missing on %s, after run.stall_timeout = %g s. Check the sender's node. If "
         "it is only slow, raise that limit.",
         link_name(neighbour), guard.patience);
}

static uint64_t fault_word(void)
{
    return __atomic_load_n(guard.fault, __ATOMIC_ACQUIRE);
}

static void after_device(void)
{
    count++;
    pulse_beat();
    const uint64_t word = fault_word();
    while (word != 0 && pulse.stalled)
        pause(); /* the watchdog has the last word */
    if (word == 0 || on_trial)
        return;
    const int neighbour = (int32_t)(uint32_t)word;
    if (word >> 32 == MESSAGE_MISSING)
        waits_give_up(neighbour);
    fail(STATUS_INVALID,
         "a message arrived %s on %s. No input can cause that: suspect the machine, and go on from "
         "the last checkpoint with another parallel.transport.",
         word >> 32 == MESSAGE_STALE ? "stale" : "torn", link_name(neighbour));
}

void waits_open(double patience, double delay)
{
    guard = (struct message_guard){device_alloc_pinned(sizeof *guard.fault), patience, delay};
    *guard.fault = 0;
    device_on_wait(after_device);
}

void waits_close(void)
{
    device_on_wait(NULL);
    device_free_pinned(guard.fault);
    guard = (struct message_guard){0};
}

struct message_guard waits_guard(void)
{
    enum { TRIAL_PATIENCE_SECONDS = 20 };
    struct message_guard now = guard;
    if (on_trial)
        now.patience =
            fmin(guard.patience > 0 ? guard.patience / 2 : INFINITY, TRIAL_PATIENCE_SECONDS);
    else if (pulse.watched)
        now.patience = 0;
    return now;
}

void waits_begin_trial(void)
{
    on_trial = true;
}

enum message_fault waits_end_trial(void)
{
    on_trial = false;
    return (enum message_fault)(__atomic_exchange_n(guard.fault, 0, __ATOMIC_ACQ_REL) >> 32);
}

void waits_for_ranks(void)
{
    count += ranks_count() > 1;
    device_progress();
}

void waits_enter_mpi(void)
{
    ranks_keep_in_touch();
    waits_for_ranks();
    pulse.awaited = PULSE_ALL_RANKS;
}

void waits_are_over(void)
{
    pulse.awaited = PULSE_NOBODY;
    pulse_beat();
}

void waits_complete(MPI_Request *request, int rank)
{
    struct waiting waiting = {0};
    pulse.awaited = rank;
    for (int done;;) {
        MPI_CHECK(MPI_Test(request, &done, MPI_STATUS_IGNORE));
        if (done)
            break;
        if (!waits_go_on(&waiting))
            waits_give_up(rank);
    }
    waits_are_over();
}

bool waits_go_on(struct waiting *waiting)
{
    const double now = pulse_seconds();
    waiting->seconds += waiting->before > 0 ? fmin(now - waiting->before, 1) : 0;
    waiting->before = now;
    const double patience = waits_guard().patience;
    return patience == 0 || waiting->seconds <= patience;
}

void waits_call_off(void)
{
    uint64_t none = 0;
    if (guard.fault)
        __atomic_compare_exchange_n(guard.fault, &none, MESSAGE_CALLED_OFF, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED);
}

int waits_missed_rank(void)
{
    const uint64_t word = guard.fault ? fault_word() : 0;
    const int neighbour = (int32_t)(uint32_t)word;
    return word >> 32 != MESSAGE_MISSING ? PULSE_NOBODY : neighbour < 0 ? ranks_self() : neighbour;
}

int64_t waits_count(void)
{
    return count;
}

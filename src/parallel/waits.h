/* The host's waits, for its device and for other ranks. They are counted here, they keep the rank's
 * pulse, and each for the device ends with a look at whether a message has failed.
 *
 * Under a watchdog they have no deadline of their own: a GPU's clock would run on while its job is
 * suspended. */
#pragma once

#include "message_kernels.h"
#include "parallel/ranks.h"

#include <mpi.h>

/* The two times are those of struct message_guard. Until it is open, waits have no limit. */
void waits_open(double patience, double delay);
void waits_close(void);

struct message_guard waits_guard(void);

/* For a trial: between these two a failed message does not end the run. The second needs idle
 * streams, and returns what has failed, or 0. */
void waits_begin_trial(void);
enum message_fault waits_end_trial(void);

/* Call it before the host waits for messages. */
void waits_for_ranks(void);

/* MPI_CHECK() for a call that blocks until other ranks have come. */
#define MPI_WAIT(call) (waits_enter_mpi(), MPI_CHECK(call), waits_are_over())
void waits_enter_mpi(void);

/* Something that the host waited for has come. */
void waits_are_over(void);

/* Wait for a message to or from a rank, or end the run. */
void waits_complete(MPI_Request *request, int rank);

/* For a loop that polls, in any thread. Time that the process spends suspended does not count. */
struct waiting {
    double seconds, before;
};

bool waits_go_on(struct waiting *waiting);
_Noreturn void waits_give_up(int neighbour);

/* For the watchdog's thread: end the streams' waits for messages. Soon afterwards the second gives
 * the rank that one of them was for, or PULSE_NOBODY. */
void waits_call_off(void);
int waits_missed_rank(void);

/* How often the host has blocked so far. */
int64_t waits_count(void);

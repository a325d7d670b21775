/* The host's waits, for its device and for other ranks. They are counted here, none for a message
 * lasts for ever, and each for the device ends with a look at whether a message has failed. */
#pragma once

#include "message_kernels.h"

#include <mpi.h>

/* The two times are those of struct message_guard. Until it is open, waits have no limit. */
void waits_open(double patience, double delay);
void waits_close(void);

struct message_guard waits_guard(void);

/* For a trial: between these two a failed message does not end the run. The second needs idle
 * streams, and returns what has failed, or 0. */
void waits_begin_trial(void);
enum message_fault waits_end_trial(void);

/* Call it before the host blocks in MPI. */
void waits_for_ranks(void);

/* Wait for a message to or from a rank, or end the run. */
void waits_complete(MPI_Request *request, int rank);

/* For a loop that polls, in any thread. Time that the process spends suspended does not count. */
struct waiting {
    double seconds, before;
};

bool waits_go_on(struct waiting *waiting);
_Noreturn void waits_give_up(int neighbour);

/* How often the host has blocked so far. */
int64_t waits_count(void);

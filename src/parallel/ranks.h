/* Starting and ending MPI, and who is who. */
#pragma once

#include <stdbool.h>

/* From here on, fail() ends all ranks. Refuses a launch that MPI could not join up. */
void ranks_start(void);
void ranks_finish(void);

/* From here on each rank is a job of its own, with one rank. They still share out a node's devices,
 * and end together. The second gives the rank that this one was. */
void ranks_go_alone(void);
int ranks_self_in_launch(void);

/* Show those of them that have finished that this one is alive. It never waits. */
void ranks_keep_in_touch(void);

/* If all ranks fail with STATUS_INVALID, they first call this together. NULL for nothing. */
void ranks_on_invalid(void (*handler)(void *context), void *context);

int ranks_self(void);
int ranks_count(void);
bool ranks_is_root(void);

/* What the launcher says before MPI has started: this process's rank in the job and on its node.
 * Both are 0 without a launcher. */
int ranks_launched_as(void);
int ranks_launched_on_node_as(void);

/* The first line of the MPI library's version text. */
const char *ranks_library(void);

/* End the run if an MPI call failed. */
#define MPI_CHECK(call) ranks_check(call, #call)
void ranks_check(int result, const char *call);

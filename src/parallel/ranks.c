#include "parallel/ranks.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/pulse.h"
#include "parallel/communicator.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How long a failing rank waits to learn whether all the others have failed too. */
enum { PATIENCE_SECONDS = 3 };

static int self, self_in_launch, count = 1;
static bool alone;
static MPI_Comm everyone;
static MPI_Comm failures; /* carries nothing else, so it is free whatever the others are doing */
static MPI_Comm roll;     /* of ranks that go alone, for their roll calls */
static volatile sig_atomic_t failure_status;
static void (*on_invalid)(void *context);
static void *on_invalid_context;

void ranks_on_invalid(void (*handler)(void *context), void *context)
{
    on_invalid = handler;
    on_invalid_context = context;
}

struct failure {
    int status, rank;
};

/* If so, it learns the highest status, and the first rank that has it. A broken message on one rank
 * can make another miss the next. */
static bool all_ranks_fail(struct failure *gravest)
{
    /* NOLINTBEGIN(*MPI-Checker): it does not know that MPI_Test completes a request */
    MPI_Request arrival;
    int done = 0;
    if (MPI_Iallreduce(MPI_IN_PLACE, gravest, 1, MPI_2INT, MPI_MAXLOC, failures, &arrival) !=
        MPI_SUCCESS)
        return false;
    const double deadline = MPI_Wtime() + PATIENCE_SECONDS;
    while (MPI_Test(&arrival, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done &&
           MPI_Wtime() < deadline)
        usleep(1000);
    return done;
    /* NOLINTEND(*MPI-Checker) */
}

static void exit_with_failure(int signal_number)
{
    (void)signal_number;
    _Exit(failure_status);
}

static void speak_for_all(const char *message)
{
    if (alone)
        fprintf(stderr, "miniapp: rank %d: %s\n", self_in_launch, message);
    else
        error_print(message);
}

/* Most failures, such as bad input, hit every rank: one speaks, and MPI ends in good order.
 * A rank that finds itself alone speaks for itself and aborts the job. */
static void end_all_ranks(enum status status, const char *message)
{
    failure_status = status;
    struct failure gravest = {(int)status, self};
    if (all_ranks_fail(&gravest)) {
        failure_status = status = (enum status)gravest.status;
        if (self == gravest.rank)
            speak_for_all(message);
        if (status == STATUS_INVALID && on_invalid)
            on_invalid(on_invalid_context);
        /* Finalizing closes open files, which can hang after a failure in the middle of one. */
        signal(SIGALRM, exit_with_failure);
        alarm(2 * PATIENCE_SECONDS);
        if (MPI_Barrier(failures) == MPI_SUCCESS)
            MPI_Finalize();
    } else {
        fprintf(stderr, "miniapp: rank %d: %s\n", self, message);
        MPI_Abort(everyone, status);
    }
    _Exit(status);
}

void ranks_check(int result, const char *call)
{
    if (result == MPI_SUCCESS)
        return;
    char cause[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(result, cause, &length);
    fail(STATUS_FAILED, "%s failed: %s", call, cause);
}

/* The value of the first of these variables that is set, or 0. */
static int first_variable(const char *const names[], int name_count)
{
    for (int index = 0; index < name_count; index++) {
        const char *value = getenv(names[index]);
        if (value)
            return (int)strtol(value, NULL, 10);
    }
    return 0;
}

/* Slurm's variables come last: under mpirun in a batch job they describe the batch script. */
int ranks_launched_as(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"};
    return first_variable(names, LENGTH(names));
}

int ranks_launched_on_node_as(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                        "SLURM_LOCALID"};
    return first_variable(names, LENGTH(names));
}

/* Without PMI, each of srun's tasks would solve the whole problem alone, into the same files. */
static void refuse_lone_tasks(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"};
    const int tasks = first_variable(names, LENGTH(names));
    if (tasks > 1 && count == 1)
        fail(STATUS_BAD_INPUT,
             "%d tasks were started, but MPI sees one rank: the launcher and the MPI library share "
             "no PMI. Use srun --mpi=pmix (srun --mpi=list shows the choices), or the mpirun of "
             "the MPI that miniapp was built with.",
             tasks);
}

void ranks_start(void)
{
    int provided;
    MPI_CHECK(MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided));
    MPI_CHECK(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    MPI_CHECK(MPI_Comm_dup(MPI_COMM_WORLD, &everyone));
    MPI_CHECK(MPI_Comm_dup(everyone, &failures));
    MPI_CHECK(MPI_Comm_rank(everyone, &self));
    MPI_CHECK(MPI_Comm_size(everyone, &count));
    self_in_launch = self;
    error_set_ending(end_all_ranks);
    error_set_speaking(self == 0);
    refuse_lone_tasks();
}

void ranks_go_alone(void)
{
    MPI_CHECK(MPI_Comm_free(&failures));
    MPI_CHECK(MPI_Comm_free(&everyone));
    MPI_CHECK(MPI_Comm_split(MPI_COMM_WORLD, self, 0, &everyone));
    MPI_CHECK(MPI_Comm_dup(everyone, &failures));
    MPI_CHECK(MPI_Comm_dup(MPI_COMM_WORLD, &roll));
    alone = true;
    self = 0;
    count = 1;
    error_set_speaking(true);
}

int ranks_self_in_launch(void)
{
    return self_in_launch;
}

MPI_Comm ranks_communicator_of_launch(void)
{
    return alone ? MPI_COMM_WORLD : everyone;
}

enum roll_call { ROLL_PENDING, ROLL_ANSWERED, ROLL_ALL_FINISHED };

/* One roll call follows another, and no rank waits for it. */
static enum roll_call answer_roll_call(bool finished)
{
    /* NOLINTBEGIN(*MPI-Checker): as above */
    static MPI_Request call = MPI_REQUEST_NULL;
    static int all_finished;
    if (call == MPI_REQUEST_NULL) {
        all_finished = finished;
        MPI_CHECK(MPI_Iallreduce(MPI_IN_PLACE, &all_finished, 1, MPI_INT, MPI_LAND, roll, &call));
    }
    int answered;
    MPI_CHECK(MPI_Test(&call, &answered, MPI_STATUS_IGNORE));
    return !answered ? ROLL_PENDING : all_finished ? ROLL_ALL_FINISHED : ROLL_ANSWERED;
    /* NOLINTEND(*MPI-Checker) */
}

void ranks_keep_in_touch(void)
{
    if (alone)
        answer_roll_call(false);
}

/* A launcher kills the rest when one ends with an error. A slower rank may take hours longer, so
 * this wait is a stall only once some rank stops answering. */
static void wait_for_all_to_finish(void)
{
    fflush(stdout);
    pulse.awaited = PULSE_ALL_RANKS;
    for (enum roll_call call; (call = answer_roll_call(true)) != ROLL_ALL_FINISHED; usleep(1000))
        if (call == ROLL_ANSWERED)
            pulse_beat();
    MPI_CHECK(MPI_Comm_free(&roll));
}

void ranks_finish(void)
{
    if (alone)
        wait_for_all_to_finish();
    error_set_ending(NULL);
    MPI_CHECK(MPI_Comm_free(&failures));
    MPI_CHECK(MPI_Comm_free(&everyone));
    if (MPI_Finalize() != MPI_SUCCESS)
        fail(STATUS_FAILED, "MPI_Finalize failed");
}

MPI_Comm ranks_communicator(void)
{
    return everyone;
}

int ranks_self(void)
{
    return self;
}

int ranks_count(void)
{
    return count;
}

bool ranks_is_root(void)
{
    return self == 0;
}

const char *ranks_library(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_CHECK(MPI_Get_library_version(version, &length));
    version[strcspn(version, ",\n")] = '\0';
    return version;
}

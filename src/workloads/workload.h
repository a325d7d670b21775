/* What a workload gives the run: a table of keys and a table of functions.
 * The run calls the functions in the order in which they stand here, on all ranks together. */
#pragma once

#include "base/input_changes.h"
#include "base/text.h"
#include "io/checkpoint.h"
#include "io/snapshot.h"
#include "parallel/decomposition.h"
#include "parallel/reduce.h"

/* The problem as it will be laid out. */
struct plan {
    char summary[256]; /* one line for the banner */
    int dims;
    int64_t ranks[3];       /* the grid of ranks */
    int64_t shape[3];       /* the global size, in what the workload counts */
    int64_t device_bytes;   /* on the rank that needs most */
    int64_t optional_bytes; /* of those, what a slower method does without */
    double work_per_step;   /* over all ranks, in the unit of the rate times a second */
    int step_group;         /* steps run fastest in multiples of this */
    int audit_steps;        /* an audit takes at most this many */
    unsigned files;         /* the FILE_BIT()s of its own files, and of more formats of frames */
    bool new_averages;      /* those of the checkpoint do not go on */

    /* What a step needs, over all ranks: the least traffic to device memory that the method allows,
     * and its arithmetic, with a fused multiply-add as two. docs/probes.md has the models. */
    double bytes_per_step, flops_per_step;
    bool single_precision; /* of most of that arithmetic */

    struct halo_traffic traffic;
    bool iterates; /* the needs and the traffic are those of one iteration, of several in a step */
};

enum { MEASUREMENT_MAX_ENTRIES = 1536 };

/* The state of the solution at one step; the same on all ranks. */
struct measurement {
    struct observable {
        const char *name; /* a column of series.csv: the same ones at every step */
        double value;
    } observables[MEASUREMENT_MAX_ENTRIES];
    struct check {
        const char *name;
        double value, limit; /* it passes if value <= limit */
        int64_t compared;    /* cells, particles or steps; -1 if it is of the whole state */
    } checks[MEASUREMENT_MAX_ENTRIES];
    int observable_count, check_count;
    char explanation[400]; /* of a check that failed: where, and what to do */
};

void measurement_observe(struct measurement *measurement, const char *name, double value);
void measurement_check(struct measurement *measurement, const char *name, double value,
                       double limit);

/* Say how much the latest check has compared. With 0, the report says that it proves nothing. */
void measurement_count(struct measurement *measurement, int64_t compared);

#define MEASUREMENT_BLAME_MACHINE "No input can cause that: suspect the machine or the build."

/* The first explanation stands. */
void measurement_explain(struct measurement *measurement, const char *format, ...)
    PRINTF_LIKE(2, 3);
bool check_passes(const struct check *check);

/* The first check that fails, or NULL. */
const struct check *measurement_failure(const struct measurement *measurement);

/* What an audit has found on one rank. It replays some steps for a few cells or particles, by a
 * plain loop on the host that shares no table, list or kernel with the real steps. */
struct audit {
    int64_t replayed, wrong;
    char first_wrong[160];
    struct ghost_tally ghosts;
};

/* Count a wrong cell or particle, and say which. */
void audit_note_wrong(struct audit *audit, const char *format, ...) PRINTF_LIKE(2, 3);

/* The earliest time that counts as having reached `end_time`, given that times are rounded. */
double workload_end_threshold(double end_time);

/* How many steps of `dt` lead from `time` to `end_time`: at least one, and at most `most`. */
int64_t workload_steps_until(double end_time, double time, double dt, int64_t most);

/* What a run has come to by the workload's own account, whatever its step and time. */
enum milestone {
    MILESTONE_NONE,
    MILESTONE_STAGE, /* the end of a part, which gets a row of series.csv */
    MILESTONE_STOP,  /* this job can go no further, and leaves a checkpoint */
    MILESTONE_END
};

struct workload {
    const char *name;
    const char *description;
    const struct key *keys;
    const char *rate_unit;
    int64_t default_steps; /* when the input gives neither steps nor end_time */
    bool rates_each_rank;  /* the report gives each rank's rate, and marks slow ones */
    bool reseeds;          /* a new seed may take effect at a restart */

    /* Check the input, and resolve the defaults that depend on other keys. Returns `self`, which
     * borrows the input. `restart` has no store in a new run. */
    void *(*configure)(struct input *input, const struct checkpoint *restart);

    /* At a restart, refuse the changes that cannot take effect. The run has already refused those
     * of fixed keys. May be NULL. */
    void (*vet_changes)(const void *self, const struct checkpoint *restart);

    /* Lay the problem out on some ranks, without touching the device: a dry run ends here. */
    struct plan (*plan)(void *self, int ranks, const struct checkpoint *restart);

    /* Allocate, and make the state of step 0 or load that of the checkpoint. */
    void (*start)(void *self, const struct checkpoint *restart);

    /* Run every kernel and exchange once, without changing the state. NULL if start() has. */
    void (*warm_up)(void *self);

    /* Take `steps` steps, or fewer if the time reaches `end_time` or a check is bound to fail, and
     * return how many. Called in TIMER_COMPUTE. The main stream may still be working afterwards. */
    int64_t (*advance)(void *self, int64_t steps, double end_time);

    /* The same for at most audit_steps steps, which it also audits. NULL if measure() checks every
     * value. */
    int64_t (*audit)(void *self, int64_t steps, double end_time, struct audit *audit);

    double (*time)(const void *self);

    /* advance() returns early at one. audit() is then given 0 steps, to look at the state alone.
     * May be NULL. */
    enum milestone (*milestone)(const void *self);

    void (*measure)(const void *self, struct measurement *measurement);
    uint64_t (*digest)(const void *self);

    /* A line on what the ranks do that depends on their memory, for the banner and the report. May
     * be NULL. */
    struct label (*method)(const void *self);

    /* The busiest rank's work over the mean, on average over this job's steps. May be NULL. */
    double (*imbalance)(const void *self);

    /* The share of the plan's work that this job's steps really had to do. NULL for all of it. */
    double (*work_done)(const void *self);

    /* After the last step: multiply the plan's needs by this job's mean iterations. May be NULL. */
    void (*revise_plan)(const void *self, struct plan *plan);

    /* This rank's fraction of the work, on average over this job's steps. */
    double (*share)(const void *self);

    /* Add to a checkpoint everything that later steps and checks depend on. The arrays of this and
     * of a snapshot are fetched after both calls, and before the next step. */
    void (*save)(const void *self, struct store *checkpoint);

    /* Add what is worth looking at to a snapshot, and say what it lies on. */
    struct snapshot_mesh (*snapshot)(const void *self, struct store *snapshot);

    /* For a plan whose files include a trajectory. May be NULL. */
    struct frame_facts (*frame_facts)(const void *self);

    /* Bring any files of the workload's own up to date: with each checkpoint, and when the run
     * ends. `finished` says that it has reached its last step and is valid. May be NULL. */
    void (*write_files)(void *self, const struct folder *folder, bool finished);

    /* Also after a dry run. */
    void (*destroy)(void *self);
};

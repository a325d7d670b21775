/* One run of the program, as the parts of run/ share it. */
#pragma once

#include "parallel/placement.h"
#include "parallel/timers.h"
#include "run/meter.h"
#include "run/options.h"
#include "run/spells.h"
#include "workloads/workload.h"

/* Of checkpoints and frames; those of one step are one write. Times are this rank's seconds. */
struct writes {
    int64_t count, in_background, bytes;
    double seconds;      /* from the first byte until the last was flushed */
    double own_seconds;  /* the same for this rank's part alone */
    double waited;       /* by a write that was due, for the one before */
    double longest_stop; /* of the steps for one write in the background, without that wait */
};

struct run {
    const struct options *options;
    struct settings settings; /* in force: see run/inherit.h */
    struct input *input;
    json_t *sources; /* see sources_describe() */
    char *folder;
    struct folder *output;             /* that folder, from output_open() on */
    json_t *settings_record, *history; /* likewise */
    const struct workload *workload;
    void *state; /* the workload's own */
    struct plan plan;
    struct placement placement;

    bool restarted;
    bool continues_output; /* restarted from a checkpoint in the output folder */
    int64_t sound_from;    /* see checkpoint_prune() */
    int64_t first_step, step;
    int64_t last_step; /* INT64_MAX if only the time limits the run */
    double end_time;   /* infinite if only the steps do */
    struct measurement first, latest;
    struct writes writes;
    bool stopped_early;

    /* Of this rank, in the time loop. */
    int64_t host_waits, sent_bytes;
    struct spells spells;
    struct metered metered;
};

/* Set up, run and report. Collective. */
enum status run_main(const struct options *options);

/* From what the user asks, and any checkpoint, to a configured workload. Collective. */
#pragma once

#include "run/inherit.h"

/* What must be known before a checkpoint can be looked for. */
struct job {
    char *folder; /* for the output; the caller frees it */
    double stall_timeout;
};

struct job configure_job(const struct options *options, const struct asked *asked);

/* Set the run's settings, input, sources, workload and state, and where it ends. */
void configure_run(struct run *run, const struct asked *asked, const struct checkpoint *restart);
void configure_release(struct run *run);

/* The same, but no change is refused. */
void configure_on_trial(struct run *run, const struct asked *asked,
                        const struct checkpoint *restart);

/* Progress lines: one for each tenth of the run, and one a minute. They suit a batch log. */
#pragma once

#include "run/run.h"

struct progress {
    double first_time;          /* simulated */
    double started, printed_at; /* wall time */
    int tenths;
};

struct progress progress_start(const struct run *run);
void progress_show(struct progress *progress, const struct run *run);

/* The jobs that made a run's state, oldest first. docs/output.md lists the fields. */
#pragma once

#include "run/run.h"

/* The checkpoint's, and this job, which has its folder. A new reference. */
json_t *history_begin(const struct run *run, const struct checkpoint *restart);

/* run->history, brought up to run->step. */
json_t *history_so_far(const struct run *run);

/* The steps at which the problem was changed. The caller frees them. */
int64_t *history_turning_points(const struct run *run, int *count);

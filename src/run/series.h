/* series.csv: one row of observables per report. For one rank to call. */
#pragma once

#include "workloads/workload.h"

void series_append(const char *folder, int64_t step, double time,
                   const struct measurement *measurement);

/* Cut the file back to the rows up to a step; with none left, remove it. */
void series_remove_after(const char *folder, int64_t step);

/* series.csv: one row of observables per report. For the root to call. */
#pragma once

#include "workloads/workload.h"

bool series_has_step(const struct folder *folder, int64_t step);

void series_append(const struct folder *folder, int64_t step, double time,
                   const struct measurement *measurement);

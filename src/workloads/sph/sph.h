/* Free-surface flow by weakly compressible smoothed particle hydrodynamics. */
#pragma once

#include "workloads/workload.h"

extern const struct workload sph_workload;

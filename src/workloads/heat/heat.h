/* Heat diffusion on a 2-D or 3-D grid. See docs/heat.md. */
#pragma once

#include "workloads/workload.h"

extern const struct workload heat_workload;

/* C = alpha A B + beta C in single precision. See docs/probes.md. */
#pragma once

#include "workloads/workload.h"

extern const struct workload sgemm_workload;

/* The p2p wavefront of the Parallel Research Kernels. See docs/probes.md. */
#pragma once

#include "workloads/workload.h"

extern const struct workload pipeline_workload;

/* The workloads, and the keys that all of them share. */
#pragma once

#include "workloads/workload.h"

/* Ends with NULL. */
extern const struct workload *const workloads[];

/* In any letter case. Refuses an unknown name, and says which there are. */
const struct workload *workload_named(const char *name, const struct input *input);

/* Those that define the problem, which a restart compares; and those that steer one job. */
extern const struct key problem_keys[];
extern const struct key job_keys[];

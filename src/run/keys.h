/* The workloads, and the keys that all of them share. */
#pragma once

#include "workloads/workload.h"

/* Ends with NULL. */
extern const struct workload *const workloads[];

/* In any letter case. Refuses an unknown name, and says which there are. */
const struct workload *workload_named(const char *name, const struct input *input);

/* Those that choose the problem, and those that steer the run. */
extern const struct key problem_keys[];
extern const struct key job_keys[];

/* In any table; NULL if there is no such key. */
const struct key *keys_find(const char *name);

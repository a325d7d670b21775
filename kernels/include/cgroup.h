/* Slurm and containers give a job less memory than its node has, through Linux's control groups. */
#pragma once

#include <stdint.h>

/* The lowest limit, in bytes, on the groups that the file `membership` lists and on their parents,
 * in the hierarchies (version 1 or 2) at `mount`. INT64_MAX if there is none. */
int64_t cgroup_memory_limit(const char *membership, const char *mount);

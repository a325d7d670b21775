/* The part of results.json that tells of each rank and of the job, for miniapp-lab to reason from.
 */
#pragma once

#include "run/run.h"

struct rank_record;

/* Collective. Only the root gets them, and frees them. */
struct rank_record *per_rank_gather(const struct run *run);

/* Of all GPUs in the time loop; NaN unless each has a counter. */
double per_rank_joules(const struct run *run, const struct rank_record *records);

void per_rank_describe(const struct run *run, const struct rank_record *records, json_t *results);

/* What a run came to, and results.json. */
#pragma once

#include "base/text.h"
#include "parallel/link.h"
#include "parallel/reduce.h"
#include "run/run.h"

struct results {
    enum status status;
    struct label digest;
    double rate, gb_per_s, gflop_per_s;
    double *rank_rates; /* over each rank's compute time; NULL unless the workload rates each */
    struct rank_record *records;   /* on the root */
    double joules, work_per_joule; /* likewise; NaN without counters */
    struct spread timers[TIMER_COUNT];
    struct writes writes;      /* with the times of the rank that had most */
    int64_t links[LINK_KINDS]; /* each counted from both its ends */
    int64_t host_waits, peak_device_bytes, peak_host_bytes; /* of the rank that had most */
};

/* Both are collective. */
struct results results_gather(const struct run *run);
void results_write(const struct run *run, const struct results *results);

void results_destroy(struct results *results);

/* When a run is audited, and what its audits have found. docs/checks.md describes them. */
#pragma once

#include "run/run.h"

/* The same on all ranks, but for the wall times. */
struct audits {
    int64_t replayed, wrong, ghosts, stale_halos;
    char first_wrong[256];
    double ended_at, took; /* wall time, of the latest */
};

struct audits audits_start(void);

/* By this rank's clock. */
bool audits_can_be_afforded(const struct audits *audits);

/* As the workload's advance(), with an audit. Collective. */
int64_t audits_advance(struct audits *audits, struct run *run, int64_t steps);

void audits_report(const struct audits *audits, struct measurement *measurement);

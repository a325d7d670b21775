/* The time loop of every workload. */
#pragma once

#include "run/run.h"

/* Advance to the end, to a failed check, or to an early stop. Collective.
 * Afterwards run->latest is the measurement of run->step. */
void loop_run(struct run *run);

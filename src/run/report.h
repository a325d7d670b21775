/* What a person reads on standard output. Only the root prints. */
#pragma once

#include "run/results.h"

void report_dry_run(const struct run *run, const struct checkpoint *restart);
void report_banner(const struct run *run, const struct checkpoint *restart);
void report_results(const struct run *run, const struct results *results);

/* The output folder. All functions are collective. */
#pragma once

#include "run/run.h"

bool output_holds(const struct run *run, const char *path);

/* Refuse to mix this run's checkpoints with those of another, unless --overwrite allows it. */
void output_refuse_clash(const struct run *run);

/* Make and lock the folder, and clear away all output from after the first step. */
void output_open(struct run *run, const struct checkpoint *restart);

/* For run->step. A row is of run->latest. */
void output_series_row(const struct run *run);
void output_snapshot(const struct run *run);
void output_workload_files(const struct run *run, bool finished);
void output_checkpoint(struct run *run);

/* So that the results of an earlier run are never taken for those of one that died. */
void output_remove_results(const struct run *run);

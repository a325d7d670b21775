/* The output folder. All functions are collective. */
#pragma once

#include "run/run.h"

/* The FILE_BIT()s of what the job may write. Not collective. */
unsigned output_files(const struct run *run);

/* Refuse what io/folder.h would, before the set-up takes its time. Sets run->continues_output. */
void output_check(struct run *run, const struct checkpoint *restart);

/* Take the folder as run->output, and make way for the output of this job. Afterwards,
 * folder_new_path() knows the path keys' files and the checkpoint's store_path(). */
void output_open(struct run *run, const struct checkpoint *restart);

/* For run->step. A row is of run->latest. */
void output_series_row(const struct run *run);
void output_series_row_if_missing(const struct run *run);
void output_workload_files(const struct run *run, bool finished);

/* So that the results of an earlier job are never taken for those of this one. */
void output_remove_results(const struct run *run);

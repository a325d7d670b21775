/* Checkpoints and frames, from the workload's drafts to files in every format that the run has.
 * Functions are collective unless they say otherwise. */
#pragma once

#include "run/run.h"

/* A set of these says what is due. */
enum { SAVE_FRAME = 1, SAVE_CHECKPOINT = 2 };

/* Open the formats for run->output, and bring those that collect frames up to date. */
struct saving *saving_open(struct run *run);

/* Complete all files. */
void saving_close(struct saving *saving);

/* Size up a checkpoint, and get the memory for writing `due` in the background. */
void saving_prepare(struct saving *saving, unsigned due);

/* For run->step. It first waits for the write before. Unless steps follow, it ends when written. */
void saving_start(struct saving *saving, unsigned due, bool steps_follow);

/* Whether this rank is still writing. Not collective. */
bool saving_is_busy(const struct saving *saving);

/* Wait for the write that is going on, if there is one, and give its files their names. */
void saving_finish(struct saving *saving);

/* Whether the job before was killed between the checkpoint of run->step and its frame. */
bool saving_lacks_frame(const struct saving *saving);

/* What it would take to stop with a checkpoint. Not collective. */
double saving_seconds_to_stop(const struct saving *saving);

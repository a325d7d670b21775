/* Writing drafts to files, if possible behind the steps.
 *
 * The main thread takes a copy of the drafts' arrays, and the root has each format lay out its
 * file. A chore on each rank then writes that rank's ranges and flushes them. When all have, the
 * main thread commits. In the foreground there is no copy: each window is written as it comes.
 *
 * One write at a time: add, start, wait, commit. Functions are collective unless they say
 * otherwise.
 */
#pragma once

#include "io/format.h"

enum background { BACKGROUND_AUTO, BACKGROUND_YES, BACKGROUND_NO };

struct writer *writer_create(struct folder *folder, enum background background, int ranks_on_node);
void writer_destroy(struct writer *writer);

/* Get the room for a copy of these drafts now, since pinning memory takes longer than filling it.
 */
void writer_reserve(struct writer *writer, struct store *const drafts[], int count);

/* The writer takes the draft, which several formats may share. Files are committed in this order.
 */
void writer_add(struct writer *writer, struct store *draft, const struct format *format,
                void *self);

/* What the files of this write get from all ranks, once it has started. Not collective. */
int64_t writer_bytes(const struct writer *writer);

/* Afterwards the state may change. Returns whether the write goes on in the background. */
bool writer_start(struct writer *writer, bool steps_follow);

/* Whether this rank is still writing. Not collective. */
bool writer_is_busy(const struct writer *writer);

/* Until all is on the disk. If any rank has failed, this removes what is unfinished and ends the
 * run. Returns how long the slowest rank took to write. */
double writer_wait(struct writer *writer);

/* Afterwards: how long this rank's part took. */
double writer_own_seconds(const struct writer *writer);

void writer_commit(struct writer *writer);

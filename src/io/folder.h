/* The output folder: the only module that creates, replaces, moves or removes a file, and only one
 * that io/catalog.h knows as ours. docs/running.md has the rules. */
#pragma once

#include "io/catalog.h"

#include <stdio.h>

struct folder;

/* As a step to start from: one that nothing is of. */
#define FOLDER_NO_STEP INT64_MAX

/* What a job means to do in a folder. */
struct claim {
    unsigned writes; /* the FILE_BIT()s of what it may write */

    /* The folder's output from step `from` on makes way: with 0 all of it, for a new run. */
    int64_t from, last_step;
    bool overwrite;    /* a new run removes that output, and does not set it aside */
    bool new_averages; /* those so far make way too */

    const char **reads; /* the paths of files that must outlive the job, wherever they are */
    int read_count;

    const char *hints; /* for new HDF5 files: see parallel/hints.h. Borrowed; may be NULL */
};

/* ---- Collective. ---- */

/* The steps in the names of the checkpoints, in ascending order; the caller frees them. Those that
 * a killed job had begun to set aside count as gone. Writes nothing. */
int64_t *folder_checkpoints(const char *path, int *count);

/* Whether a checkpoint of that step lies in the folder, and is to stay. Writes nothing. */
bool folder_holds(const char *path, const char *checkpoint, int64_t step);

/* End the run with STATUS_BAD_INPUT if somebody else's file is in the way, or if a new run without
 * `overwrite` would take the place of checkpoints. Writes nothing. */
void folder_check(const char *path, const struct claim *claim);

/* Make and lock the folder, complete what a killed job began, and make way for this job.
 * `path` is borrowed. */
struct folder *folder_open(const char *path, const struct claim *claim);
void folder_close(struct folder *folder);

/* Where folder_open() put one of claim->reads, or NULL if it stayed. The same on all ranks, and
 * not collective; it lasts as long as the folder. */
const char *folder_new_path(const struct folder *folder, const char *read);

/* ---- For any rank. ---- */

const char *folder_path(const struct folder *folder);
bool folder_is_on_nfs(const struct folder *folder);

/* A descriptor by which this rank can write its ranges of a file that the root has just laid out,
 * or -1 and errno. */
int folder_open_ranges(const struct folder *folder, struct file file);

/* ---- For the root to call. Each ends the run if the path no longer leads to the folder. ---- */

/* The job is about to take steps: clear away what would pass for its results, should it die. */
void folder_go_on(struct folder *folder);

/* Unless the job reads it. */
void folder_remove(struct folder *folder, struct file file);

/* Into a set-aside-N of their own. `reason` follows "since" in a warning. */
void folder_set_aside(struct folder *folder, const struct file files[], int count,
                      const char *reason);

/* Make the unfinished file, empty, and striped for about so many bytes. The commit flushes it and
 * gives it its name, so a kill leaves either the old file or the new. */
void folder_create(const struct folder *folder, struct file file, int64_t bytes);
void folder_commit(const struct folder *folder, struct file file);
void folder_discard(const struct folder *folder, struct file file);

/* Make a file of ours the unfinished one of another name, so as to change it. */
void folder_withdraw(const struct folder *folder, struct file file, struct file as);

/* Wait until the logs and all names are on the disk. */
void folder_flush(const struct folder *folder);

/* The same for text: print to the stream, then commit it. */
FILE *folder_begin_text(const struct folder *folder, enum file_kind kind);
void folder_commit_text(const struct folder *folder, enum file_kind kind, FILE *stream);

void folder_write(const struct folder *folder, enum file_kind kind, const char *text);
void folder_append(const struct folder *folder, enum file_kind kind, const char *text);
void folder_write_at(const struct folder *folder, enum file_kind kind, int64_t offset,
                     const char *text);

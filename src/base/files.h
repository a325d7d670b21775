/* Files and folders, as one rank sees them. Failures end the run with STATUS_FAILED. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A file is written under its name plus this, and renamed when it is whole. */
#define FILE_UNFINISHED ".tmp"

bool file_exists(const char *path);
bool file_is_same(const char *a, const char *b);

/* The folder part of a path; the caller frees it. */
char *file_folder(const char *path);

/* The whole text, which the caller frees, or NULL if there is no such file. */
char *file_read(const char *path);

/* Replace a file so that a kill leaves either the old text or the new. */
void file_write(const char *path, const char *text);
void file_append(const char *path, const char *text);

/* The same for a long text: print to the stream, then commit it. */
FILE *file_begin(const char *path);
void file_commit(FILE *file, const char *path);

/* Set disk space aside for the first `bytes` of path + FILE_UNFINISHED, where the file system can.
 * If there is too little, remove that file and return errno; else 0. */
int file_reserve(const char *path, int64_t bytes);

void file_move(const char *from, const char *to);

/* Give path + FILE_UNFINISHED its final name. */
void file_finish(const char *path);

/* A file that is not there is fine. */
void file_remove(const char *path);

/* With its parents. */
void folder_create(const char *path);

/* Files named STEM-STEP + SUFFIX, such as checkpoint-000000100.h5. */
struct numbered_files {
    const char *folder, *stem, *suffix;
};

/* The caller frees the path, and the steps, which are in ascending order. */
char *numbered_path(struct numbered_files files, int64_t step);
int64_t *numbered_steps(struct numbered_files files, int *count);

/* Remove those with a step after `step`. */
void numbered_remove_after(struct numbered_files files, int64_t step);

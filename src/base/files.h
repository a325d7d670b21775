/* Paths, and reading files and folders, as one rank sees them. Only io/folder.h changes files.
 * Failures end the run with STATUS_FAILED. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* "cannot ACTION PATH", and what errno says. */
_Noreturn void file_fail_to(const char *action, const char *path);

/* The same for an errno from writing a run's output, with the remedy. */
_Noreturn void file_fail_writing(const char *path, int cause);

/* Wait until what was written is on the disk, where there is one. If not, errno says why. */
bool file_flush(int descriptor);

bool file_exists(const char *path);
bool file_is_same(const char *a, const char *b);

/* The folder part of a path; the caller frees it. */
char *file_folder(const char *path);

/* The whole text, which the caller frees, or NULL if there is no such file. */
char *file_read(const char *path);

/* Call `visit` with each name in a folder. One that is not there has none. */
void file_visit_folder(const char *path, void (*visit)(const char *name, void *context),
                       void *context);

/* With its parents. */
void file_make_folder(const char *path);

/* What the parts of the folder module share. All functions are for the root. */
#pragma once

#include "base/chore.h"
#include "io/folder.h"

struct read {
    char *given;    /* as in the claim */
    char *real;     /* on the root: without links; NULL once it has moved, or if it is not there */
    char *new_path; /* NULL unless it has moved */
};

struct folder {
    const char *path;
    int descriptor; /* on the root. It holds the lock, and follows the folder if that is moved. */
    unsigned writes;
    struct read *reads;
    int read_count;
    const char *hints;
    int64_t file_system;  /* its magic number */
    struct chore freeing; /* of the blocks of the file that was removed last, */
    int removed;          /* by closing this descriptor */
};

/* ---- folder.c. Names start from the folder. ---- */

void folder_lock(struct folder *folder);
void folder_verify(const struct folder *folder);
_Noreturn void folder_fail_to(const struct folder *folder, const char *action, const char *name);
void folder_rename(const struct folder *folder, const char *from, const char *to);
void folder_unlink(const struct folder *folder, struct file file);

/* Replace a file in a folder within the folder, in one move. */
void folder_write_in(const struct folder *folder, const char *inner, struct file file,
                     const char *text);

/* ---- folder_aside.c ---- */

/* Whether a finished file is, as a whole, among a run's output from step `from` on. */
bool aside_takes(struct file file, int64_t from);

/* Whether the folder has files or lines of ours from that step on. */
bool aside_is_needed(const struct folder *folder, int64_t from);

/* The step that an unfinished setting aside starts from, or -1 if there is none. */
int64_t aside_pending(const char *path);

/* Decide to set aside the output from step `from` on, unless that has been decided. */
void aside_begin(const struct folder *folder, int64_t from);

/* Set one file aside, with any others until aside_finish(). */
void aside_add(const struct folder *folder, struct file file);

/* Carry out what was begun, by this job or a killed one, if anything, and say so. */
void aside_finish(struct folder *folder, const char *reason);

/* Write a log anew, with its whole lines from before step `from`. */
void aside_cut_log(const struct folder *folder, enum file_kind kind, int64_t from);

/* The files that miniapp writes: their names, their roles, and how to tell them from other people's
 * files of the same names. Nothing here changes a file, and each rank is on its own. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In the order in which they leave a folder, so that whatever a kill leaves behind can be trusted:
 * results and checkpoints go before the output that they vouch for, an index before its files. */
enum file_kind {
    FILE_RESULTS,
    FILE_TRACE,
    FILE_FINAL_DATA,
    FILE_RDF,
    FILE_CHECKPOINT,
    FILE_SERIES,
    FILE_SNAPSHOT_INDEX,
    FILE_LAMMPS_DUMP,
    FILE_EXTXYZ,
    FILE_TRAJECTORY,
    FILE_SNAPSHOT,
    FILE_PROBE,
    FILE_SET_ASIDE, /* a folder, while it is being filled */
    FILE_KINDS
};

/* A set of kinds is a sum of these. */
#define FILE_BIT(kind) (1U << (kind))

enum file_role {
    ROLE_STEP,    /* one file for a step, which is in its name */
    ROLE_LOG,     /* text with one line for a step, between a head and a tail */
    ROLE_AVERAGE, /* over the run so far; each version replaces the one before */
    ROLE_ENDING,  /* of the step at which a job ended, and out of date once the run goes on */
    ROLE_OTHER    /* no part of a run's output */
};

struct file {
    enum file_kind kind;
    int64_t step;    /* if the name has one */
    bool unfinished; /* NAME.tmp, which is renamed when it is whole */
};

enum file_role catalog_role(enum file_kind kind);

/* The step that a line of a log is about, or -1 for a line of its head or tail. */
int64_t catalog_step_of_line(enum file_kind kind, const char *line);

/* The caller frees these. */
char *catalog_name(struct file file);
char *catalog_path(const char *folder, struct file file);

/* All that has one of our names, whoever made it, by kind and then step. The caller frees it. */
struct file *catalog_list(const char *folder, int *count);

/* The same for the finished files of one kind. */
int64_t *catalog_steps(const char *folder, enum file_kind kind, int *count);

/* Those after a step that are ours, or links to ours. */
int64_t *catalog_readable_steps(const char *folder, enum file_kind kind, int64_t after, int *count);

/* How the rows of our LAMMPS dumps start, and those of LAMMPS itself do not. */
#define CATALOG_DUMP_INDENT "    "

enum owner {
    OWNER_NOBODY, /* there is no such file */
    OWNER_US,
    OWNER_LINK, /* the user's symbolic link to a file of ours: good to read, but not ours to move */
    OWNER_OTHER
};

/* Judged by the contents, so that it holds in any folder, however it was copied. */
enum owner catalog_owner(const char *folder, struct file file);

/* Whether it is a trajectory that can be read, as an unfinished one may be. */
bool catalog_has_frames(const char *folder, struct file file);

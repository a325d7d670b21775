/* What a kind of file gives the writer. A format says where the arrays of a draft go in its file.
 * It sees only the draft and the writer's copy, never the live state. run/saving.c has the table.
 */
#pragma once

#include "io/ranges.h"
#include "io/snapshot.h"

/* Some values of one array of a draft, which follow each other in the file. */
struct piece {
    int array;         /* its number in the draft */
    int encoded_bytes; /* what encode() makes of each value; 0 if they are written as they are */
    struct range range;
    int64_t offset;
};

/* One file's part in one write. */
struct target {
    const struct format *format;
    void *self; /* the format's own */
    struct folder *folder;
    struct store *draft;

    /* From lay_out(). */
    struct file file; /* as it is named now */
    struct piece *pieces;
    int piece_count;
};

void target_add_piece(struct target *target, struct piece piece);

/* Only the root calls these, unless they say otherwise. All but lay_out() may be NULL. */
struct format {
    enum file_kind kind;
    bool takes_frames; /* it is given the workload's snapshots, and not its saved state */

    /* On every rank, at the start of a job. Returns `self`. */
    void *(*open)(struct folder *folder, const struct frame_facts *facts);

    /* For a file that collects frames: the snapshots after this step have to be given to it before
     * any new frame, or INT64_MAX if it is up to date. */
    int64_t (*lacks_after)(void *self);

    /* On every rank, for a file that needs other arrays than a frame's. The draft that it returns
     * may borrow the frame, which is committed with it. */
    struct store *(*redraft)(void *self, struct store *frame);

    /* Make the file, or room in it. */
    void (*lay_out)(struct target *target);

    /* On every rank, perhaps as a chore. Of an array of rows, it gets whole ones. */
    void (*encode)(const void *self, const void *values, int64_t count, void *encoded);

    /* All pieces are on the disk, and the draft's arrays have their checksums. */
    void (*commit)(struct target *target);

    /* A checkpoint has been committed, or the job ends. */
    void (*publish)(void *self);

    /* On every rank. */
    void (*close)(void *self);
};

extern const struct format CHECKPOINT_FORMAT, SNAPSHOT_FORMAT, TRAJECTORY_FORMAT;
extern const struct format LAMMPS_DUMP_FORMAT, EXTXYZ_FORMAT;

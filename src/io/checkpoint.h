/* Checkpoints: stores named checkpoint-STEP.h5 in the output folder.
 * Functions are collective unless they say otherwise. */
#pragma once

#include "io/store.h"

#include <jansson.h>

/* How a run came to its state. Format 1 has only the input. */
struct provenance {
    json_t *input;    /* resolved */
    json_t *settings; /* what the user wrote, and where: see run/inherit.h */
    json_t *history;  /* see run/history.h */
};

/* A sound checkpoint, open for reading; or, with no store, the start of a new run. */
struct checkpoint {
    struct store *store;
    int64_t format, step;
    struct provenance made;
};

/* The workload adds its state to the draft. */
struct store *checkpoint_draft(const struct folder *folder, int64_t step, double time,
                               struct provenance made);

/* What checkpoint_prune() leaves. */
struct keeping {
    int64_t newest;       /* how many of the newest sound checkpoints */
    const int64_t *steps; /* and those of these steps, which do not count among them */
    int step_count;
};

/* Remove the other checkpoints. Those from step *sound_from on are known to be sound. An older one
 * is read before it counts, once, and set aside if it is damaged. */
void checkpoint_prune(struct folder *folder, struct keeping keep, int64_t *sound_from);

/* Where *sound_from starts, in a run that has removed or set aside what came after `restart`. */
int64_t checkpoint_sound_from(const char *folder, const struct checkpoint *restart);

/* Ends the run if the file is not a sound checkpoint. */
struct checkpoint checkpoint_open(const char *path);

/* The newest sound one. Ends the run if the folder has checkpoints and none is sound. */
struct checkpoint checkpoint_open_newest(const char *folder);

void checkpoint_close(struct checkpoint *checkpoint);

/* Checkpoints: stores named checkpoint-STEP.h5 in the output folder.
 * Functions are collective unless they say otherwise. */
#pragma once

#include "io/store.h"

#include <jansson.h>

/* A sound checkpoint, open for reading; or, with no store, the start of a new run. */
struct checkpoint {
    struct store *store;
    int64_t step;
    json_t *input; /* the resolved input of the run that wrote it */
};

/* Start a checkpoint. The workload adds its state to the store, and then comes the commit, which
 * also removes all but the `keep` newest checkpoints up to this step. */
struct store *checkpoint_begin(const char *folder, int64_t step, double time, const json_t *input);
void checkpoint_commit(struct store *store, const char *folder, int64_t step, int64_t keep);

/* Ends the run if the file is not a sound checkpoint. */
struct checkpoint checkpoint_open(const char *path);

/* The newest sound one. Ends the run if the folder has checkpoints and none is sound. */
struct checkpoint checkpoint_open_newest(const char *folder);

void checkpoint_close(struct checkpoint *checkpoint);

/* The highest step among the folder's checkpoints, sound or not; -1 if it has none. */
int64_t checkpoint_last_step(const char *folder);

/* For one rank to call: remove what interrupted writes left, and with `all` everything. */
void checkpoint_clean(const char *folder, bool all);

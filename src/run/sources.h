/* The files that a run's input names, and hashes of their contents. Collective. */
#pragma once

#include "run/run.h"

/* The keys that name a file to read: the index'th, or NULL after the last. */
const char *sources_key(const struct input *input, int index);

/* {key: {"path", "hash"}}, with a null hash for a file that is not there. A new reference. */
json_t *sources_describe(const struct input *input);

/* Tell the input which of run->sources differ from the checkpoint's, and refuse other contents
 * under an old name. A file that is not there is left to the workload, which may not need it. */
void sources_compare(const struct run *run, const struct checkpoint *restart);

/* What a checkpoint keeps of a key's file: its whereabouts and "hash", and "set_aside" if the run
 * has moved it. `earlier` is what the one before kept. A new reference, or NULL for no file. */
json_t *sources_record(const struct run *run, const char *key, const json_t *earlier);

/* The files that a run's input names, and hashes of their contents. */
#pragma once

#include "base/input.h"

/* The keys that name a file to read: the index'th, or NULL after the last. */
const char *sources_key(const struct input *input, int index);

/* {key: {"path", "hash"}}, with a null hash for a file that is not there. A new reference.
 * Collective. */
json_t *sources_describe(const struct input *input);

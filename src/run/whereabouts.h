/* Where a file lay when a checkpoint was written, in a form that finds it again from another
 * working directory, and after folders have been moved or copied. The root looks, for all.
 * Collective. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* {"path", "absolute", "from_folder"}: as given, and in full and from the checkpoint's folder if
 * those can be told. A new reference. */
json_t *whereabouts_record(const char *path, const char *folder);

/* Where that file is now, for a checkpoint that now lies in `folder`. The caller frees the path. */
char *whereabouts_find(const json_t *record, const char *folder);

/* Whether `path` is that file, or has moved along with the checkpoint. */
bool whereabouts_match(const json_t *record, const char *folder, const char *path);

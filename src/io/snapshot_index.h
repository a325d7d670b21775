/* The file snapshots.xdmf, with one line for each snapshot. It is whole after any kill, and a line
 * costs the same however many there are. For the root to call. */
#pragma once

#include "io/folder.h"

/* While a job runs, blank lines keep room before the closing tags. */
struct snapshot_index {
    const struct folder *folder;
    int64_t next, end; /* of that room */
    int64_t bytes;     /* of the file */
    int64_t last_step; /* -1 if it lists none */
};

/* Write it anew if there is one: with no room, and without the snapshots that have been deleted. */
void snapshot_index_tidy(struct snapshot_index *index);

void snapshot_index_add(struct snapshot_index *index, const char *line);

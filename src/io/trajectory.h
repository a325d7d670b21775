/* H5MD trajectories, in segments named trajectory-LAST_STEP.h5md. A segment is copied together from
 * snapshots of atoms, so no file is ever open for appending. One rank calls these. */
#pragma once

#include <stdint.h>

/* Of the snapshots that no segment has yet, if there are any. */
void trajectory_add_segment(const char *folder);

void trajectory_remove_after(const char *folder, int64_t step);

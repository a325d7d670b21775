/* H5MD trajectories, in segments named trajectory-LAST_STEP.h5md. A segment is copied together from
 * snapshots of atoms, so no file is ever open for appending. For the root to call. */
#pragma once

#include "io/folder.h"

/* What snapshots do not say. */
struct trajectory_facts {
    const double *masses; /* one for each type */
    int types;
    double interval; /* the time from one snapshot that is due to the next; 0 if none are */
};

/* Of the snapshots that no segment has yet, if there are any. */
void trajectory_add_segment(const struct folder *folder, struct trajectory_facts facts);

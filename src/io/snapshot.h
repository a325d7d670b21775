/* Snapshots for ParaView: stores named snapshot-STEP.h5, and the index snapshots.xdmf. */
#pragma once

#include "io/store.h"

/* What the arrays of a snapshot lie on: a grid of cells with one corner at the origin, or particles
 * whose positions are the first array. */
struct snapshot_mesh {
    bool particles;
    double spacing[3];
};

/* Start a snapshot, let the workload add its arrays, then commit it. Collective. */
struct store *snapshot_begin(const struct folder *folder, int64_t step, double time);
void snapshot_commit(struct store *store, const struct snapshot_mesh *mesh,
                     const struct folder *folder, int64_t step, double time);

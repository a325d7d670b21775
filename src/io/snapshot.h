/* Snapshots for ParaView: stores named snapshot-STEP.h5, and the index snapshots.xdmf. */
#pragma once

#include "base/files.h"
#include "io/store.h"

/* What the arrays of a snapshot lie on: a grid of cells with one corner at the origin, or particles
 * whose positions are the first array. */
struct snapshot_mesh {
    bool particles;
    double spacing[3];
};

/* Start a snapshot, let the workload add its arrays, then commit it. Collective. */
struct store *snapshot_begin(const char *folder, int64_t step, double time);
void snapshot_commit(struct store *store, const struct snapshot_mesh *mesh, const char *folder,
                     int64_t step, double time);

struct numbered_files snapshot_files(const char *folder);

/* For one rank to call: remove the snapshots after a step, from the index too. */
void snapshot_remove_after(const char *folder, int64_t step);

/* Snapshots for ParaView: stores named snapshot-STEP.h5, and the index snapshots.xdmf. */
#pragma once

#include "io/store.h"

/* What the arrays of a snapshot lie on: a grid of cells with one corner at the origin, or particles
 * whose positions are the first array. */
struct snapshot_mesh {
    bool particles;
    double spacing[3];
};

/* What snapshots of atoms do not say, and a trajectory does. */
struct frame_facts {
    const double *masses;       /* one for each type */
    const char *const *symbols; /* chemical ones, likewise; empty where there is none */
    int types;
    double interval; /* the time from one snapshot that is due to the next; 0 if none are */
};

/* The workload adds its arrays to the draft, and then gives the mesh. */
struct store *snapshot_draft(const struct folder *folder, int64_t step, double time);
void snapshot_put_mesh(struct store *draft, struct snapshot_mesh mesh);

/* The steps of the folder's snapshots after one, which the caller frees; and one of those as a
 * draft. Collective. */
int64_t *snapshot_steps(const struct folder *folder, int64_t after, int *count);
struct store *snapshot_draft_again(const struct folder *folder, int64_t step);

/* Whether the index has none from that step on, given the format's `self`. Collective. */
bool snapshot_is_missing(const void *self, int64_t step);

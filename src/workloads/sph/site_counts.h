/* Which sites of a scene hold particles. Nothing here communicates.
 *
 * A slab is the sites with one index along the scene's wide axis. Ids count through the slabs,
 * their rows, and the runs of like sites in a row. So no rank has to visit the sites of another. */
#pragma once

#include "workloads/sph/scene.h"

/* From 0 on, a site holds the fluid of that block. */
enum { SITE_EMPTY = -1, SITE_WALL = -2, SITE_SLIDING_WALL = -3, SITE_BURIED = -4 };

struct site_run {
    struct box sites;
    int holds;
};

/* Of one copy of the scene, with its walls. */
struct site_counts {
    int64_t *in_slab;
    int64_t fluid, empty; /* `empty` counts inside the tank */
};

/* Refuses a block that is left with no site. */
struct site_counts site_counts_take(const struct scene *scene, const struct input *input);
void site_counts_destroy(struct site_counts *site_counts);

/* Over all copies. */
int64_t site_counts_particles(const struct site_counts *site_counts, const struct scene *scene);

/* Call `visit` for the particles with the ids from `first` up to `end`, in order. `holds` is as in
 * a run, and `site` counts through the copies. */
void site_counts_visit(const struct site_counts *site_counts, const struct scene *scene,
                       int64_t first, int64_t end,
                       void (*visit)(void *context, const int64_t site[3], int holds),
                       void *context);

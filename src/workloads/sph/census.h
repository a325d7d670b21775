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
struct census {
    int64_t *in_slab;
    int64_t fluid, empty; /* `empty` counts inside the tank */
};

/* Refuses a block that is left with no site. */
struct census census_take(const struct scene *scene, const struct input *input);
void census_destroy(struct census *census);

/* Over all copies. */
int64_t census_particles(const struct census *census, const struct scene *scene);

/* Call `visit` for the particles with the ids from `first` up to `end`, in order. `holds` is as in
 * a run, and `site` counts through the copies. */
void census_visit(const struct census *census, const struct scene *scene, int64_t first,
                  int64_t end, void (*visit)(void *context, const int64_t site[3], int holds),
                  void *context);

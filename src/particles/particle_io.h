/* Particles to and from the host and stores. In a store, row n is the particle with id n. */
#pragma once

#include "io/store.h"
#include "particles/particles.h"

/* A dataset: one column, or `width` adjacent ones. A table of them ends with an entry of zeros. */
struct particle_field {
    const char *name;
    int column, width;
    enum { FIELD_REALS, FIELD_INTEGERS, FIELD_FROM_ONE /* int32_t, written as one more */ } kind;
};

/* How many particles a rank takes from the host at a time. */
enum { PARTICLE_BATCH = 1 << 19 };

/* Fill adjacent columns of `count` particles from rows in host memory, `pitch` bytes apart. */
void particles_upload(struct particles *particles, int column, int width, int64_t first_index,
                      int64_t count, const void *rows, int64_t pitch);

/* Append `count` particles with the ids from `first_id` on, and return the index of the first. */
int64_t particles_append_ids(struct particles *particles, int64_t first_id, int64_t count);

/* The ids that a rank makes, reads and writes end where the next rank's start. */
int64_t particles_first_id(int rank, int64_t total);

/* The rest is collective. `total` is the number of ids. */

void particles_put(const struct particles *particles, struct store *store,
                   const struct particle_field fields[], int64_t total);

/* The layer's own columns and `fields`, which must be all the other travelling ones. */
void particles_save(const struct particles *particles, struct store *checkpoint,
                    const struct particle_field fields[], int64_t total);

/* Into an empty set. The order and the neighbour lists become those of the run that saved it, on
 * any number of ranks. Returns as particles_rebuild(). */
int64_t particles_load(struct particles *particles, struct store *checkpoint,
                       const struct particle_field fields[], int64_t total);

/* Going through a particle's neighbours, a quad at a time: from its row of the list, or on a rank
 * that has none, by a search.
 *
 * Both give all within the kernel, in one order. They differ in what else they give: particles
 * beyond the kernel, and the particle itself to fill up quads. The terms of those must be zeros. */
#pragma once

#include "common/neighbour_walk.h"
#include "physics/pack.h"
#include "sph_kernels.h"

SHARED_INLINE bool sph_has_list(const struct sph_particles *particles)
{
    return particles->list.quads != NULL;
}

/* The list streams from memory, so each pack is asked for a turn ahead. */
struct pack_reader {
    const struct quad *at;
    struct quad pack, ahead;
    int left; /* quads, from this pack on */
};

KERNEL_INLINE struct pack_reader packs_open(const struct neighbours *list, int32_t row, bool listed)
{
    struct pack_reader reader = {NULL, {{0}}, {{0}}, 0};
    if (listed) {
        reader.at = neighbour_row(list, row);
        reader.ahead = READ_ONCE(reader.at);
        reader.left = list->quads_used[row] + 2;
    }
    return reader;
}

/* Go on to the next pack, if there is one. */
KERNEL_INLINE bool packs_advance(struct pack_reader *reader)
{
    reader->pack = reader->ahead;
    reader->at += NEIGHBOUR_GROUP;
    reader->left -= 2;
    if (reader->left > 2)
        reader->ahead = READ_ONCE(reader->at);
    return reader->left > 0;
}

/* These two return whether there was a quad. */
KERNEL_INLINE bool quad_of_pack(const struct pack_reader *reader, int half, int32_t i,
                                struct quad *quad)
{
    *quad = pack_half(reader->pack, half > 0, i);
    return half < (reader->left > 1 ? 2 : 1);
}

KERNEL_INLINE bool quad_of_walk(struct walk *walk, struct quad *quad)
{
    if (walk->left == 0)
        return false;
    UNROLL
    for (int k = 0; k < QUAD; k++)
        quad->index[k] = walk_next(walk);
    return true;
}

/* The head of a loop whose body gets each `name`, a struct quad. Where `listed` is known at compile
 * time, the other way costs nothing. */
#define FOR_EACH_QUAD(name, particles, row, seeking, listed)                                       \
    const int32_t each_i = (particles)->list.owned[row];                                           \
    struct pack_reader each_reader = packs_open(&(particles)->list, row, listed);                  \
    struct note each_notes[WALK_NOTES];                                                            \
    struct walk each_walk = walk_open(&(particles)->view, &(particles)->search,                    \
                                      (particles)->view.anchor, each_i, seeking, each_notes);      \
    for (struct quad name;                                                                         \
         (listed) ? packs_advance(&each_reader)                                                    \
                  : walk_search(&each_walk, &(particles)->view, &(particles)->search);)            \
        for (int each_half = 0; (listed) ? quad_of_pack(&each_reader, each_half, each_i, &(name))  \
                                         : quad_of_walk(&each_walk, &(name));                      \
             each_half++)

/* The same for each index `name` in the cells around particle i, whatever its role and distance.
 * This takes fewer registers than a walk, and suits a body that passes over most by their type. */
#define FOR_EACH_CANDIDATE(name, particles, i)                                                     \
    const struct particle_view *each_view = &(particles)->view;                                    \
    const struct home each_home = home_of(each_view, each_view->anchor, i);                        \
    for (int each_z = -each_view->space.reach[2]; each_z <= each_view->space.reach[2]; each_z++)   \
        for (int each_y = -each_view->space.reach[1]; each_y <= each_view->space.reach[1];         \
             each_y++)                                                                             \
            for (struct candidates each_rest =                                                     \
                     under_chord(each_view, &(particles)->search, &each_home, each_y, each_z);     \
                 each_rest.first < each_rest.end; each_rest.first = each_rest.end)                 \
                for (int32_t name = each_rest.first; (name) < each_rest.end; (name)++)

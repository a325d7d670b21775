/* Going through a particle's neighbours without a list, in the order that a list has them.
 *
 * A walk takes turns: it searches, and notes what it finds as bits, and then hands that out. The
 * threads of a warp find different numbers in each run of particles but nearly the same in all, so
 * they keep in step in both. As a rule one turn finds all. */
#pragma once

#include "near_run.h"

enum { WALK_NOTES = 48 };

struct walk {
    struct seeker seeker;
    struct home home;
    int y, z;               /* the next row of cells */
    struct candidates rest; /* of the one before it */

    struct note *notes; /* apart from the rest, which can then stay in registers; none is empty */
    int next_note;
    struct note taken; /* what is left of the latest */
    int left;          /* neighbours in this turn */
};

/* `at` has the positions that the particles were last sorted by. */
KERNEL_INLINE struct walk walk_open(const struct particle_view *view,
                                    const struct search_sizes *sizes, double *const at[3],
                                    int32_t i, enum seeking seeking, struct note notes[WALK_NOTES])
{
    const struct walk walk = {seeker_of(view, sizes, i, seeking),
                              home_of(view, at, i),
                              -view->space.reach[1],
                              -view->space.reach[2],
                              {0, 0},
                              notes,
                              0,
                              {0, 0},
                              0};
    return walk;
}

/* Begin a turn. Returns false if there are no more neighbours. */
KERNEL_INLINE bool walk_search(struct walk *walk, const struct particle_view *view,
                               const struct search_sizes *sizes)
{
    const int *reach = view->space.reach;
    struct candidates *rest = &walk->rest;
    int noted = 0;
    for (;;) {
        for (; rest->first < rest->end && noted < WALK_NOTES; rest->first += RUN_LENGTH) {
            const struct note note = {rest->first,
                                      near_in_run(&walk->seeker, rest->first, run_length(*rest))};
            if (note.near)
                walk->notes[noted++] = note;
            walk->left += near_count(note.near);
        }
        if (noted == WALK_NOTES || walk->z > reach[2])
            break;
        *rest = under_chord(view, sizes, &walk->home, walk->y, walk->z);
        walk->z += walk->y == reach[1];
        walk->y = walk->y == reach[1] ? -reach[1] : walk->y + 1;
    }
    walk->next_note = 0;
    return noted > 0;
}

/* The next neighbour of this turn, and after the last the particle itself. */
KERNEL_INLINE int32_t walk_next(struct walk *walk)
{
    if (walk->left == 0)
        return walk->seeker.i;
    walk->left--;
    if (walk->taken.near == 0)
        walk->taken = walk->notes[walk->next_note++];
    return walk->taken.first + near_take(&walk->taken.near);
}

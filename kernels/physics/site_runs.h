/* A set of sites of a lattice: a box, or the runs of sites that a surface holds. */
#pragma once

#include "box.h"

/* Sites in a row, from `first` up to `end`. Of x and y, one is the `wide` axis, and rows lie along
 * the other. */
struct solid_run {
    int32_t slab, row; /* along the wide axis, and z */
    int32_t first, end;
};

struct shape {
    struct box sites;       /* of a box, or around the runs */
    struct solid_run *runs; /* in the order of their members; NULL for a box */
    int64_t run_count;
};

SHARED_INLINE bool sites_hold(struct box sites, const int64_t site[3])
{
    bool holds = true;
    for (int axis = 0; axis < 3; axis++)
        holds = holds && sites.lo[axis] <= site[axis] && site[axis] < sites.hi[axis];
    return holds;
}

SHARED_INLINE struct solid_run run_at(int wide, const int64_t site[3])
{
    const int32_t x = (int32_t)site[0], y = (int32_t)site[1], first = wide == 0 ? y : x;
    const struct solid_run run = {wide == 0 ? x : y, (int32_t)site[2], first, first + 1};
    return run;
}

SHARED_INLINE int run_order(const struct solid_run *a, const struct solid_run *b)
{
    return a->slab != b->slab ? a->slab - b->slab
           : a->row != b->row ? a->row - b->row
                              : a->end - b->end;
}

/* Of a shape with runs: the first that ends after a site, or lies in a later row. */
SHARED_INLINE const struct solid_run *shape_run_from(const struct shape *shape, int wide,
                                                     const int64_t site[3])
{
    const struct solid_run wanted = run_at(wide, site);
    int64_t first = 0, end = shape->run_count;
    while (first < end) {
        const int64_t middle = (first + end) / 2;
        if (run_order(&shape->runs[middle], &wanted) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return &shape->runs[first];
}

SHARED_INLINE bool shape_holds(const struct shape *shape, int wide, const int64_t site[3])
{
    if (!sites_hold(shape->sites, site))
        return false;
    if (!shape->runs)
        return true;
    const struct solid_run *run = shape_run_from(shape, wide, site), wanted = run_at(wide, site);
    return run < shape->runs + shape->run_count && run->slab == wanted.slab &&
           run->row == wanted.row && run->first <= wanted.first;
}

/* How the triangles of a mesh hang together. */
#pragma once

#include "geometry/mesh.h"

/* A side of a triangle. Its ends are corners of that triangle, in the order of points. */
struct edge {
    const double *end[2];
};

/* Sorted, so that the sides of all triangles which meet at an edge stand together. The caller frees
 * `items`. */
struct edges {
    struct edge *items;
    int64_t count;
};

struct edges edges_list(const struct mesh *mesh);

/* How many sides from `first` on are the same edge. It is odd where the surface has a gap. */
int64_t edges_alike(const struct edges *edges, int64_t first);

/* The order of points, for qsort(). */
int edges_compare_points(const void *first, const void *second);

/* weld.c: at the gaps, make one of the corners that only rounding has parted. Returns whether there
 * were any gaps; if so, the edges are out of date. */
bool edges_weld(const struct edges *edges, struct mesh *mesh);

/* shells.c: fill in the shells of a mesh that has no gaps. */
void edges_find_shells(const struct edges *edges, struct mesh *mesh);

/* Sets of indices, as trees: `parent` starts as 0, 1, 2, ..., and a set is named by its root. */
static inline int32_t set_of(int32_t parent[], int64_t index)
{
    while (parent[index] != index)
        index = parent[index] = parent[parent[index]];
    return (int32_t)index;
}

#include "geometry/edges.h"

#include "base/memory.h"

#include <stdlib.h>

int edges_compare_points(const void *first, const void *second)
{
    const double *a = first, *b = second;
    for (int axis = 0; axis < 3; axis++)
        if (a[axis] != b[axis])
            return a[axis] < b[axis] ? -1 : 1;
    return 0;
}

static int compare_edges(const void *first, const void *second)
{
    const struct edge *a = first, *b = second;
    const int order = edges_compare_points(a->end[0], b->end[0]);
    return order != 0 ? order : edges_compare_points(a->end[1], b->end[1]);
}

struct edges edges_list(const struct mesh *mesh)
{
    struct edges edges = {memory_alloc(3 * mesh->count, sizeof *edges.items), 0};
    for (int64_t index = 0; index < 3 * mesh->count; index++) {
        const struct triangle *triangle = &mesh->triangles[index / 3];
        const double *a = triangle->corner[index % 3], *b = triangle->corner[(index + 1) % 3];
        const int order = edges_compare_points(a, b);
        if (order != 0)
            edges.items[edges.count++] = order < 0 ? (struct edge){{a, b}} : (struct edge){{b, a}};
    }
    qsort(edges.items, (size_t)edges.count, sizeof *edges.items, compare_edges);
    return edges;
}

int64_t edges_alike(const struct edges *edges, int64_t first)
{
    int64_t end = first + 1;
    while (end < edges->count && compare_edges(&edges->items[first], &edges->items[end]) == 0)
        end++;
    return end - first;
}

/* An STL file gives a corner once for each of its triangles, and not always with the same digits.
 */
#include "geometry/edges.h"

#include "base/memory.h"
#include "physics/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A little more than the last of six digits, and than the last of six decimals. */
static const double OF_A_COORDINATE = 1.5e-5, IN_ANY_CASE = 1.5e-6;

/* A small part, or one far from the origin, must not shrink until a true hole closes. */
static const double MOST_OF_THE_SIZE = 2e-3;

/* No face is likely to lie across it. Its components add up to 1. */
static const double ASKEW[3] = {0.2357, 0.3371, 0.4272};

static double tolerance_of(const struct mesh *mesh)
{
    double largest = 0, size = 0;
    for (int axis = 0; axis < 3; axis++) {
        largest = fmax(largest, fmax(-mesh->lo[axis], mesh->hi[axis]));
        size = fmax(size, mesh->hi[axis] - mesh->lo[axis]);
    }
    return fmin(fmax(OF_A_COORDINATE * largest, IN_ANY_CASE), MOST_OF_THE_SIZE * size);
}

static int compare_askew(const void *a, const void *b)
{
    const double first = vector_dot(ASKEW, a), second = vector_dot(ASKEW, b);
    return first != second ? (first < second ? -1 : 1) : edges_compare_points(a, b);
}

struct points {
    double (*at)[3];
    int64_t count;
};

/* The ends of the edges at gaps: each once, in their order along ASKEW. */
static struct points loose_corners(const struct edges *edges)
{
    struct points loose = {0};
    int64_t ends = 0;
    for (int64_t first = 0, alike; first < edges->count; first += alike) {
        alike = edges_alike(edges, first);
        for (int end = 0; end < 2 && alike % 2 == 1; end++) {
            loose.at = memory_grow(loose.at, ends, sizeof *loose.at);
            memcpy(loose.at[ends++], edges->items[first].end[end], sizeof *loose.at);
        }
    }
    if (ends > 0)
        qsort(loose.at, (size_t)ends, sizeof *loose.at, compare_askew);
    for (int64_t end = 0; end < ends; end++)
        if (end == 0 || edges_compare_points(loose.at[end], loose.at[loose.count - 1]) != 0)
            memmove(loose.at[loose.count++], loose.at[end], sizeof *loose.at);
    return loose;
}

/* Sets of the points that are near each other. The caller frees them. */
static int32_t *gather(const struct points *points, double tolerance)
{
    int32_t *parent = memory_alloc(points->count, sizeof *parent);
    for (int32_t index = 0; index < points->count; index++) {
        const double *a = points->at[index], from = vector_dot(ASKEW, a) - tolerance;
        parent[index] = index;
        for (int32_t other = index - 1; other >= 0 && vector_dot(ASKEW, points->at[other]) >= from;
             other--) {
            const double *b = points->at[other];
            if (fmax(fabs(a[0] - b[0]), fmax(fabs(a[1] - b[1]), fabs(a[2] - b[2]))) <= tolerance) {
                const int32_t root = set_of(parent, other);
                parent[set_of(parent, index)] = root;
            }
        }
    }
    return parent;
}

bool edges_weld(const struct edges *edges, struct mesh *mesh)
{
    const struct points loose = loose_corners(edges);
    int32_t *parent = gather(&loose, tolerance_of(mesh));
    for (int64_t index = 0; index < 3 * mesh->count && loose.count > 0; index++) {
        double *corner = mesh->triangles[index / 3].corner[index % 3];
        double(*found)[3] =
            bsearch(corner, loose.at, (size_t)loose.count, sizeof *loose.at, compare_askew);
        if (found)
            memcpy(corner, loose.at[set_of(parent, found - loose.at)], sizeof *loose.at);
    }
    free(parent);
    free(loose.at);
    return loose.count > 0;
}

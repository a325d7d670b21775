#include "workloads/sph/mesh.h"

#include "base/error.h"
#include "base/memory.h"
#include "workloads/sph/stl.h"

#include <math.h>
#include <stdlib.h>

static int compare_points(const double a[3], const double b[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (a[axis] != b[axis])
            return a[axis] < b[axis] ? -1 : 1;
    return 0;
}

struct edge {
    const double *end[2];
};

static int compare_edges(const void *first, const void *second)
{
    const struct edge *a = first, *b = second;
    const int order = compare_points(a->end[0], b->end[0]);
    return order != 0 ? order : compare_points(a->end[1], b->end[1]);
}

/* In a closed surface, every edge belongs to an even number of triangles. */
static void refuse_if_open(const struct mesh *mesh, const char *path)
{
    struct edge *edges = memory_alloc(3 * mesh->count, sizeof *edges);
    int64_t count = 0;
    for (int64_t index = 0; index < 3 * mesh->count; index++) {
        const struct triangle *triangle = &mesh->triangles[index / 3];
        const double *a = triangle->corner[index % 3], *b = triangle->corner[(index + 1) % 3];
        const int order = compare_points(a, b);
        if (order != 0)
            edges[count++] = order < 0 ? (struct edge){{a, b}} : (struct edge){{b, a}};
    }
    qsort(edges, (size_t)count, sizeof *edges, compare_edges);
    for (int64_t index = 0; index < count; index += 2)
        if (index + 1 == count || compare_edges(&edges[index], &edges[index + 1]) != 0) {
            const double *a = edges[index].end[0], *b = edges[index].end[1];
            fail(STATUS_BAD_INPUT,
                 "%s: the surface is not closed: it has a gap at the edge from (%g, %g, %g) to "
                 "(%g, %g, %g). Export it as a watertight solid.",
                 path, a[0], a[1], a[2], b[0], b[1], b[2]);
        }
    free(edges);
}

struct mesh mesh_read(const char *path, double scale, const double offset[3])
{
    struct mesh mesh = {.lo = {INFINITY, INFINITY, INFINITY},
                        .hi = {-INFINITY, -INFINITY, -INFINITY}};
    mesh.triangles = stl_read(path, &mesh.count);
    refuse_if_open(&mesh, path);
    for (int64_t index = 0; index < 3 * mesh.count; index++)
        for (int axis = 0; axis < 3; axis++) {
            double *x = &mesh.triangles[index / 3].corner[index % 3][axis];
            *x = *x * scale + offset[axis];
            mesh.lo[axis] = fmin(mesh.lo[axis], *x);
            mesh.hi[axis] = fmax(mesh.hi[axis], *x);
        }
    mesh.segments = memory_alloc(mesh.count, sizeof *mesh.segments);
    return mesh;
}

void mesh_destroy(struct mesh *mesh)
{
    free(mesh->triangles);
    free(mesh->segments);
}

/* Whether the line from a to b meets a plane, and where. An end on the plane counts as below it,
 * and the lower end goes first. So two triangles agree to the bit on the edge that they share, and
 * a slice of a closed surface is closed. */
static bool meets(const double a[3], const double b[3], int axis, double at, double point[3])
{
    if ((a[axis] <= at) == (b[axis] <= at))
        return false;
    const double *low = a[axis] <= at ? a : b, *high = a[axis] <= at ? b : a;
    const double share = (at - low[axis]) / (high[axis] - low[axis]);
    for (int other = 0; other < 3; other++)
        point[other] = low[other] + share * (high[other] - low[other]);
    return true;
}

void mesh_slice(struct mesh *mesh, int axis, double at)
{
    mesh->segment_count = 0;
    for (int64_t index = 0; index < mesh->count && mesh->lo[axis] <= at && at < mesh->hi[axis];
         index++) {
        const struct triangle *triangle = &mesh->triangles[index];
        int ends = 0;
        for (int corner = 0; corner < 3 && ends < 2; corner++)
            ends += meets(triangle->corner[corner], triangle->corner[(corner + 1) % 3], axis, at,
                          mesh->segments[mesh->segment_count][ends]);
        mesh->segment_count += ends == 2;
    }
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int64_t mesh_crossings(const struct mesh *mesh, int across, double at, int along,
                       double crossings[])
{
    int64_t count = 0;
    double point[3];
    for (int64_t index = 0; index < mesh->segment_count; index++)
        if (meets(mesh->segments[index][0], mesh->segments[index][1], across, at, point))
            crossings[count++] = point[along];
    qsort(crossings, (size_t)count, sizeof *crossings, compare_reals);
    return count;
}

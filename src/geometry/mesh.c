#include "geometry/mesh.h"

#include "base/error.h"
#include "geometry/edges.h"
#include "geometry/stl.h"

#include <math.h>
#include <stdlib.h>

void mesh_find_bounds(struct mesh *mesh)
{
    for (int axis = 0; axis < 3; axis++) {
        mesh->lo[axis] = INFINITY;
        mesh->hi[axis] = -INFINITY;
    }
    for (int64_t index = 0; index < 3 * mesh->count; index++)
        for (int axis = 0; axis < 3; axis++) {
            const double x = mesh->triangles[index / 3].corner[index % 3][axis];
            mesh->lo[axis] = fmin(mesh->lo[axis], x);
            mesh->hi[axis] = fmax(mesh->hi[axis], x);
        }
}

static void refuse_if_open(const struct edges *edges, const char *path)
{
    for (int64_t first = 0, alike; first < edges->count; first += alike) {
        const double *a = edges->items[first].end[0], *b = edges->items[first].end[1];
        alike = edges_alike(edges, first);
        if (alike % 2 == 1)
            fail(STATUS_BAD_INPUT,
                 "%s: the surface is not closed: it has a gap at the edge from (%g, %g, %g) to "
                 "(%g, %g, %g). Export it as a watertight solid.",
                 path, a[0], a[1], a[2], b[0], b[1], b[2]);
    }
}

struct mesh mesh_read(const char *path, double scale, const double offset[3])
{
    struct mesh mesh = {0};
    mesh.triangles = stl_read(path, &mesh.count);
    mesh_find_bounds(&mesh);
    struct edges edges = edges_list(&mesh);
    if (edges_weld(&edges, &mesh)) {
        free(edges.items);
        edges = edges_list(&mesh);
        refuse_if_open(&edges, path);
    }
    edges_find_shells(&edges, &mesh);
    free(edges.items);

    for (int64_t index = 0; index < 3 * mesh.count; index++)
        for (int axis = 0; axis < 3; axis++) {
            double *x = &mesh.triangles[index / 3].corner[index % 3][axis];
            *x = *x * scale + offset[axis];
        }
    mesh_find_bounds(&mesh);
    return mesh;
}

void mesh_rotate(struct mesh *mesh, struct rotation turn)
{
    double middle[3];
    for (int axis = 0; axis < 3; axis++)
        middle[axis] = (mesh->lo[axis] + mesh->hi[axis]) / 2;
    for (int64_t index = 0; index < 3 * mesh->count; index++) {
        double *x = mesh->triangles[index / 3].corner[index % 3];
        for (int axis = 0; axis < 3; axis++)
            x[axis] -= middle[axis];
        rotate(turn, x, x);
        for (int axis = 0; axis < 3; axis++)
            x[axis] += middle[axis];
    }
    mesh_find_bounds(mesh);
}

void mesh_destroy(struct mesh *mesh)
{
    free(mesh->triangles);
    free(mesh->shell_of);
    free(mesh->shells);
}

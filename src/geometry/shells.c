/* Dividing a closed surface into shells, and telling which way each one faces. */
#include "geometry/edges.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Counted through all triangles. */
static int64_t corner_number(const struct mesh *mesh, const double *corner)
{
    return ((const char *)corner - (const char *)mesh->triangles) / (int64_t)(3 * sizeof *corner);
}

static int64_t triangle_of(const struct mesh *mesh, const struct edge *side)
{
    return corner_number(mesh, side->end[0]) / 3;
}

/* 1 if the triangle runs along the side from its first end, or else -1. */
static int way_of(const struct mesh *mesh, const struct edge *side)
{
    return (corner_number(mesh, side->end[0]) + 1) % 3 == corner_number(mesh, side->end[1]) % 3
               ? 1
               : -1;
}

/* Of a set of triangles: whether it has an odd number of the sides of some edge. */
static bool *find_open(const struct edges *edges, const struct mesh *mesh, int32_t parent[])
{
    bool *open = memory_alloc(mesh->count, sizeof *open);
    bool *odd = memory_alloc(mesh->count, sizeof *odd);
    for (int64_t first = 0, end; first < edges->count; first = end) {
        end = first + edges_alike(edges, first);
        for (int64_t side = first; side < end; side++)
            odd[set_of(parent, triangle_of(mesh, &edges->items[side]))] ^= true;
        for (int64_t side = first; side < end; side++) {
            const int32_t set = set_of(parent, triangle_of(mesh, &edges->items[side]));
            open[set] |= odd[set];
        }
    }
    free(odd);
    return open;
}

/* Join the sets across edges: those of two triangles, or else those between sets that are open. */
static void join(const struct edges *edges, const struct mesh *mesh, const bool open[],
                 int32_t parent[])
{
    for (int64_t first = 0, end; first < edges->count; first = end) {
        end = first + edges_alike(edges, first);
        int32_t root = -1;
        for (int64_t side = first; side < end; side++) {
            const int32_t set = set_of(parent, triangle_of(mesh, &edges->items[side]));
            if (open ? open[set] : end - first == 2)
                parent[set] = root = root < 0 ? set : root;
        }
    }
}

/* Solids that share only an edge stay apart. */
static void number_shells(const struct edges *edges, struct mesh *mesh)
{
    int32_t *parent = memory_alloc(mesh->count, sizeof *parent);
    for (int32_t index = 0; index < mesh->count; index++)
        parent[index] = index;
    join(edges, mesh, NULL, parent);
    bool *open = find_open(edges, mesh, parent);
    join(edges, mesh, open, parent);
    mesh->shell_of = memory_alloc(mesh->count, sizeof *mesh->shell_of);
    for (int32_t index = 0; index < mesh->count; index++)
        if (parent[index] == index)
            mesh->shell_of[index] = (int32_t)mesh->shell_count++;
    for (int32_t index = 0; index < mesh->count; index++)
        mesh->shell_of[index] = mesh->shell_of[set_of(parent, index)];
    free(parent);
    free(open);
}

struct survey {
    double lo[3], hi[3];
    double volume, unsigned_volume; /* of the cones from its middle to its triangles, times 6 */
    int64_t ways;
    bool out_of_step;
};

/* Triangles that are in step run along each edge as often one way as the other. */
static void survey_edges(const struct edges *edges, const struct mesh *mesh, struct survey of[])
{
    for (int64_t first = 0, end; first < edges->count; first = end) {
        end = first + edges_alike(edges, first);
        for (const struct edge *side = &edges->items[first]; side < &edges->items[end]; side++)
            of[mesh->shell_of[triangle_of(mesh, side)]].ways += way_of(mesh, side);
        for (const struct edge *side = &edges->items[first]; side < &edges->items[end]; side++) {
            struct survey *survey = &of[mesh->shell_of[triangle_of(mesh, side)]];
            survey->out_of_step |= survey->ways != 0;
        }
    }
}

static void survey_bounds(const struct mesh *mesh, struct survey of[])
{
    for (int axis = 0; axis < 3; axis++) {
        for (int64_t shell = 0; shell < mesh->shell_count; shell++) {
            of[shell].lo[axis] = INFINITY;
            of[shell].hi[axis] = -INFINITY;
        }
        for (int64_t index = 0; index < 3 * mesh->count; index++) {
            struct survey *survey = &of[mesh->shell_of[index / 3]];
            const double x = mesh->triangles[index / 3].corner[index % 3][axis];
            survey->lo[axis] = fmin(survey->lo[axis], x);
            survey->hi[axis] = fmax(survey->hi[axis], x);
        }
    }
}

static void add_cone(struct survey *survey, const struct triangle *triangle)
{
    double to[3][3], volume = 0;
    for (int corner = 0; corner < 3; corner++)
        for (int axis = 0; axis < 3; axis++)
            to[corner][axis] =
                triangle->corner[corner][axis] - (survey->lo[axis] + survey->hi[axis]) / 2;
    for (int x = 0, y = 1, z = 2; x < 3; x++, y = (y + 1) % 3, z = (z + 1) % 3)
        volume += to[0][x] * (to[1][y] * to[2][z] - to[1][z] * to[2][y]);
    survey->volume += volume;
    survey->unsigned_volume += fabs(volume);
}

void edges_find_shells(const struct edges *edges, struct mesh *mesh)
{
    number_shells(edges, mesh);
    struct survey *of = memory_alloc(mesh->shell_count, sizeof *of);
    survey_edges(edges, mesh, of);
    survey_bounds(mesh, of);
    for (int64_t index = 0; index < mesh->count; index++)
        add_cone(&of[mesh->shell_of[index]], &mesh->triangles[index]);

    mesh->shells = memory_alloc(mesh->shell_count, sizeof *mesh->shells);
    for (int64_t index = 0; index < mesh->shell_count; index++) {
        const struct survey *survey = &of[index];
        const bool clear =
            !survey->out_of_step || fabs(survey->volume) > survey->unsigned_volume / 2;
        struct shell *shell = &mesh->shells[index];
        *shell = (struct shell){1, !survey->out_of_step, clear ? (survey->volume < 0 ? -1 : 1) : 0};
        for (int axis = 0; axis < 3; axis++)
            shell->size *= survey->hi[axis] - survey->lo[axis];
    }
    free(of);
}

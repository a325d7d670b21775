/* A closed surface of triangles, and what lies inside it. */
#pragma once

#include <stdint.h>

struct triangle {
    double corner[3][3];
};

struct mesh {
    struct triangle *triangles;
    int64_t count;
    double lo[3], hi[3];

    /* The latest slice: each segment has two ends. */
    double (*segments)[2][3];
    int64_t segment_count;
};

/* From an STL file, ASCII or binary. One that is unsound or not closed ends the run with
 * STATUS_BAD_INPUT. */
struct mesh mesh_read(const char *path, double scale, const double offset[3]);
void mesh_destroy(struct mesh *mesh);

/* Cut the surface with the plane where one coordinate has a value. */
void mesh_slice(struct mesh *mesh, int axis, double at);

/* Where a line in that plane crosses the surface, in rising order: it enters, leaves, enters and so
 * on. The line has the coordinate `at` on the axis `across`. `crossings` has room for one per
 * segment. Returns how many there are. */
int64_t mesh_crossings(const struct mesh *mesh, int across, double at, int along,
                       double crossings[]);

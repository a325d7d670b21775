/* A closed surface of triangles. */
#pragma once

#include "physics/rotation.h"

#include <stdbool.h>
#include <stdint.h>

struct triangle {
    double corner[3][3];
};

/* A part of the surface that is closed by itself: the skin of a solid, or of a cavity. */
struct shell {
    double size;  /* the volume of its bounding box */
    bool in_step; /* all its triangles go round the same way */
    int facing;   /* 1 if outward, -1 if inward, and 0 if its triangles disagree too much */
};

struct mesh {
    struct triangle *triangles;
    int32_t *shell_of; /* each triangle */
    struct shell *shells;
    int64_t count, shell_count;
    double lo[3], hi[3];
};

/* From an STL file, ASCII or binary. One that is unsound or not closed ends the run with
 * STATUS_BAD_INPUT. */
struct mesh mesh_read(const char *path, double scale, const double offset[3]);
void mesh_destroy(struct mesh *mesh);

/* Set lo and hi from the triangles. */
void mesh_find_bounds(struct mesh *mesh);

/* About the middle of its bounds. */
void mesh_rotate(struct mesh *mesh, struct rotation turn);

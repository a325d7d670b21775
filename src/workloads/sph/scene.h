/* The tank with its fluid and obstacles, on one lattice. Nothing here communicates.
 *
 * Site (0, 0, 0) is the centre of the lattice cell in the tank's low corner. A site belongs to a
 * shape if its centre does. */
#pragma once

#include "base/input.h"
#include "box.h"
#include "workloads/sph/mesh.h"

enum { SCENE_MAX_SHAPES = 100 }; /* blocks, and obstacles */

struct block {
    const char *section;
    struct box sites;
    double lo[3], hi[3];
    double surface; /* the top of the body of fluid that it is a part of */
    double velocity[3], vortex_speed;
};

struct obstacle {
    const char *section;
    struct box sites; /* of a box */
    struct mesh mesh; /* or no triangles */
};

struct scene {
    int dims, up;
    double lo[3], spacing[3];
    int64_t inner[3]; /* the sites inside the tank */
    int64_t layers;   /* of a wall */
    bool periodic[3], open;
    int sliding_face; /* 2 * axis + side, or -1 */

    /* Weak scaling repeats the inside of the tank along this axis. */
    int wide;
    int64_t copies;

    struct block blocks[SCENE_MAX_SHAPES];
    struct obstacle obstacles[SCENE_MAX_SHAPES];
    int block_count, obstacle_count;
};

/* `smoothing` is in spacings. The scene borrows the input. */
void scene_read(struct scene *scene, struct input *input, double spacing, double smoothing);
void scene_destroy(struct scene *scene);

/* The dimensions that [tank] max sets. */
int scene_dims(const struct input *input);

/* A key with one number per dimension. Returns false, and leaves `vector`, if it is not set. */
bool scene_vector(const struct input *input, const char *key, double vector[3]);

/* The inner faces, of all copies. */
double scene_inner_hi(const struct scene *scene, int axis);

/* The sites that particles may be at: with the walls, and the air above an open tank. */
struct box scene_sites(const struct scene *scene);

double scene_centre(const struct scene *scene, int axis, int64_t site);

/* The first site whose centre is not below x. */
int64_t scene_site_from(const struct scene *scene, int axis, double x);

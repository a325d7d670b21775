/* The tank with its fluid and obstacles, on one lattice. Nothing here communicates.
 *
 * Site (0, 0, 0) is the centre of the lattice cell in the tank's low corner. A site belongs to a
 * shape if its centre does. A shape may stick out of a periodic side, and comes in at the other. */
#pragma once

#include "base/input.h"
#include "geometry/raster.h"
#include "physics/site_runs.h"
#include "sph_kernels.h"

enum { SCENE_MAX_SHAPES = SPH_MAX_OBSTACLES }; /* blocks, and obstacles */

#define DEGREE (M_PI / 180)

struct site {
    int64_t at[3];
};

static inline struct site site_moved(struct site site, int axis, int64_t sites)
{
    site.at[axis] += sites;
    return site;
}

struct block {
    const char *section;
    struct shape shape;
    double lo[3], hi[3];
    double velocity[3], vortex_speed;
};

struct obstacle {
    const char *section;
    struct shape shape;
    double volume; /* of a floater as it was drawn, in a new run */
    bool moves, floats;
};

struct scene {
    int dims, up;
    double lo[3], spacing[3];
    int64_t inner[3]; /* the sites inside the tank */
    int64_t top;      /* obstacles end below this site; above an open tank, there is air */
    int64_t layers;   /* of a wall */
    bool periodic[3], open;
    int sliding_face; /* 2 * axis + side, or -1 */

    /* Weak scaling repeats the inside of the tank along this axis. */
    int wide;
    int64_t copies;
    int along; /* the one of x and y that is not `wide` */

    /* In sites: from a shape to its periodic images. The last is the shape itself. */
    int64_t image_shift[27][3];
    int image_count;

    struct block blocks[SCENE_MAX_SHAPES];
    struct obstacle obstacles[SCENE_MAX_SHAPES];
    int block_count, obstacle_count;
};

/* All but the obstacles. `smoothing` is in spacings. The scene borrows the input. */
void scene_read(struct scene *scene, struct input *input, double spacing, double smoothing);
void scene_destroy(struct scene *scene);

/* The dimensions that [tank] max sets. */
int scene_dims(const struct input *input);

/* A key with one number per dimension. Returns false, and leaves `vector`, if it is not set. */
bool scene_vector(const struct input *input, const char *key, double vector[3]);

/* The same for one number per axis that the case can turn about: in 2-D, only z. */
bool scene_about_axes(const struct input *input, const char *key, double about[3]);

bool scene_given(const struct input *input, const char *section, const char *key);

/* For a section that weak scaling cannot repeat. */
void scene_refuse_copies(const struct input *input, const char *section);

/* A section's min and max. A corner that is not set keeps the value that it comes with. */
void scene_read_corners(struct input *input, const char *section, double lo[3], double hi[3]);

/* The section [kind.NAME] that follows `count` others, or NULL. */
const char *scene_next_section(const struct input *input, const char *kind, int count);

/* A spacing to suggest, at which something so thin gets sites. */
double scene_spacing_for(const struct input *input, double thickness);

/* The inner faces, of all copies. */
double scene_inner_hi(const struct scene *scene, int axis);

/* The sites that particles may be at: with the walls, and the air above an open tank. */
struct box scene_sites(const struct scene *scene);

struct raster scene_raster(const struct scene *scene);
double scene_centre(const struct scene *scene, int axis, int64_t site);

/* The first site whose centre is not below x. */
int64_t scene_site_from(const struct scene *scene, int axis, double x);

/* The site whose cell holds x. */
int64_t scene_site_holding(const struct scene *scene, int axis, double x);

/* The sites whose centres lie between two corners. */
struct box scene_sites_within(const struct scene *scene, const double lo[3], const double hi[3]);

/* The sites that shapes may have: those in the tank, and in the periodic images next to it. */
struct box scene_window(const struct scene *scene);

/* The least box around all blocks. */
struct box scene_fluid_sites(const struct scene *scene);

struct box scene_image(const struct scene *scene, struct box sites, int image);
struct box scene_run_sites(const struct scene *scene, const struct solid_run *run);

/* A shape as stretches of rows, which are its runs if it has any: how many, and one of them. */
int64_t scene_stretches(const struct scene *scene, const struct shape *shape);
struct box scene_stretch(const struct scene *scene, const struct shape *shape, int64_t index);

/* The first part of a stretch that a shape holds; it may be empty. */
struct box scene_stretch_within(const struct scene *scene, const struct shape *shape,
                                struct box stretch);

/* The first part of a stretch that has the shape on all sides. */
struct box scene_stretch_core(const struct scene *scene, const struct shape *shape,
                              struct box stretch);

/* Of the cells of some sites: their middle, and how far they reach from a place. */
void scene_middle(const struct scene *scene, struct box sites, double middle[3]);
double scene_reach(const struct scene *scene, struct box sites, const double from[3]);

/* The least box around two, of which the first may be empty. */
struct box sites_around(struct box first, struct box second);

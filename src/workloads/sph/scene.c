/* Reading and checking the geometry. */
#include "workloads/sph/scene.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double MAX_SITES_PER_AXIS = 1e6, MAX_ROWS = 2e7;

/* In spacings: what is this near to a face or to a site's centre lies on it. */
static const double ROUNDING = 1e-6;

double scene_inner_hi(const struct scene *scene, int axis)
{
    const int64_t copies = axis == scene->wide ? scene->copies : 1;
    return scene->lo[axis] + (double)(copies * scene->inner[axis]) * scene->spacing[axis];
}

struct box scene_sites(const struct scene *scene)
{
    struct box sites = box_of_shape(scene->inner);
    sites.hi[scene->wide] *= scene->copies;
    for (int axis = 0; axis < scene->dims; axis++)
        if (!scene->periodic[axis]) {
            sites.lo[axis] -= scene->layers;
            sites.hi[axis] += scene->layers;
        }
    sites.hi[scene->up] += scene->open ? scene->inner[scene->up] : 0;
    return sites;
}

double scene_centre(const struct scene *scene, int axis, int64_t site)
{
    return axis < scene->dims ? scene->lo[axis] + ((double)site + 0.5) * scene->spacing[axis] : 0;
}

int64_t scene_site_from(const struct scene *scene, int axis, double x)
{
    const double site = ceil((x - scene->lo[axis]) / scene->spacing[axis] - 0.5 - ROUNDING);
    return (int64_t)fmin(fmax(site, -1e15), 1e15);
}

int scene_dims(const struct input *input)
{
    if (!input_given(input, "tank.max"))
        input_refuse(input, "tank.max", "is missing. Give the high corner of the tank.");
    return input_get(input, "tank.max")->count;
}

bool scene_vector(const struct input *input, const char *key, double vector[3])
{
    const struct value *value = input_get(input, key);
    const int dims = scene_dims(input);
    if (value->count > 0 && value->count != dims)
        input_refuse(input, key, "has %d numbers, but [tank] max makes the case %d-D. Give %d.",
                     value->count, dims, dims);
    memcpy(vector, value->real, (size_t)value->count * sizeof *vector);
    return value->count > 0;
}

/* A corner that is not set keeps the value that it comes with. */
static void read_corners(struct input *input, const char *section, double lo[3], double hi[3])
{
    const int dims = scene_dims(input);
    for (int side = 0; side < 2; side++) {
        const char *key = input_key_in(input, section, side ? "max" : "min");
        double *corner = side ? hi : lo;
        if (!scene_vector(input, key, corner))
            input_resolve(
                input, key,
                &(struct value){.count = dims, .real = {corner[0], corner[1], corner[2]}});
    }
    for (int axis = 0; axis < dims; axis++)
        if (hi[axis] <= lo[axis])
            input_refuse_section(input, section,
                                 "runs from %g to %g in %c. Put max above min on every axis.",
                                 lo[axis], hi[axis], 'x' + axis);
}

static void read_periodic(struct scene *scene, struct input *input)
{
    const char *key = "tank.periodic", *text = input_get(input, key)->text;
    if (strcasecmp(text, "none") == 0 || strcasecmp(text, "no") == 0)
        text = "";
    for (; *text; text++) {
        const int axis = tolower((unsigned char)*text) - 'x';
        if (axis >= 0 && axis < scene->dims)
            scene->periodic[axis] = true;
        else if (!strchr(" \t,", *text))
            input_refuse(input, key, "is not a list of axes. It takes none, or some of %s.",
                         scene->dims == 2 ? "x y" : "x y z");
    }
    char *axes = NULL;
    for (int axis = 0; axis < scene->dims; axis++)
        if (scene->periodic[axis])
            text_append(&axes, "%s%c", axes ? " " : "", 'x' + axis);
    input_resolve_text(input, key, axes ? axes : "none");
    free(axes);
}

static void read_faces(struct scene *scene, struct input *input)
{
    const char *key = "tank.sliding_wall";
    if (!input_given(input, key) && input_given(input, "tank.sliding_velocity"))
        input_resolve_text(input, key, scene->dims == 2 ? "y_max" : "z_max");
    const char *face = input_get(input, key)->text;
    scene->sliding_face = face ? 2 * (face[0] - 'x') + (strcmp(face + 2, "max") == 0) : -1;
    const bool top_slides = scene->sliding_face == 2 * scene->up + 1;
    if (!input_given(input, "tank.top"))
        input_resolve_text(input, "tank.top",
                           top_slides || scene->periodic[scene->up] ? "closed" : "open");
    scene->open = input_is(input, "tank.top", "open");
    if (scene->open && scene->periodic[scene->up])
        input_refuse(input, "tank.top", "cannot be, as the last axis is periodic. Remove it.");
    const int axis = scene->sliding_face / 2;
    if (face && (axis >= scene->dims || scene->periodic[axis] || (top_slides && scene->open)))
        input_refuse(input, key, "names a face where the tank has no wall. Choose another.");
}

/* The spacing stretches a little along each axis, so that the walls lie exactly where they should.
 */
static void read_tank(struct scene *scene, struct input *input, double spacing, double hi[3])
{
    read_corners(input, "tank", scene->lo, hi);
    read_periodic(scene, input);
    read_faces(scene, input);
    for (int axis = 0; axis < 3; axis++) {
        const double length = axis < scene->dims ? hi[axis] - scene->lo[axis] : spacing;
        const double sites = round(length / spacing);
        if (axis < scene->dims && (sites < 3 || sites > MAX_SITES_PER_AXIS))
            input_refuse(
                input, "sph.spacing",
                "gives %.0f particles across the tank in %c, and it takes 3 to %.0f. %s it.", sites,
                'x' + axis, MAX_SITES_PER_AXIS, sites < 3 ? "Lower" : "Raise");
        scene->inner[axis] = (int64_t)sites;
        scene->spacing[axis] = axis == scene->up && scene->open ? spacing : length / sites;
    }
    if ((double)scene->inner[1] * (double)scene->inner[2] > MAX_ROWS)
        input_refuse(input, "sph.spacing",
                     "gives a tank of %s particles, and the limit for y times z is %g. Raise it.",
                     text_shape(3, scene->inner).text, MAX_ROWS);
}

static struct box sites_within(const struct scene *scene, const double lo[3], const double hi[3])
{
    struct box sites = {{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0; axis < scene->dims; axis++) {
        sites.lo[axis] = scene_site_from(scene, axis, lo[axis]);
        sites.hi[axis] = scene_site_from(scene, axis, hi[axis]);
    }
    return sites;
}

static struct block read_block(const struct scene *scene, struct input *input, const char *section,
                               const double tank_hi[3])
{
    struct block block = {.section = section};
    memcpy(block.lo, scene->lo, sizeof block.lo);
    memcpy(block.hi, tank_hi, sizeof block.hi);
    read_corners(input, section, block.lo, block.hi);
    for (int axis = 0; axis < scene->dims; axis++) {
        const double slack = ROUNDING * scene->spacing[axis];
        const bool below = block.lo[axis] < scene->lo[axis] - slack;
        if (below || block.hi[axis] > tank_hi[axis] + slack)
            input_refuse(input, input_key_in(input, section, below ? "min" : "max"),
                         "is outside the tank, which runs from %g to %g in %c. Move it inside.",
                         scene->lo[axis], tank_hi[axis], 'x' + axis);
    }
    block.sites =
        box_intersect(sites_within(scene, block.lo, block.hi), box_of_shape(scene->inner));
    block.surface =
        scene->lo[scene->up] + (double)block.sites.hi[scene->up] * scene->spacing[scene->up];
    scene_vector(input, input_key_in(input, section, "velocity"), block.velocity);
    block.vortex_speed = input_real(input, input_key_in(input, section, "vortex_speed"));
    return block;
}

/* A block bears the weight of those that stand on all of it, or that it lies inside. */
static void find_surfaces(struct scene *scene)
{
    struct block *blocks = scene->blocks, *end = blocks + scene->block_count;
    for (int round = 1; round < scene->block_count; round++)
        for (struct block *block = blocks; block < end; block++)
            for (const struct block *other = blocks; other < end; other++) {
                struct box above = block->sites;
                above.lo[scene->up] = above.hi[scene->up]++;
                if (box_cells(box_intersect(above, other->sites)) == box_cells(above))
                    block->surface = fmax(block->surface, other->surface);
            }
}

static struct obstacle read_obstacle(const struct scene *scene, struct input *input,
                                     const char *section)
{
    struct obstacle obstacle = {.section = section};
    const char *path = input_get(input, input_key_in(input, section, "stl"))->text;
    const int corners = input_given(input, input_key_in(input, section, "min")) +
                        input_given(input, input_key_in(input, section, "max"));
    const bool placed = input_given(input, input_key_in(input, section, "scale")) ||
                        input_given(input, input_key_in(input, section, "offset"));
    if (path ? corners > 0 : corners < 2 || placed)
        input_refuse_section(input, section,
                             "is neither a box nor a surface. Give min and max, or else stl with "
                             "any scale and offset.");
    double lo[3] = {0}, hi[3] = {0};
    if (path) {
        scene_vector(input, input_key_in(input, section, "offset"), lo);
        obstacle.mesh =
            mesh_read(path, input_real(input, input_key_in(input, section, "scale")), lo);
    } else {
        read_corners(input, section, lo, hi);
        obstacle.sites = sites_within(scene, lo, hi);
    }
    return obstacle;
}

static const char *next_section(const struct input *input, const char *kind, int count)
{
    const char *section = input_section(input, kind, count);
    if (section && count == SCENE_MAX_SHAPES)
        input_refuse_section(input, section, "is past the limit of %d such sections. Merge some.",
                             SCENE_MAX_SHAPES);
    return section;
}

void scene_read(struct scene *scene, struct input *input, double spacing, double smoothing)
{
    double tank_hi[3] = {0};
    scene->dims = scene_dims(input);
    scene->up = scene->dims - 1;
    scene->wide = scene->dims - 2;
    scene->copies = 1;
    scene->layers = (int64_t)ceil(2 * smoothing - ROUNDING);
    read_tank(scene, input, spacing, tank_hi);

    for (const char *section; (section = next_section(input, "fluid", scene->block_count));)
        scene->blocks[scene->block_count++] = read_block(scene, input, section, tank_hi);
    if (scene->block_count == 0)
        input_refuse_section(input, "tank",
                             "holds no fluid. Add a [fluid.NAME] with its min and max.");
    find_surfaces(scene);
    for (const char *section; (section = next_section(input, "obstacle", scene->obstacle_count));)
        scene->obstacles[scene->obstacle_count++] = read_obstacle(scene, input, section);
}

void scene_destroy(struct scene *scene)
{
    for (int index = 0; index < scene->obstacle_count; index++)
        mesh_destroy(&scene->obstacles[index].mesh);
}

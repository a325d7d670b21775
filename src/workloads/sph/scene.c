/* Reading and checking the tank and its fluid. */
#include "workloads/sph/scene.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double MAX_SITES_PER_AXIS = 1e6, MAX_ROWS = 2e7;

/* The lattice may make a thin block thicker or thinner, but not by more than this factor. */
static const double MOST_DISTORTION = 1.5;

int scene_dims(const struct input *input)
{
    if (!input_given(input, "tank.max"))
        input_refuse(input, "tank.max", "is missing. Give the high corner of the tank.");
    return input_get(input, "tank.max")->count;
}

static bool read_numbers(const struct input *input, const char *key, int wanted, double *numbers)
{
    const struct value *value = input_get(input, key);
    if (value->count > 0 && value->count != wanted)
        input_refuse(input, key, "has %d numbers, but [tank] max makes the case %d-D. Give %d.",
                     value->count, scene_dims(input), wanted);
    memcpy(numbers, value->real, (size_t)value->count * sizeof *numbers);
    return value->count > 0;
}

bool scene_vector(const struct input *input, const char *key, double vector[3])
{
    return read_numbers(input, key, scene_dims(input), vector);
}

bool scene_about_axes(const struct input *input, const char *key, double about[3])
{
    const int wanted = scene_dims(input) == 2 ? 1 : 3;
    return read_numbers(input, key, wanted, about + 3 - wanted);
}

bool scene_given(const struct input *input, const char *section, const char *key)
{
    return input_given(input, input_key_in(input, section, key));
}

void scene_refuse_copies(const struct input *input, const char *section)
{
    if (input_is(input, "run.scaling", "weak"))
        input_refuse_section(input, section,
                             "cannot be repeated for each rank. Use [run] scaling = strong.");
}

void scene_read_corners(struct input *input, const char *section, double lo[3], double hi[3])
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
    if (scene->periodic[scene->up])
        input_exclude(input, "tank.top", "tank.periodic", "the last axis is periodic");
    else if (!input_given(input, "tank.top"))
        input_resolve_text(input, "tank.top", top_slides ? "closed" : "open");
    scene->open = input_is(input, "tank.top", "open");
    const int axis = scene->sliding_face / 2;
    if (face && (axis >= scene->dims || scene->periodic[axis] || (top_slides && scene->open)))
        input_refuse(input, key, "names a face where the tank has no wall. Choose another.");
}

/* The spacing stretches a little along each axis, so that the walls lie exactly where they should.
 */
static void read_tank(struct scene *scene, struct input *input, double spacing, double hi[3])
{
    scene_read_corners(input, "tank", scene->lo, hi);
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

/* In the order of the digits -1, 1, 0, so that the shape itself comes last. */
static void list_images(struct scene *scene)
{
    static const int STEPS[] = {-1, 1, 0};
    for (int number = 0; number < 27; number++) {
        bool exists = true;
        for (int axis = 0, digits = number; axis < 3; axis++, digits /= 3) {
            scene->image_shift[scene->image_count][axis] = STEPS[digits % 3] * scene->inner[axis];
            exists = exists && (STEPS[digits % 3] == 0 || scene->periodic[axis]);
        }
        scene->image_count += exists;
    }
}

/* The stretch of the lattice and the rounding of the number take less than a quarter. */
double scene_spacing_for(const struct input *input, double thickness)
{
    return 0.75 * fmin(thickness, input_real(input, "sph.spacing"));
}

static void refuse_if_outside(const struct scene *scene, const struct input *input,
                              const struct block *block, int axis, double hi)
{
    const double lo = scene->lo[axis], slack = RASTER_ROUNDING * scene->spacing[axis];
    const double length = block->hi[axis] - block->lo[axis];
    if (scene->periodic[axis] && length > hi - lo + slack)
        input_refuse_section(input, block->section,
                             "is %g long in %c, and the tank repeats after %g. Shorten it.", length,
                             'x' + axis, hi - lo);
    const double overhang = scene->periodic[axis] ? length - slack : slack;
    const bool below = block->lo[axis] < lo - overhang;
    if (below || block->hi[axis] > hi + overhang)
        input_refuse(input, input_key_in(input, block->section, below ? "min" : "max"),
                     "is outside the tank, which runs from %g to %g in %c. Move it inside.", lo, hi,
                     'x' + axis);
}

static void refuse_if_distorted(const struct scene *scene, const struct input *input,
                                const struct block *block)
{
    double thinnest = INFINITY;
    for (int axis = 0; axis < scene->dims; axis++)
        thinnest = fmin(thinnest, block->hi[axis] - block->lo[axis]);
    const double spacing = input_real(input, "sph.spacing");
    const double would_do = scene_spacing_for(input, thinnest / 3);
    if (box_cells(block->shape.sites) == 0)
        input_refuse_section(input, block->section,
                             "has no particles at a spacing of %g. Lower the spacing to %.2g.",
                             spacing, would_do);
    for (int axis = 0; axis < scene->dims; axis++) {
        const double given = block->hi[axis] - block->lo[axis];
        const double made = (double)box_size(block->shape.sites, axis) * scene->spacing[axis];
        if (fmax(made / given, given / made) > MOST_DISTORTION + RASTER_ROUNDING)
            input_refuse_section(input, block->section,
                                 "is %g thick in %c, but would be %g at a spacing of %g. Lower the "
                                 "spacing to %.2g.",
                                 given, 'x' + axis, made, spacing, would_do);
    }
}

static struct block read_block(const struct scene *scene, struct input *input, const char *section,
                               const double tank_hi[3])
{
    struct block block = {.section = section};
    memcpy(block.lo, scene->lo, sizeof block.lo);
    memcpy(block.hi, tank_hi, sizeof block.hi);
    scene_read_corners(input, section, block.lo, block.hi);
    for (int axis = 0; axis < scene->dims; axis++)
        refuse_if_outside(scene, input, &block, axis, tank_hi[axis]);
    block.shape.sites =
        box_intersect(scene_sites_within(scene, block.lo, block.hi), scene_window(scene));
    refuse_if_distorted(scene, input, &block);
    scene_vector(input, input_key_in(input, section, "velocity"), block.velocity);
    block.vortex_speed = input_real(input, input_key_in(input, section, "vortex_speed"));
    return block;
}

const char *scene_next_section(const struct input *input, const char *kind, int count)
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
    scene->along = 1 - scene->wide;
    scene->copies = 1;
    scene->layers = (int64_t)ceil(2 * smoothing - RASTER_ROUNDING);
    read_tank(scene, input, spacing, tank_hi);
    scene->top = scene->inner[scene->up] * (scene->open ? 2 : 1);
    list_images(scene);

    for (const char *section; (section = scene_next_section(input, "fluid", scene->block_count));)
        scene->blocks[scene->block_count++] = read_block(scene, input, section, tank_hi);
    if (scene->block_count == 0)
        input_refuse_section(input, "tank",
                             "holds no fluid. Add a [fluid.NAME] with its min and max.");
}

void scene_destroy(struct scene *scene)
{
    for (int index = 0; index < scene->obstacle_count; index++)
        free(scene->obstacles[index].shape.runs);
    for (int index = 0; index < scene->block_count; index++)
        free(scene->blocks[index].shape.runs);
}

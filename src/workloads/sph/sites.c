/* Arithmetic on the lattice of a scene. */
#include "workloads/sph/scene.h"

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
    sites.hi[scene->up] += scene->top - scene->inner[scene->up];
    return sites;
}

struct raster scene_raster(const struct scene *scene)
{
    const double *lo = scene->lo, *spacing = scene->spacing;
    return (struct raster){
        scene->dims, {lo[0], lo[1], lo[2]}, {spacing[0], spacing[1], spacing[2]}};
}

double scene_centre(const struct scene *scene, int axis, int64_t site)
{
    const struct raster raster = scene_raster(scene);
    return raster_centre(&raster, axis, site);
}

int64_t scene_site_from(const struct scene *scene, int axis, double x)
{
    const struct raster raster = scene_raster(scene);
    return raster_site_from(&raster, axis, x);
}

int64_t scene_site_holding(const struct scene *scene, int axis, double x)
{
    return scene_site_from(scene, axis, x - scene->spacing[axis] / 2);
}

struct box scene_sites_within(const struct scene *scene, const double lo[3], const double hi[3])
{
    struct box sites = {{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0; axis < scene->dims; axis++) {
        sites.lo[axis] = scene_site_from(scene, axis, lo[axis]);
        sites.hi[axis] = scene_site_from(scene, axis, hi[axis]);
    }
    return sites;
}

struct box scene_window(const struct scene *scene)
{
    struct box window = box_of_shape(scene->inner);
    for (int axis = 0; axis < scene->dims; axis++)
        if (scene->periodic[axis]) {
            window.lo[axis] -= scene->inner[axis];
            window.hi[axis] += scene->inner[axis];
        }
    return window;
}

struct box scene_fluid_sites(const struct scene *scene)
{
    struct box sites = {0};
    for (int index = 0; index < scene->block_count; index++)
        sites = sites_around(sites, scene->blocks[index].shape.sites);
    return sites;
}

struct box scene_image(const struct scene *scene, struct box sites, int image)
{
    for (int axis = 0; axis < 3; axis++)
        sites = box_shift(sites, axis, scene->image_shift[image][axis]);
    return sites;
}

struct box scene_run_sites(const struct scene *scene, const struct solid_run *run)
{
    struct box sites = {{0, 0, run->row}, {0, 0, run->row + 1}};
    sites.lo[scene->wide] = run->slab;
    sites.hi[scene->wide] = run->slab + 1;
    sites.lo[scene->along] = run->first;
    sites.hi[scene->along] = run->end;
    return sites;
}

int64_t scene_stretches(const struct scene *scene, const struct shape *shape)
{
    return shape->runs ? shape->run_count
                       : box_size(shape->sites, scene->wide) * box_size(shape->sites, 2);
}

struct box scene_stretch(const struct scene *scene, const struct shape *shape, int64_t index)
{
    int64_t row[3] = {1, 1, 1};
    row[scene->along] = box_size(shape->sites, scene->along);
    return shape->runs ? scene_run_sites(scene, &shape->runs[index])
                       : box_tile(shape->sites, row, index);
}

struct box scene_stretch_within(const struct scene *scene, const struct shape *shape,
                                struct box stretch)
{
    if (!shape->runs)
        return box_intersect(stretch, shape->sites);
    const struct solid_run *run = shape_run_from(shape, scene->wide, stretch.lo);
    return run < shape->runs + shape->run_count
               ? box_intersect(stretch, scene_run_sites(scene, run))
               : (struct box){0};
}

struct box scene_stretch_core(const struct scene *scene, const struct shape *shape,
                              struct box stretch)
{
    for (int side = 0; side < 2 * scene->dims; side++) {
        const int axis = side / 2, step = side % 2 * 2 - 1;
        stretch = box_shift(scene_stretch_within(scene, shape, box_shift(stretch, axis, step)),
                            axis, -step);
    }
    return stretch;
}

void scene_middle(const struct scene *scene, struct box sites, double middle[3])
{
    for (int axis = 0; axis < 3; axis++)
        middle[axis] = (scene_centre(scene, axis, sites.lo[axis]) +
                        scene_centre(scene, axis, sites.hi[axis] - 1)) /
                       2;
}

double scene_reach(const struct scene *scene, struct box sites, const double from[3])
{
    double middle[3], reach = 0;
    scene_middle(scene, sites, middle);
    for (int axis = 0; axis < 3 && axis < scene->dims; axis++)
        reach = hypot(reach, fabs(middle[axis] - from[axis]) +
                                 (double)box_size(sites, axis) * scene->spacing[axis] / 2);
    return reach;
}

struct box sites_around(struct box first, struct box second)
{
    for (int axis = 0; axis < 3 && box_cells(first) > 0; axis++) {
        second.lo[axis] = min64(first.lo[axis], second.lo[axis]);
        second.hi[axis] = max64(first.hi[axis], second.hi[axis]);
    }
    return second;
}

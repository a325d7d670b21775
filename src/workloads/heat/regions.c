#include "workloads/heat/regions.h"

#include "base/memory.h"
#include "base/pulse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void read_vector(const struct heat_regions *regions, const char *section, const char *name,
                        double vector[3])
{
    const char *key = input_key_in(regions->input, section, name);
    const struct value *value = input_get(regions->input, key);
    if (value->count > 0 && value->count != regions->raster.dims)
        input_refuse(regions->input, key, "does not suit a %d-D grid. Give %d numbers.",
                     regions->raster.dims, regions->raster.dims);
    memcpy(vector, value->real, sizeof value->real);
}

static struct heat_region read_region(const struct heat_regions *regions, const char *section)
{
    const struct input *input = regions->input;
    const char *stl = input_key_in(input, section, "stl"),
               *max = input_key_in(input, section, "max");
    const char *scale = input_key_in(input, section, "scale");
    const int corners =
        input_given(input, input_key_in(input, section, "min")) + input_given(input, max);
    const bool placed =
        input_given(input, scale) || input_given(input, input_key_in(input, section, "offset"));
    if (input_given(input, stl) ? corners > 0 : corners < 2 || placed)
        input_refuse_section(input, section,
                             "is neither a box nor a surface. Give min and max, or else stl with "
                             "any scale and offset.");
    struct heat_region region = {.section = section};
    if (corners == 0) {
        double offset[3];
        read_vector(regions, section, "offset", offset);
        region.mesh = mesh_read(input_get(input, stl)->text, input_real(input, scale), offset);
        memcpy(region.lo, region.mesh.lo, sizeof region.lo);
        memcpy(region.hi, region.mesh.hi, sizeof region.hi);
        return region;
    }
    read_vector(regions, section, "min", region.lo);
    read_vector(regions, section, "max", region.hi);
    for (int axis = 0; axis < regions->raster.dims; axis++)
        if (region.hi[axis] <= region.lo[axis])
            input_refuse(input, max, "is not above min in %c. Give the low corner as min.",
                         'x' + axis);
    return region;
}

struct heat_regions heat_regions_read(const struct input *input, int dims, const double spacing[3],
                                      const int64_t shape[3])
{
    struct heat_regions regions = {
        .input = input,
        .raster = {.dims = dims, .spacing = {spacing[0], spacing[1], spacing[2]}},
        .shape = {shape[0], shape[1], shape[2]}};
    for (const char *section; (section = input_section(input, "region", regions.count));) {
        regions.items = memory_grow(regions.items, regions.count, sizeof *regions.items);
        regions.items[regions.count++] = read_region(&regions, section);
    }
    return regions;
}

void heat_regions_destroy(struct heat_regions *regions)
{
    for (int index = 0; index < regions->count; index++)
        mesh_destroy(&regions->items[index].mesh);
    free(regions->items);
}

double heat_regions_in_cells(const struct heat_regions *regions, int axis, double x, bool rounded)
{
    const double exact = x / regions->raster.spacing[axis],
                 whole = (double)raster_site_from(&regions->raster, axis, x);
    return fmin(fmax(rounded || fabs(exact - whole) < RASTER_ROUNDING ? whole : exact, 0),
                (double)regions->shape[axis]);
}

struct box heat_region_cells(const struct heat_regions *regions, int index)
{
    const struct raster *raster = &regions->raster;
    const struct heat_region *region = &regions->items[index];
    struct box box = {.hi = {1, 1, 1}};
    for (int axis = 0; axis < raster->dims; axis++) {
        box.lo[axis] = raster_site_from(raster, axis, region->lo[axis]);
        box.hi[axis] = raster_site_from(raster, axis, region->hi[axis]);
    }
    return box;
}

struct solid_spans heat_region_spans(const struct heat_regions *regions, int index,
                                     struct box window, int axis)
{
    const struct heat_region *region = &regions->items[index];
    const struct solid_spans spans = spans_find(&regions->raster, &region->mesh, window,
                                                (int[]){(axis + 1) % 3, (axis + 2) % 3, axis});
    if (spans.count < 0)
        input_refuse(regions->input, input_key_in(regions->input, region->section, "stl"),
                     "is crossed by the rows of cells more than %d times, which is the limit. Use "
                     "more ranks, or divide the surface among several regions.",
                     SPANS_MAX_CROSSINGS);
    return spans;
}

struct label heat_regions_place(const struct heat_regions *regions, const int64_t shape[3],
                                int64_t number)
{
    const struct raster *raster = &regions->raster;
    const struct box cell = box_tile(box_of_shape(shape), (const int64_t[3]){1, 1, 1}, number);
    struct label place;
    const int length =
        snprintf(place.text, sizeof place.text, "x = %g, y = %g",
                 raster_centre(raster, 0, cell.lo[0]), raster_centre(raster, 1, cell.lo[1]));
    if (raster->dims == 3)
        snprintf(place.text + length, sizeof place.text - (size_t)length, ", z = %g",
                 raster_centre(raster, 2, cell.lo[2]));
    return place;
}

static void check_axis(const struct heat_regions *regions, int index, int axis)
{
    const int64_t *shape = regions->shape;
    const struct heat_region *region = &regions->items[index];
    const double spacing = regions->raster.spacing[axis], end = (double)shape[axis] * spacing;
    const double slack = RASTER_ROUNDING * spacing;
    const double thickness = fmin(region->hi[axis], end) - fmax(region->lo[axis], 0);
    const int64_t cells =
        box_size(box_intersect(heat_region_cells(regions, index), box_of_shape(shape)), axis);
    if (thickness <= slack)
        input_refuse_section(regions->input, region->section,
                             "is outside the domain: in %c it runs from %g to %g, and the domain "
                             "from 0 to %g. Lengths are in metres%s.",
                             'x' + axis, region->lo[axis], region->hi[axis], end,
                             region->mesh.count > 0 ? ": see scale and offset" : "");
    if (thickness < (1 - HEAT_UNTOLD_CHANGE) * spacing || cells == 0)
        input_refuse_section(regions->input, region->section,
                             "is thinner than a cell: %g in %c, within the domain, where the "
                             "spacing is %g. Use finer cells, or a thicker region.",
                             thickness, 'x' + axis, spacing);
    if (fabs((double)cells * spacing - thickness) > HEAT_UNTOLD_CHANGE * thickness)
        warn("[%s] is %g thick in %c, and its cells make that %g. Choose a spacing that puts its "
             "faces between cells.",
             region->section, thickness, 'x' + axis, (double)cells * spacing);
}

/* A drawing in millimetres or inches can hold the whole domain, and so pass every other check. */
static void warn_if_unscaled(const struct heat_regions *regions, int index)
{
    const struct heat_region *region = &regions->items[index];
    double times = INFINITY;
    for (int axis = 0; axis < regions->raster.dims; axis++)
        times = fmin(times, (region->hi[axis] - region->lo[axis]) /
                                ((double)regions->shape[axis] * regions->raster.spacing[axis]));
    if (region->mesh.count > 0 && times > 10 &&
        !input_given(regions->input, input_key_in(regions->input, region->section, "scale")))
        warn("the surface of [%s] is %.0f times as large as the domain. Set its scale: 0.001 if it "
             "is in millimetres.",
             region->section, times);
}

void heat_regions_check(const struct heat_regions *regions)
{
    for (int index = 0; index < regions->count; index++) {
        for (int axis = 0; axis < regions->raster.dims; axis++)
            check_axis(regions, index, axis);
        warn_if_unscaled(regions, index);
    }
}

/* Some cells of the domain, which a rank holds at a shift if they are a periodic image. */
struct canvas {
    const struct grid_layout *layout;
    uint8_t *map;
    struct box window;
    int64_t shift[3];
};

static void fill(const struct canvas *canvas, struct box box, int material)
{
    const int64_t *shift = canvas->shift;
    box = box_intersect(box, canvas->window);
    for (int64_t z = box.lo[2]; z < box.hi[2] && box_size(box, 0) > 0; z++)
        for (int64_t y = box.lo[1]; y < box.hi[1]; y++)
            memset(canvas->map + grid_offset(canvas->layout, box.lo[0] + shift[0], y + shift[1],
                                             z + shift[2]),
                   material, (size_t)box_size(box, 0));
}

static void paint_region(const struct heat_regions *regions, int index, const struct canvas *canvas)
{
    const struct heat_region *region = &regions->items[index];
    pulse_beat();
    if (region->mesh.count == 0) {
        fill(canvas, heat_region_cells(regions, index), 1 + index);
        return;
    }
    const struct solid_spans spans = heat_region_spans(regions, index, canvas->window, 0);
    for (int64_t span = 0; span < spans.count; span++)
        fill(canvas, span_sites(&spans, &regions->raster, span), 1 + index);
    free(spans.items);
}

static void paint_copies(const struct heat_regions *regions, const struct canvas *whole)
{
    const int64_t *shape = regions->shape;
    struct box copies;
    for (int axis = 0; axis < 3; axis++) {
        copies.lo[axis] = whole->window.lo[axis] / shape[axis];
        copies.hi[axis] = (whole->window.hi[axis] - 1) / shape[axis] + 1;
    }
    for (int64_t number = 0; number < box_cells(copies); number++) {
        const struct box copy = box_tile(copies, (const int64_t[3]){1, 1, 1}, number);
        struct canvas canvas = *whole;
        for (int axis = 0; axis < 3; axis++) {
            canvas.shift[axis] += copy.lo[axis] * shape[axis];
            canvas.window = box_shift(canvas.window, axis, -copy.lo[axis] * shape[axis]);
        }
        canvas.window = box_intersect(canvas.window, box_of_shape(shape));
        for (int index = 0; index < regions->count; index++)
            paint_region(regions, index, &canvas);
    }
}

uint8_t *heat_regions_paint(const struct heat_regions *regions,
                            const struct heat_materials *materials, const struct grid *grid)
{
    const struct grid_layout *layout = &grid->layout;
    uint8_t *map = memory_alloc(grid->field_bytes / layout->real_bytes, 1);
    const struct box held = box_grow(layout->owned, layout->dims, 1);
    for (int image = 0; image < 27; image++) {
        const int sides[3] = {image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1};
        struct canvas canvas = {layout, map, held, {0}};
        int face = -1;
        for (int axis = 0; axis < 3; axis++) {
            canvas.shift[axis] = sides[axis] * layout->shape[axis];
            canvas.window = box_shift(canvas.window, axis, -canvas.shift[axis]);
            if (sides[axis] != 0 && grid->faces[axis][0] != FACE_WRAP)
                face = heat_face_material(materials, axis, sides[axis] > 0);
        }
        canvas.window = box_intersect(canvas.window, box_of_shape(layout->shape));
        if (face >= 0)
            fill(&canvas, canvas.window, face);
        else if (box_cells(canvas.window) > 0)
            paint_copies(regions, &canvas);
    }
    return map;
}

/* Within a cell the temperature is multilinear between its centre and its faces, edges and corners.
 * There it is the mean of the cells that touch, weighted by conductivity, which makes the flux
 * continuous. */
#include "workloads/heat/probes.h"

#include "physics/hash.h"

#include <stdlib.h>
#include <strings.h>

/* In cells: a point this far outside lies on the surface, as when a spacing has few digits. */
static const double SLACK = 0.01;

static void check_name(const struct heat_probes *probes, const char *section, const char *name)
{
    static const char *const columns[] = {
        "step",       "time",     "mean_temperature", "min_temperature", "max_temperature",
        "iterations", "residual", "analytic_error"};
    bool taken = strncasecmp(name, "heat_flow_", strlen("heat_flow_")) == 0;
    for (int index = 0; index < LENGTH(columns); index++)
        taken = taken || strcasecmp(name, columns[index]) == 0;
    if (taken)
        input_refuse_section(probes->input, section,
                             "has the name of another column of series.csv. Rename it.");
    if (probes->count == HEAT_MAX_PROBES)
        input_refuse_section(probes->input, section, "is past the limit of %d probes. Remove some.",
                             HEAT_MAX_PROBES);
}

static void locate(const struct heat_probes *probes, const struct grid *grid,
                   struct heat_probe *probe)
{
    const struct value *at = input_get(probes->input, probe->key);
    const int dims = grid->layout.dims;
    if (at->count != dims)
        input_refuse(probes->input, probe->key, "does not suit a %d-D grid. Give %d numbers.", dims,
                     dims);
    for (int axis = 0; axis < dims; axis++) {
        const int64_t cells = grid->layout.shape[axis];
        const double place = at->real[axis] / probes->spacing[axis];
        if (place < -SLACK || place > (double)cells + SLACK)
            input_refuse(probes->input, probe->key,
                         "is outside the domain, which runs from 0 to %g in %c. Move it.",
                         (double)cells * probes->spacing[axis], 'x' + axis);
        const int64_t low = (int64_t)floor(place - 0.5);
        probe->along[axis] = place - 0.5 - (double)low;
        for (int corner = 0; corner < 1 << dims; corner++) {
            const int64_t cell = low + (corner >> axis & 1);
            probe->cell[corner][axis] =
                grid->faces[axis][0] == FACE_WRAP ? (cell + cells) % cells : cell;
        }
    }
}

struct heat_probes heat_probes_read(const struct input *input,
                                    const struct heat_materials *materials, const struct grid *grid,
                                    const double spacing[3])
{
    struct heat_probes probes = {.input = input, .materials = materials, .spacing = spacing};
    for (const char *section; (section = input_section(input, "probe", probes.count));) {
        struct heat_probe probe = {.key = input_key_in(input, section, "at"),
                                   .name = input_section_name(input, section)};
        check_name(&probes, section, probe.name);
        locate(&probes, grid, &probe);
        probes.items = memory_grow(probes.items, probes.count, sizeof probe);
        probes.items[probes.count++] = probe;
    }
    return probes;
}

void heat_probes_destroy(struct heat_probes *probes)
{
    for (int index = 0; index < probes->count; index++)
        free(probes->items[index].name);
    free(probes->items);
}

/* A cell beyond a face belongs to the owner of the one next to it. */
static bool is_mine(const struct grid_layout *layout, const int64_t cell[3])
{
    bool mine = true;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t within = min64(max64(cell[axis], 0), layout->shape[axis] - 1);
        mine = mine && layout->owned.lo[axis] <= within && within < layout->owned.hi[axis];
    }
    return mine;
}

static int material_of(const struct heat_materials *materials, const struct grid_layout *layout,
                       const uint8_t *map, const int64_t cell[3])
{
    for (int axis = 0; axis < layout->dims; axis++)
        if (cell[axis] < 0 || cell[axis] >= layout->shape[axis])
            return heat_face_material(materials, axis, cell[axis] > 0);
    return map ? map[grid_offset(layout, cell[0], cell[1], cell[2])] : 0;
}

/* In cells, from a corner's centre. */
static double distance(const struct heat_probe *probe, int corner, int axis)
{
    return fabs(probe->along[axis] - (corner >> axis & 1));
}

static void find_home(const struct heat_probes *probes, int dims, struct heat_probe *probe)
{
    double nearest = INFINITY;
    for (int corner = 0; corner < 1 << dims; corner++) {
        double squared = 0;
        for (int axis = 0; axis < dims; axis++)
            squared += pow(distance(probe, corner, axis), 2);
        if (squared < nearest &&
            probes->materials->items[probe->material[corner]].constant.kind == MATERIAL_SOLID) {
            nearest = squared;
            probe->home = corner;
        }
    }
    if (isinf(nearest))
        input_refuse(
            probes->input, probe->key,
            "is in air, whose cells are left out. Move it into a solid, or to its surface.");
}

void heat_probes_place(struct heat_probes *probes, const struct grid *grid, const uint8_t *map)
{
    const struct grid_layout *layout = &grid->layout;
    for (int index = 0; index < probes->count; index++) {
        struct heat_probe *probe = &probes->items[index];
        for (int corner = 0; corner < 1 << layout->dims; corner++)
            if (is_mine(layout, probe->cell[corner]))
                probe->material[corner] =
                    material_of(probes->materials, layout, map, probe->cell[corner]);
        reduce_sum_each(probe->material, PROBE_CORNERS);
        find_home(probes, layout->dims, probe);
    }
}

struct surroundings {
    int dims;
    const double *spacing;
    struct material material[PROBE_CORNERS];
    double u[PROBE_CORNERS];
};

/* Where the home cell meets its neighbours along some axes. */
static double at_node(const struct surroundings *near, int home, int axes)
{
    double sum = 0, weight = 0, held = 0, holders = 0;
    for (int corner = 0; corner < 1 << near->dims; corner++) {
        const struct material *own = &near->material[corner];
        if ((corner ^ home) & ~axes || own->kind != MATERIAL_SOLID)
            continue;
        sum += own->conductivity * near->u[corner];
        weight += own->conductivity;
        for (int axis = 0; axis < near->dims; axis++) {
            const int beyond = corner ^ 1 << axis;
            const struct material *other = &near->material[beyond];
            if (!(axes >> axis & 1) || other->kind == MATERIAL_SOLID)
                continue;
            const double spacing = near->spacing[axis];
            const double v = other->kind == MATERIAL_RIM ? near->u[beyond] : 0;
            sum += link_flow(link_between(own, other, spacing, false), near->u[corner], v) *
                   spacing * spacing / 2;
            held += other->kind == MATERIAL_HELD ? other->temperature : 0;
            holders += other->kind == MATERIAL_HELD;
        }
    }
    return holders > 0 ? held / holders : sum / weight;
}

static double interpolate(const struct heat_probe *probe, const struct surroundings *near)
{
    double value = 0;
    for (int axes = 0; axes < 1 << near->dims; axes++) {
        double weight = 1;
        for (int axis = 0; axis < near->dims; axis++) {
            const double out = fmin(2 * distance(probe, probe->home, axis), 1);
            weight *= axes >> axis & 1 ? out : 1 - out;
        }
        value += weight * at_node(near, probe->home, axes);
    }
    return value;
}

static int64_t bits_at(const struct field *field, const int64_t cell[3])
{
    union {
        double wide;
        float narrow;
    } stored;
    field_download(
        field, (struct box){{cell[0], cell[1], cell[2]}, {cell[0] + 1, cell[1] + 1, cell[2] + 1}},
        &stored);
    return (int64_t)hash_double_bits(
        field->grid->layout.real_bytes == sizeof(double) ? stored.wide : stored.narrow);
}

void heat_probes_observe(const struct heat_probes *probes, const struct field *field, double time,
                         struct measurement *measurement)
{
    const struct grid_layout *layout = &field->grid->layout;
    for (int index = 0; index < probes->count; index++) {
        const struct heat_probe *probe = &probes->items[index];
        struct surroundings near = {.dims = layout->dims, .spacing = probes->spacing};
        int64_t bits[PROBE_CORNERS] = {0};
        for (int corner = 0; corner < 1 << layout->dims; corner++) {
            near.material[corner] =
                heat_material_at(&probes->materials->items[probe->material[corner]], time);
            if (is_mine(layout, probe->cell[corner]))
                bits[corner] = bits_at(field, probe->cell[corner]);
        }
        reduce_sum_each(bits, PROBE_CORNERS);
        memcpy(near.u, bits, sizeof bits);
        measurement_observe(measurement, probe->name, interpolate(probe, &near));
    }
}

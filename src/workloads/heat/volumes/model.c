/* The materials on the device: which is where, the links between them, and the surfaces. */
#include "workloads/heat/volumes/volumes.h"

#include "base/pulse.h"
#include "physics/hash.h"
#include "workloads/heat/thin_walls.h"

#include <stdlib.h>
#include <string.h>

/* Goes twice through a rank's cells: to count, and with room for the surface, to list it. */
struct census {
    const struct grid_layout *layout;
    const uint8_t *map;
    bool solid[UINT8_MAX + 1];
    int64_t cells[UINT8_MAX + 1], faces[UINT8_MAX + 1];
    uint64_t digest;
    int64_t *surface;
};

static void survey_cell(struct census *census, int64_t at)
{
    for (int face = 0; face < 2 * census->layout->dims; face++) {
        const int64_t stride = census->layout->stride[face / 2];
        const int other = census->map[face % 2 ? at + stride : at - stride];
        if (census->solid[other])
            continue;
        if (census->surface)
            census->surface[census->faces[other]] = surface_entry(at, face / 2, face % 2);
        census->faces[other]++;
    }
}

static void survey(struct census *census)
{
    const struct grid_layout *layout = census->layout;
    const struct box box = layout->owned;
    for (int64_t z = box.lo[2]; z < box.hi[2]; z++)
        for (int64_t y = box.lo[1]; y < box.hi[1]; y++) {
            pulse_beat();
            for (int64_t x = box.lo[0]; x < box.hi[0]; x++) {
                const int64_t at = grid_offset(layout, x, y, z);
                const int own = census->map[at];
                if (census->solid[own])
                    survey_cell(census, at);
                if (census->surface)
                    continue;
                census->cells[own]++;
                census->digest += hash_entry((uint64_t)cell_number(layout->shape, x, y, z),
                                             (uint64_t)own << 1 | census->solid[own]);
            }
        }
}

/* Returns the digest of the map. */
static uint64_t take_census(const struct heat *heat, const uint8_t *map)
{
    struct volumes *volumes = heat->volumes;
    const struct heat_materials *materials = &heat->config.materials;
    struct census census = {.layout = &heat->grid.layout, .map = map};
    for (int index = 0; index < materials->count; index++)
        census.solid[index] = materials->items[index].constant.kind == MATERIAL_SOLID;
    survey(&census);
    volumes->cells = memory_alloc(materials->count, sizeof(int64_t));
    volumes->first = memory_alloc(materials->count + 1, sizeof(int64_t));
    for (int index = 0; index < materials->count; index++) {
        volumes->cells[index] = census.cells[index];
        volumes->first[index + 1] = volumes->first[index] + census.faces[index];
        census.faces[index] = volumes->first[index];
    }
    volumes->surface_faces = volumes->first[materials->count];
    census.surface = memory_alloc(volumes->surface_faces + 1, sizeof(int64_t));
    survey(&census);
    volumes->surface =
        buffer_upload(census.surface, volumes->surface_faces * (int64_t)sizeof(int64_t));
    free(census.surface);
    reduce_sum_each(volumes->cells, materials->count);
    reduce_sum_each(&volumes->surface_faces, 1);
    return reduce_digest(census.digest);
}

static void forget_census(struct volumes *volumes)
{
    buffer_destroy(&volumes->surface);
    free(volumes->cells);
    free(volumes->first);
}

static void refuse_unsound_map(const struct heat *heat)
{
    const struct volumes *volumes = heat->volumes;
    const struct heat_materials *materials = &heat->config.materials;
    int64_t solid_cells = 0;
    bool drains = false;
    for (int index = 0; index < materials->count; index++) {
        const struct heat_material *material = &materials->items[index];
        if (index > 0 && index <= materials->regions && volumes->cells[index] == 0)
            input_refuse_section(heat->input, material->section,
                                 "has no cells: later regions cover it, or it holds no cell's "
                                 "centre. Put it after those, use finer cells, or remove it.");
        solid_cells += material->constant.kind == MATERIAL_SOLID ? volumes->cells[index] : 0;
        drains = drains || (heat_material_drains(material) &&
                            volumes->first[index + 1] > volumes->first[index]);
    }
    if (volumes->cells[0] > 0)
        heat_config_require_background(&heat->config, heat->input);
    if (solid_cells == 0)
        input_refuse_section(heat->input, materials->items[materials->regions].section,
                             "leaves nothing but air. Later regions overwrite earlier ones: put "
                             "the air first.");
    if (heat->config.method == METHOD_STEADY && !reduce_any(drains))
        heat_config_refuse_undrained(heat->input);
}

static struct buffer upload_materials(const struct heat *heat)
{
    const struct heat_materials *materials = &heat->config.materials;
    struct material *all = memory_alloc(materials->count, sizeof *all);
    for (int index = 0; index < materials->count; index++) {
        struct material *own = &all[index];
        *own = materials->items[index].constant;
        if (own->capacity > 0) {
            own->inertia = own->capacity / heat->config.rates.dt;
            own->gain = heat->config.rates.dt / own->capacity;
        }
    }
    const struct buffer buffer = buffer_upload(all, materials->count * (int64_t)sizeof *all);
    free(all);
    return buffer;
}

void volumes_create(struct heat *heat)
{
    const struct heat_config *config = &heat->config;
    const int count = config->materials.count;
    struct volumes *volumes = heat->volumes = memory_alloc(1, sizeof *volumes);
    heat_check_walls(&config->regions, &heat->grid.layout);
    uint8_t *map = heat_regions_paint(&config->regions, &config->materials, &heat->grid);
    volumes->map_digest = take_census(heat, map);
    refuse_unsound_map(heat);
    if (volumes_drop_cut_off(heat, map)) {
        forget_census(volumes);
        (void)take_census(heat, map);
    }
    heat_probes_place(&heat->probes, &heat->grid, map);
    volumes->map = buffer_upload(map, heat->grid.field_bytes / (int64_t)sizeof(double));
    free(map);

    volumes->materials = upload_materials(heat);
    for (int index = 0; index < LENGTH(volumes->links); index++)
        volumes->links[index] =
            buffer_create(MEMORY_DEVICE, (int64_t)sizeof(struct coupling) * 3 * count * count);
    volumes->tallies = buffer_create(MEMORY_DEVICE, count * (int64_t)sizeof(struct tally));
    volumes->model = (struct volume_model){.grid = heat->grid.layout,
                                           .arithmetic = config->materials.arithmetic,
                                           .count = count,
                                           .materials = volumes->materials.data,
                                           .map = volumes->map.data,
                                           .links = volumes->links[0].data};
    memcpy(volumes->model.spacing, config->spacing, sizeof config->spacing);
    volumes->earlier = volumes->model;
    volumes->earlier.links = volumes->links[1].data;
}

void volumes_destroy(struct volumes *volumes)
{
    if (volumes->solver)
        solver_destroy(volumes->solver);
    struct buffer *buffers[] = {&volumes->map,      &volumes->materials, &volumes->links[0],
                                &volumes->links[1], &volumes->tallies,   &volumes->balance.gained};
    for (int index = 0; index < LENGTH(buffers); index++)
        buffer_destroy(buffers[index]);
    forget_census(volumes);
    free(volumes);
}

void volumes_set_time(const struct heat *heat, const struct volume_model *model, double time,
                      bool all)
{
    const struct heat_materials *materials = &heat->config.materials;
    for (int index = 0; index < materials->count; index++)
        if (all || heat_material_varies(&materials->items[index])) {
            const struct material now = heat_material_at(&materials->items[index], time);
            volumes_link_to(model, index, &now);
        }
}

double volumes_stiffness(const struct heat *heat, int material)
{
    const double conductivity = heat_effective_conductivity(&heat->config.materials, material);
    double sum = 0;
    for (int axis = 0; axis < heat->config.dims; axis++)
        sum += 4 * conductivity / pow(heat->config.spacing[axis], 2);
    return sum;
}

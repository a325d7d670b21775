/* Which material is where, and the surfaces of the solids. */
#include "workloads/heat/volumes/volumes.h"

#include "base/pulse.h"
#include "physics/hash.h"
#include "workloads/heat/thin_walls.h"

#include <stdlib.h>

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

static void warn_of_idle_surroundings(const struct heat *heat)
{
    const int64_t *first = heat->volumes->first;
    for (int index = 1; index < heat->config.materials.count; index++) {
        const struct heat_material *material = &heat->config.materials.items[index];
        const bool acts = heat_material_drains(material) || timed_largest(&material->flux) > 0;
        if (material->section && acts && !reduce_any(first[index + 1] > first[index]))
            warn("[%s] has no effect: it touches no solid. Move the regions, or remove it.",
                 material->section);
    }
}

void volumes_create_map(struct heat *heat)
{
    const struct heat_config *config = &heat->config;
    struct volumes *volumes = heat->volumes;
    heat_check_walls(&config->regions, &heat->grid.layout);
    uint8_t *map = heat_regions_paint(&config->regions, &config->materials, &heat->grid);
    volumes->map_digest = take_census(heat, map);
    refuse_unsound_map(heat);
    if (volumes_drop_cut_off(heat, map)) {
        forget_census(volumes);
        (void)take_census(heat, map);
    }
    warn_of_idle_surroundings(heat);
    heat_probes_place(&heat->probes, &heat->grid, map);
    volumes->map = buffer_upload(map, heat->grid.field_bytes / (int64_t)sizeof(double));
    free(map);
}

void volumes_destroy_map(struct volumes *volumes)
{
    forget_census(volumes);
    buffer_destroy(&volumes->map);
}

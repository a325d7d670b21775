/* The materials on the device, and the links between them. */
#include "workloads/heat/volumes/volumes.h"

#include <stdlib.h>
#include <string.h>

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
    volumes_create_map(heat);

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
    struct buffer *buffers[] = {&volumes->materials, &volumes->links[0], &volumes->links[1],
                                &volumes->tallies, &volumes->balance.gained};
    for (int index = 0; index < LENGTH(buffers); index++)
        buffer_destroy(buffers[index]);
    volumes_destroy_map(volumes);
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

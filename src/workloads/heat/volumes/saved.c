/* Checkpoints and snapshots of heat by finite volumes. docs/output.md lists the names. */
#include "workloads/heat/volumes/volumes.h"

#include "base/text.h"
#include "parallel/ranks.h"

#include <stdlib.h>
#include <string.h>

/* The attributes of a checkpoint. */
struct saved {
    struct heat_theory origin;
    double dt;
    uint64_t map_digest;
    struct solve_outcome latest;
    struct volume_balance balance;
    struct tally gained;
};

static const struct {
    const char *name;
    size_t offset;
    int integers; /* 0 for one real number */
} ATTRIBUTES[] = {
    {"origin_step", offsetof(struct saved, origin.step), 1},
    {"origin_time", offsetof(struct saved, origin.time), 0},
    {"dt", offsetof(struct saved, dt), 0},
    {HEAT_VOLUMES_ATTRIBUTE, offsetof(struct saved, map_digest), 1},
    {"solve_iterations", offsetof(struct saved, latest.iterations), 1},
    {"solve_residual", offsetof(struct saved, latest.residual), 0},
    {"solve_true_residual", offsetof(struct saved, latest.true_residual), 0},
    {"solve_tolerance", offsetof(struct saved, latest.tolerance), 0},
    {"balance_step", offsetof(struct saved, balance.step), 1},
    {"balance_heat", offsetof(struct saved, balance.heat), 0},
    {"balance_hottest", offsetof(struct saved, balance.hottest), 0},
    {"balance_unsolved", offsetof(struct saved, balance.unsolved), 0},
    {"balance_gained", offsetof(struct saved, gained), 1 + TALLY_LIMBS},
    {"balance_gained_scale", offsetof(struct saved, gained.scale), 0},
};

static void put_residuals(const struct volumes *volumes, struct store *store)
{
    if (volumes->latest.iterations == 0)
        return;
    double *residuals = memory_alloc(SOLVER_MAX_ITERATIONS, sizeof *residuals);
    buffer_download(residuals, solver_residuals(volumes->solver));
    store_put_reals(store, "residuals", residuals, (int)volumes->latest.iterations);
    free(residuals);
}

static void get_residuals(const struct volumes *volumes, struct store *store)
{
    if (volumes->latest.iterations == 0)
        return;
    const struct buffer *buffer = solver_residuals(volumes->solver);
    double *residuals = memory_alloc(1, buffer->bytes);
    store_get_reals(store, "residuals", residuals,
                    (int)min64(volumes->latest.iterations, SOLVER_MAX_ITERATIONS));
    device_copy(buffer->data, residuals, buffer->bytes, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    free(residuals);
}

void volumes_save(const struct heat *heat, struct store *checkpoint)
{
    const struct volumes *volumes = heat->volumes;
    const struct saved saved = {heat->origin,    heat->config.rates.dt, volumes->map_digest,
                                volumes->latest, volumes->balance,      volumes_gained(volumes)};
    for (int index = 0; index < LENGTH(ATTRIBUTES); index++) {
        const void *value = (const char *)&saved + ATTRIBUTES[index].offset;
        if (ATTRIBUTES[index].integers > 0)
            store_put_integers(checkpoint, ATTRIBUTES[index].name, value,
                               ATTRIBUTES[index].integers);
        else
            store_put_reals(checkpoint, ATTRIBUTES[index].name, value, 1);
    }
    put_residuals(volumes, checkpoint);
    heat_save_field(heat, checkpoint);
}

void volumes_load(struct heat *heat, const struct checkpoint *checkpoint)
{
    struct volumes *volumes = heat->volumes;
    struct store *store = checkpoint->store;
    struct saved saved = {0};
    for (int index = 0; index < LENGTH(ATTRIBUTES); index++) {
        void *value = (char *)&saved + ATTRIBUTES[index].offset;
        if (ATTRIBUTES[index].integers > 0)
            store_get_integers(store, ATTRIBUTES[index].name, value, ATTRIBUTES[index].integers);
        else
            store_get_reals(store, ATTRIBUTES[index].name, value, 1);
    }
    if (saved.map_digest != volumes->map_digest)
        fail(
            STATUS_BAD_INPUT,
            "the regions take other cells than in %s, or differ in which are air. A restart cannot "
            "change their shapes or their order: set them back, or start a new run.",
            store_path(store));
    heat->step = checkpoint->step;
    heat->origin = saved.origin;
    heat_load_field(heat, store);
    volumes->latest = saved.latest;
    get_residuals(volumes, store);

    if (input_problem_changed(heat->input)) {
        heat->origin.time += (double)(heat->step - heat->origin.step) * saved.dt;
        heat->origin.step = heat->step;
        volumes_begin_balance(heat);
        return;
    }
    const struct tally mine =
        ranks_is_root() ? saved.gained : (struct tally){.scale = saved.gained.scale};
    volumes->balance = saved.balance;
    volumes->balance.gained = buffer_upload(&mine, sizeof mine);
}

struct shown {
    const struct heat *heat;
    int what;
};

/* What a snapshot shows is worked out as it is fetched. */
static void copy_view(void *owner, struct box chunk, void *host, bool to_host)
{
    (void)to_host;
    const struct shown *shown = owner;
    const struct heat *heat = shown->heat;
    const struct heat_materials *materials = &heat->config.materials;
    double air[UINT8_MAX + 1];
    for (int index = 0; index < materials->count; index++)
        air[index] = heat_material_at(&materials->items[index], heat_time(heat)).temperature;
    struct buffer on_device = buffer_upload(air, materials->count * (int64_t)sizeof *air);

    const int bytes = shown->what == VIEW_MATERIAL ? sizeof(int32_t) : sizeof(double);
    struct buffer values = buffer_create(MEMORY_DEVICE, box_cells(chunk) * bytes);
    struct grid_layout packed = {
        .stride = {1, box_size(chunk, 0), box_size(chunk, 0) * box_size(chunk, 1)}};
    packed.origin = -grid_offset(&packed, chunk.lo[0], chunk.lo[1], chunk.lo[2]);
    volumes_view(&heat->volumes->model, heat->now.values.data, chunk,
                 &(struct volume_view){shown->what, on_device.data, packed, values.data});
    buffer_download(host, &values);
    buffer_destroy(&values);
    buffer_destroy(&on_device);
}

static void put_view(const struct heat *heat, struct store *snapshot, const char *name, int what)
{
    const struct grid_layout *layout = &heat->grid.layout;
    struct shown shown = {heat, what};
    struct array array = {.name = name,
                          .dims = layout->dims,
                          .value_bytes = what == VIEW_MATERIAL ? sizeof(int32_t) : sizeof(double),
                          .integers = what == VIEW_MATERIAL,
                          .part = layout->owned,
                          .copy = copy_view,
                          .owner = &shown,
                          .owner_bytes = sizeof shown};
    memcpy(array.shape, layout->shape, sizeof array.shape);
    store_put_array(snapshot, &array);
}

void volumes_snapshot(const struct heat *heat, struct store *snapshot)
{
    static const char *const fluxes[] = {"heat_flux_x", "heat_flux_y", "heat_flux_z"};
    const struct heat_materials *materials = &heat->config.materials;
    put_view(heat, snapshot, HEAT_DATASET, VIEW_TEMPERATURE);
    put_view(heat, snapshot, "material", VIEW_MATERIAL);
    for (int axis = 0; axis < LENGTH(fluxes) && axis < heat->config.dims; axis++)
        put_view(heat, snapshot, fluxes[axis], axis);

    int64_t air[1 + HEAT_MAX_REGIONS] = {0};
    char *names = text_copy("background");
    for (int index = 1; index <= materials->regions; index++) {
        air[index] = materials->items[index].constant.kind != MATERIAL_SOLID;
        text_append(&names, "\n%s", materials->items[index].name);
    }
    store_put_text(snapshot, "material_names", names);
    store_put_integers(snapshot, "material_is_air", air, 1 + materials->regions);
    store_put_integers(snapshot, "steady",
                       &(int64_t){heat->config.method == METHOD_STEADY && heat->step > 0}, 1);
    put_residuals(heat->volumes, snapshot);
    free(names);
}

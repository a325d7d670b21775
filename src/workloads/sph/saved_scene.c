#include "workloads/sph/saved_scene.h"

#include "base/memory.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "particles/particle_io.h"
#include "sph_kernels.h"

#include <stdlib.h>
#include <string.h>

enum { RUN_NUMBERS = sizeof(struct solid_run) / sizeof(int32_t) };

/* Such as obstacle_lo_1, for the first [obstacle.NAME]. */
static struct label name_of(const char *section, const char *what, int number)
{
    struct label name;
    snprintf(name.text, sizeof name.text, "%.*s_%s_%d", (int)strcspn(section, "."), section, what,
             number + 1);
    return name;
}

static void copy_runs(void *runs, struct box chunk, void *host, bool to_host)
{
    int32_t *own = (int32_t *)runs + chunk.lo[1] * RUN_NUMBERS;
    memcpy(to_host ? host : own, to_host ? own : host, (size_t)box_cells(chunk) * sizeof *own);
}

static struct array runs_array(const struct shape *solid, const char *name)
{
    const int64_t shape[3] = {RUN_NUMBERS, solid->run_count, 1};
    return (struct array){.name = name,
                          .dims = 2,
                          .value_bytes = sizeof(int32_t),
                          .integers = true,
                          .shape = {shape[0], shape[1], shape[2]},
                          .part = box_of_shape(shape),
                          .copy = copy_runs,
                          .owner = solid->runs};
}

static void put_shape(struct store *checkpoint, const char *section, int number,
                      const struct shape *shape)
{
    store_put_text(checkpoint, name_of(section, "section", number).text, section);
    store_put_integers(checkpoint, name_of(section, "lo", number).text, shape->sites.lo, 3);
    store_put_integers(checkpoint, name_of(section, "hi", number).text, shape->sites.hi, 3);
    const struct label name = name_of(section, "runs", number);
    struct array runs = runs_array(shape, name.text);
    runs.part = ranks_is_root() ? runs.part : (struct box){0};
    if (shape->runs)
        store_put_array(checkpoint, &runs);
}

void saved_scene_put(const struct scene *scene, struct store *checkpoint)
{
    store_put_integers(checkpoint, "copies", &scene->copies, 1);
    for (int index = 0; index < scene->obstacle_count; index++)
        put_shape(checkpoint, scene->obstacles[index].section, index,
                  &scene->obstacles[index].shape);
    for (int index = 0, number = 0; index < scene->block_count; index++)
        if (scene->blocks[index].shape.runs)
            put_shape(checkpoint, scene->blocks[index].section, number++,
                      &scene->blocks[index].shape);
}

int saved_scene_number(struct store *checkpoint, const char *section)
{
    for (int number = 0; store_has_attribute(checkpoint, name_of(section, "section", number).text);
         number++) {
        char *saved = store_get_text(checkpoint, name_of(section, "section", number).text);
        const bool found = strcmp(saved, section) == 0;
        free(saved);
        if (found)
            return number;
    }
    return -1;
}

bool saved_scene_get_shape(const struct checkpoint *checkpoint, const char *section,
                           struct shape *shape)
{
    struct store *store = checkpoint->store;
    const int number = store ? saved_scene_number(store, section) : -1;
    if (number < 0)
        return false;
    store_get_integers(store, name_of(section, "lo", number).text, shape->sites.lo, 3);
    store_get_integers(store, name_of(section, "hi", number).text, shape->sites.hi, 3);
    const struct label name = name_of(section, "runs", number);
    struct array runs = {.name = name.text};
    if (store_describe_array(store, &runs)) {
        shape->run_count = runs.shape[1];
        shape->runs = memory_alloc(shape->run_count, sizeof *shape->runs);
        runs = runs_array(shape, name.text);
        store_get_array(store, &runs);
    }
    return true;
}

static void count_fluid(void *fluid, struct box chunk, void *host, bool to_host)
{
    (void)to_host;
    const int32_t *types = host;
    for (int64_t index = 0; index < box_cells(chunk); index++)
        *(int64_t *)fluid += types[index] == SPH_FLUID || types[index] == SPH_SPILLED;
}

void saved_scene_count(struct store *checkpoint, int64_t *total, int64_t *fluid)
{
    struct array types = {.name = "type", .copy = count_fluid, .owner = fluid};
    if (!store_describe_array(checkpoint, &types))
        fail(STATUS_FAILED, "%s has no particles.", store_path(checkpoint));
    *total = types.shape[0];
    *fluid = 0;
    types.part = (struct box){{particles_first_id(ranks_self(), *total), 0, 0},
                              {particles_first_id(ranks_self() + 1, *total), 1, 1}};
    store_get_array(checkpoint, &types);
    reduce_sum_each(fluid, 1);
}

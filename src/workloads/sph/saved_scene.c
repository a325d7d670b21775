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

static struct label name_of(const char *what, int obstacle)
{
    struct label name;
    snprintf(name.text, sizeof name.text, "obstacle_%s_%d", what, obstacle + 1);
    return name;
}

static void copy_runs(void *runs, struct box chunk, void *host, bool to_host)
{
    int32_t *own = (int32_t *)runs + chunk.lo[1] * RUN_NUMBERS;
    memcpy(to_host ? host : own, to_host ? own : host, (size_t)box_cells(chunk) * sizeof *own);
}

static struct array runs_array(const struct obstacle *obstacle, const char *name)
{
    const int64_t shape[3] = {RUN_NUMBERS, obstacle->run_count, 1};
    return (struct array){.name = name,
                          .dims = 2,
                          .value_bytes = sizeof(int32_t),
                          .integers = true,
                          .shape = {shape[0], shape[1], shape[2]},
                          .part = box_of_shape(shape),
                          .copy = copy_runs,
                          .owner = obstacle->runs};
}

void saved_scene_put(const struct scene *scene, struct store *checkpoint)
{
    store_put_integers(checkpoint, "copies", &scene->copies, 1);
    for (int index = 0; index < scene->obstacle_count; index++) {
        const struct obstacle *obstacle = &scene->obstacles[index];
        store_put_text(checkpoint, name_of("section", index).text, obstacle->section);
        store_put_integers(checkpoint, name_of("lo", index).text, obstacle->sites.lo, 3);
        store_put_integers(checkpoint, name_of("hi", index).text, obstacle->sites.hi, 3);
        const struct label name = name_of("runs", index);
        struct array runs = runs_array(obstacle, name.text);
        runs.part = ranks_is_root() ? runs.part : (struct box){0};
        if (obstacle->runs)
            store_put_array(checkpoint, &runs);
    }
}

/* -1 if there is none. */
static int index_of(struct store *checkpoint, const char *section)
{
    for (int index = 0; store_has_attribute(checkpoint, name_of("section", index).text); index++) {
        char *saved = store_get_text(checkpoint, name_of("section", index).text);
        const bool found = strcmp(saved, section) == 0;
        free(saved);
        if (found)
            return index;
    }
    return -1;
}

bool saved_scene_get_obstacle(const struct checkpoint *checkpoint, struct obstacle *obstacle)
{
    struct store *store = checkpoint->store;
    const int index = store ? index_of(store, obstacle->section) : -1;
    if (index < 0)
        return false;
    store_get_integers(store, name_of("lo", index).text, obstacle->sites.lo, 3);
    store_get_integers(store, name_of("hi", index).text, obstacle->sites.hi, 3);
    const struct label name = name_of("runs", index);
    struct array runs = {.name = name.text};
    if (store_describe_array(store, &runs)) {
        obstacle->run_count = runs.shape[1];
        obstacle->runs = memory_alloc(obstacle->run_count, sizeof *obstacle->runs);
        runs = runs_array(obstacle, name.text);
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

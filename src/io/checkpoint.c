#include "io/checkpoint.h"

#include "base/files.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <inttypes.h>
#include <stdlib.h>

/* Raise it when the meaning of a checkpoint changes, and keep reading the older ones. */
static const int64_t FORMAT_VERSION = 1;

static struct numbered_files checkpoints_in(const char *folder)
{
    return (struct numbered_files){folder, "checkpoint", ".h5"};
}

struct store *checkpoint_begin(const char *folder, int64_t step, double time, const json_t *input)
{
    char *path = numbered_path(checkpoints_in(folder), step);
    char *text = json_text(input, JSON_COMPACT);
    struct store *store = store_create(path);
    store_put_integers(store, "format_version", &FORMAT_VERSION, 1);
    store_put_integers(store, "step", &step, 1);
    store_put_reals(store, "time", &time, 1);
    store_put_text(store, "input", text);
    free(text);
    free(path);
    return store;
}

/* Returns NULL, or why the file is unusable. */
static const char *try_open(const char *path, struct checkpoint *checkpoint)
{
    struct store *store = store_open(path);
    int64_t version = 0;
    const char *damage = store_find_damage(store);
    if (!damage && !store_has_attribute(store, "input"))
        damage = "it is a snapshot, and not a checkpoint";
    if (damage) {
        store_close(store);
        return damage;
    }

    store_get_integers(store, "format_version", &version, 1);
    if (version > FORMAT_VERSION)
        fail(STATUS_FAILED,
             "%s has format version %" PRId64 ", and this miniapp reads up to %" PRId64
             ". Use a newer miniapp.",
             path, version, FORMAT_VERSION);
    char *text = store_get_text(store, "input");
    *checkpoint = (struct checkpoint){store, 0, json_checked(json_loads(text, 0, NULL))};
    store_get_integers(store, "step", &checkpoint->step, 1);
    free(text);
    return NULL;
}

struct checkpoint checkpoint_open(const char *path)
{
    struct checkpoint checkpoint;
    const char *damage =
        reduce_any(!file_exists(path)) ? "there is no such file" : try_open(path, &checkpoint);
    if (damage)
        fail(STATUS_FAILED,
             "cannot restart from the checkpoint %s: %s. Name another, or use "
             "--restart auto.",
             path, damage);
    return checkpoint;
}

/* As the root sees them: other nodes may have an older view of the folder. */
static int64_t *agreed_steps(const char *folder, int *count)
{
    int64_t *steps = ranks_is_root() ? numbered_steps(checkpoints_in(folder), count) : NULL;
    reduce_broadcast(count, sizeof *count);
    steps = memory_resize(steps, *count, sizeof *steps);
    reduce_broadcast(steps, *count * (int)sizeof *steps);
    return steps;
}

struct checkpoint checkpoint_open_newest(const char *folder)
{
    int count;
    int64_t *steps = agreed_steps(folder, &count);
    struct checkpoint checkpoint = {0};
    for (int index = count - 1; index >= 0 && !checkpoint.store; index--) {
        char *path = numbered_path(checkpoints_in(folder), steps[index]);
        const char *damage = try_open(path, &checkpoint);
        if (damage)
            warn("skipping the damaged checkpoint %s: %s.", path, damage);
        free(path);
    }
    free(steps);
    if (count > 0 && !checkpoint.store)
        fail(STATUS_FAILED,
             "no checkpoint in %s is sound. Restore one from a backup, or start "
             "again with --overwrite in place of --restart.",
             folder);
    return checkpoint;
}

void checkpoint_close(struct checkpoint *checkpoint)
{
    store_close(checkpoint->store);
    json_decref(checkpoint->input);
    *checkpoint = (struct checkpoint){0};
}

int64_t checkpoint_last_step(const char *folder)
{
    int count;
    int64_t *steps = agreed_steps(folder, &count);
    const int64_t last = count > 0 ? steps[count - 1] : -1;
    free(steps);
    return last;
}

/* Move checkpoints to a new folder inside theirs, where nothing looks for them or removes them. */
static void set_aside(const char *folder, const int64_t steps[], int count, const char *reason)
{
    char *aside = NULL;
    for (int number = 1; !aside || file_exists(aside); number++) {
        free(aside);
        aside = text_format("%s/set-aside-%d", folder, number);
    }
    folder_create(aside);
    for (int index = 0; index < count; index++) {
        char *from = numbered_path(checkpoints_in(folder), steps[index]);
        char *to = numbered_path(checkpoints_in(aside), steps[index]);
        file_move(from, to);
        warn("moved %s to %s, since %s. Remove it if you do not need it.", from, aside, reason);
        free(to);
        free(from);
    }
    free(aside);
}

/* The newest goes last: until then, a kill leaves the earlier run as it would go on. */
void checkpoint_set_aside_after(const char *folder, int64_t step)
{
    int count, first = 0;
    int64_t *steps = numbered_steps(checkpoints_in(folder), &count);
    while (first < count && steps[first] <= step)
        first++;
    if (first < count)
        set_aside(folder, steps + first, count - first, "the run goes on from an earlier step");
    free(steps);
}

int64_t checkpoint_sound_from(const char *folder, const struct checkpoint *restart)
{
    char *path = numbered_path(checkpoints_in(folder), restart->step);
    const bool read = reduce_any(restart->store && file_is_same(path, store_path(restart->store)));
    free(path);
    return restart->step + !read;
}

/* NULL for a sound one. */
static const char *damage_of(const char *path)
{
    struct store *store = store_open(path);
    const char *damage = store_find_damage(store);
    store_close(store);
    return damage;
}

void checkpoint_prune(const char *folder, int64_t keep, int64_t *sound_from)
{
    int count;
    int64_t *steps = agreed_steps(folder, &count);
    const bool too_many = count > keep;
    for (int index = count - 1; index >= 0 && too_many; index--) {
        char *path = numbered_path(checkpoints_in(folder), steps[index]);
        const char *damage = keep > 0 && steps[index] < *sound_from ? damage_of(path) : NULL;
        if (damage && ranks_is_root())
            set_aside(folder, &steps[index], 1, damage);
        if (!damage && keep-- <= 0 && ranks_is_root())
            file_remove(path);
        free(path);
    }
    if (too_many)
        *sound_from = 0;
    free(steps);
}

void checkpoint_clean(const char *folder, bool all)
{
    numbered_remove_after((struct numbered_files){folder, "checkpoint", ".h5" FILE_UNFINISHED}, -1);
    if (all)
        numbered_remove_after(checkpoints_in(folder), -1);
}

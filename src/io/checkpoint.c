#include "io/checkpoint.h"

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "io/store_private.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Raise it when the meaning of a checkpoint changes, and keep reading the older ones. */
static const int64_t FORMAT_VERSION = 2;

static struct file checkpoint_of(int64_t step)
{
    return (struct file){.kind = FILE_CHECKPOINT, .step = step};
}

static void put_json(struct store *store, const char *name, const json_t *json)
{
    char *text = json_text(json, JSON_COMPACT);
    store_put_text(store, name, text);
    free(text);
}

static json_t *get_json(struct store *store, const char *name)
{
    char *text = store_get_text(store, name);
    json_t *json = json_checked(json_loads(text, 0, NULL));
    free(text);
    return json;
}

struct store *checkpoint_draft(const struct folder *folder, int64_t step, double time,
                               struct provenance made)
{
    struct store *store = store_draft(folder, checkpoint_of(step));
    store_put_integers(store, "format_version", &FORMAT_VERSION, 1);
    store_put_integers(store, "step", &step, 1);
    store_put_reals(store, "time", &time, 1);
    put_json(store, "input", made.input);
    put_json(store, "settings", made.settings);
    put_json(store, "history", made.history);
    return store;
}

/* The output that a checkpoint vouches for is on the disk before it, and it is before an older one
 * goes. */
static void commit(struct target *target)
{
    folder_flush(target->folder);
    store_commit(target);
    folder_flush(target->folder);
}

const struct format CHECKPOINT_FORMAT = {FILE_CHECKPOINT, .lay_out = store_lay_out,
                                         .commit = commit};

/* An errno, or 0. HDF5 would not tell these from damage. */
static int read_error(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

/* Returns NULL, or why the file is unusable. */
static const char *try_open(const char *path, struct checkpoint *checkpoint)
{
    const int error = (int)reduce_max(ranks_is_root() ? read_error(path) : 0);
    if (error)
        return error == ENOENT   ? "there is no such file"
               : error == EISDIR ? "it is a folder"
                                 : strerror(error);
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
    *checkpoint = (struct checkpoint){
        .store = store, .format = version, .made.input = get_json(store, "input")};
    if (version >= 2) {
        checkpoint->made.settings = get_json(store, "settings");
        checkpoint->made.history = get_json(store, "history");
    }
    store_get_integers(store, "step", &checkpoint->step, 1);
    return NULL;
}

struct checkpoint checkpoint_open(const char *path)
{
    struct checkpoint checkpoint;
    const char *damage = try_open(path, &checkpoint);
    if (damage)
        fail(STATUS_FAILED,
             "cannot restart from the checkpoint %s: %s. Name another, or use "
             "--restart auto.",
             path, damage);
    return checkpoint;
}

struct checkpoint checkpoint_open_newest(const char *folder)
{
    int count;
    int64_t *steps = folder_checkpoints(folder, &count);
    struct checkpoint checkpoint = {0};
    for (int index = count - 1; index >= 0 && !checkpoint.store; index--) {
        char *path = catalog_path(folder, checkpoint_of(steps[index]));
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
    json_decref(checkpoint->made.input);
    json_decref(checkpoint->made.settings);
    json_decref(checkpoint->made.history);
    *checkpoint = (struct checkpoint){0};
}

int64_t checkpoint_sound_from(const char *folder, const struct checkpoint *restart)
{
    char *path = catalog_path(folder, checkpoint_of(restart->step));
    const bool read = reduce_any(ranks_is_root() && restart->store &&
                                 file_is_same(path, store_path(restart->store)));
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

/* Pruning neither counts nor touches it. */
static bool is_exempt(const struct folder *folder, struct keeping keep, int64_t step)
{
    for (int index = 0; index < keep.step_count; index++)
        if (keep.steps[index] == step)
            return true;
    return reduce_any(ranks_is_root() &&
                      catalog_owner(folder_path(folder), checkpoint_of(step)) != OWNER_US);
}

void checkpoint_prune(struct folder *folder, struct keeping keep, int64_t *sound_from)
{
    int count;
    int64_t *steps = folder_checkpoints(folder_path(folder), &count);
    const bool too_many = count > keep.newest;
    for (int index = count - 1; index >= 0 && too_many; index--) {
        if (is_exempt(folder, keep, steps[index]))
            continue;
        const struct file file = checkpoint_of(steps[index]);
        char *path = catalog_path(folder_path(folder), file);
        const char *damage = keep.newest > 0 && file.step < *sound_from ? damage_of(path) : NULL;
        if (damage && ranks_is_root()) {
            char *reason = text_format("%s is damaged: %s", path, damage);
            folder_set_aside(folder, &file, 1, reason);
            free(reason);
        }
        if (!damage && keep.newest-- <= 0 && ranks_is_root())
            folder_remove(folder, file);
        free(path);
    }
    if (too_many)
        *sound_from = 0;
    free(steps);
}

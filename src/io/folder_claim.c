/* The rules: what a job may do in a folder, and what becomes of the output that is there. Only the
 * root looks at the folder, since other nodes may have an older view of it. */
#include "io/folder_private.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int64_t first_step_gone(const char *path)
{
    const int64_t pending = aside_pending(path);
    return pending < 0 ? FOLDER_NO_STEP : pending;
}

int64_t *folder_checkpoints(const char *path, int *count)
{
    int64_t *steps = NULL;
    if (ranks_is_root()) {
        const int64_t gone = first_step_gone(path);
        steps = catalog_steps(path, FILE_CHECKPOINT, count);
        while (*count > 0 && steps[*count - 1] >= gone)
            --*count;
    }
    return reduce_share(steps, count, sizeof *steps);
}

static bool lies_in(const char *path, const char *file)
{
    char *parent = file_folder(file);
    const bool same = file_is_same(parent, path);
    free(parent);
    return same;
}

bool folder_holds(const char *path, const char *checkpoint, int64_t step)
{
    return reduce_any(ranks_is_root() && lies_in(path, checkpoint) && step < first_step_gone(path));
}

/* A link to a later step is in the way even past the job's end: it would pass for this run's. */
static bool is_in_the_way(const char *path, const struct claim *claim, struct file file)
{
    const bool of_step = catalog_role(file.kind) == ROLE_STEP;
    if (!(claim->writes & FILE_BIT(file.kind)) || (of_step && file.step < claim->from))
        return false;
    const enum owner owner = catalog_owner(path, file);
    return owner == OWNER_LINK || (owner == OWNER_OTHER && file.step <= claim->last_step);
}

/* A message, or NULL. */
static char *find_obstacle(const char *path, const struct claim *claim)
{
    const int64_t gone = first_step_gone(path);
    int count;
    struct file *files = catalog_list(path, &count);
    char *message = NULL;
    for (const struct file *file = files; file < files + count && !message; file++)
        if (is_in_the_way(path, claim, *file))
            message = text_format("%s was not written by miniapp, which needs that name and leaves "
                                  "other files alone. Move it, or set output.directory.",
                                  catalog_path(path, *file));
        else if (claim->from == 0 && !claim->overwrite && file->kind == FILE_CHECKPOINT &&
                 !file->unfinished && file->step < gone && catalog_owner(path, *file) == OWNER_US)
            message = text_format("%s holds checkpoints of an earlier run. Go on with --restart "
                                  "auto, remove them with --overwrite, or set output.directory.",
                                  path);
    free(files);
    return message;
}

void folder_check(const char *path, const struct claim *claim)
{
    char *message = reduce_share_text(ranks_is_root() ? find_obstacle(path, claim) : NULL);
    if (message)
        fail(STATUS_BAD_INPUT, "%s", message);
    free(message);
}

static bool is_read(const struct folder *folder, struct file file)
{
    char *name = catalog_name(file);
    bool found = false;
    for (const struct read *read = folder->reads; read < folder->reads + folder->read_count; read++)
        found = found || (read->real && strcmp(basename(read->real), name) == 0 &&
                          lies_in(folder->path, read->real));
    free(name);
    return found;
}

/* Remove what kills left unfinished, and with `overwrite` the output. Set aside instead what the
 * job reads, also where it would only write that file anew, and frames whose snapshots may be gone.
 */
static void clear(struct folder *folder, const struct claim *claim, bool overwrite)
{
    int count;
    struct file *files = catalog_list(folder->path, &count);
    bool any_read = false;
    for (const struct file *file = files; file < files + count; file++) {
        const bool taken = aside_takes(*file, claim->from), read = is_read(folder, *file);
        if ((!file->unfinished && !(taken && (overwrite || read))) ||
            catalog_owner(folder->path, *file) != OWNER_US)
            continue;
        any_read = any_read || read;
        if (read || (!overwrite && catalog_has_frames(folder->path, *file)))
            aside_add(folder, *file);
        else
            folder_unlink(folder, *file);
    }
    free(files);
    aside_finish(folder, any_read ? "this run reads it" : "a killed job left it unfinished");
}

static bool has_averages(const struct folder *folder)
{
    for (struct file file = {0}; file.kind < FILE_KINDS; file.kind++)
        if (catalog_role(file.kind) == ROLE_AVERAGE &&
            catalog_owner(folder->path, file) == OWNER_US)
            return true;
    return false;
}

static void make_way(struct folder *folder, const struct claim *claim)
{
    const bool overwrite = claim->overwrite && claim->from == 0;
    const bool needed = aside_is_needed(folder, claim->from);
    if (!overwrite && (needed || (claim->new_averages && has_averages(folder)))) {
        char *reason = claim->from == 0 ? text_copy("a new run starts")
                       : needed ? text_format("the run goes back to step %" PRId64, claim->from - 1)
                                : text_copy("the averages begin anew");
        aside_begin(folder, claim->from);
        aside_finish(folder, reason);
        free(reason);
    }
    clear(folder, claim, overwrite);
    /* Even with no later lines: the last may be cut short, or a copy made with hard links may share
     * the file. */
    for (enum file_kind kind = 0; kind < FILE_KINDS; kind++)
        if (catalog_role(kind) == ROLE_LOG)
            aside_cut_log(folder, kind, claim->from);
}

struct folder *folder_open(const char *path, const struct claim *claim)
{
    struct folder *folder = memory_alloc(1, sizeof *folder);
    *folder = (struct folder){.path = path,
                              .descriptor = -1,
                              .writes = claim->writes,
                              .reads = memory_alloc(claim->read_count, sizeof *folder->reads),
                              .read_count = claim->read_count,
                              .hints = claim->hints};
    for (int index = 0; index < claim->read_count; index++)
        folder->reads[index] =
            (struct read){.given = text_copy(claim->reads[index]),
                          .real = ranks_is_root() ? realpath(claim->reads[index], NULL) : NULL};
    if (ranks_is_root())
        folder_lock(folder);
    folder_check(path, claim); /* under the lock: another job may have come and gone */
    if (ranks_is_root())
        aside_finish(folder, "a job that was killed had begun to");
    if (ranks_is_root() && claim->from != FOLDER_NO_STEP)
        make_way(folder, claim);
    for (int index = 0; index < claim->read_count; index++)
        folder->reads[index].new_path = reduce_share_text(folder->reads[index].new_path);
    reduce_broadcast(&folder->file_system, sizeof folder->file_system);
    reduce_barrier();
    return folder;
}

void folder_close(struct folder *folder)
{
    chore_wait(&folder->freeing);
    if (folder->descriptor >= 0 && close(folder->descriptor) != 0)
        file_fail_to("close", folder->path);
    for (struct read *read = folder->reads; read < folder->reads + folder->read_count; read++) {
        free(read->given);
        free(read->real);
        free(read->new_path);
    }
    free(folder->reads);
    free(folder);
}

const char *folder_new_path(const struct folder *folder, const char *read)
{
    for (int index = 0; index < folder->read_count; index++)
        if (strcmp(folder->reads[index].given, read) == 0)
            return folder->reads[index].new_path;
    return NULL;
}

/* What the job writes anew is superseded. Anything else would be lost, and so is set aside. */
void folder_go_on(struct folder *folder)
{
    folder_verify(folder);
    for (struct file file = {0}; file.kind < FILE_KINDS; file.kind++) {
        const enum file_role role = catalog_role(file.kind);
        if ((role != ROLE_ENDING && role != ROLE_AVERAGE) ||
            catalog_owner(folder->path, file) != OWNER_US)
            continue;
        if (!(folder->writes & FILE_BIT(file.kind)))
            aside_add(folder, file);
        else if (role == ROLE_ENDING)
            folder_unlink(folder, file);
    }
    aside_finish(folder, "this job would leave it out of date");
}

static void close_removed(void *descriptor)
{
    close(*(int *)descriptor);
}

/* Freeing gigabytes takes tenths of a second, and is done by whoever closes the file last. */
void folder_remove(struct folder *folder, struct file file)
{
    folder_verify(folder);
    if (catalog_owner(folder->path, file) != OWNER_US || is_read(folder, file))
        return;
    char *name = catalog_name(file);
    chore_wait(&folder->freeing);
    folder->removed = openat(folder->descriptor, name, O_RDONLY | O_CLOEXEC);
    folder_unlink(folder, file);
    chore_start(&folder->freeing, close_removed, &folder->removed);
    free(name);
}

void folder_set_aside(struct folder *folder, const struct file files[], int count,
                      const char *reason)
{
    folder_verify(folder);
    for (int index = 0; index < count; index++)
        if (catalog_owner(folder->path, files[index]) == OWNER_US)
            aside_add(folder, files[index]);
    aside_finish(folder, reason);
}

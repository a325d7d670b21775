/* Setting output aside. Making the folder set-aside-from-STEP.tmp decides it, in one move. From
 * that name alone any job can do what remains, by moves that are safe to repeat, the last of which
 * renames the folder to set-aside-N. */
#include "io/folder_private.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "portable.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SET_ASIDE "set-aside-"

static struct file pending_folder(int64_t from)
{
    return (struct file){FILE_SET_ASIDE, from, true};
}

static bool is_ours(const struct folder *folder, struct file file)
{
    return catalog_owner(folder->path, file) == OWNER_US;
}

/* Keep a log's head, its tail, and its lines from step `from` up to `until`. Returns whether there
 * are such lines. One without its newline was cut short by a kill, and goes. */
static bool keep_lines(char *text, enum file_kind kind, int64_t from, int64_t until)
{
    char *kept = text;
    bool any = false;
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        const int64_t step = catalog_step_of_line(kind, line);
        const bool wanted = from <= step && step < until;
        if (wanted || (step < 0 && end > line))
            kept = (char *)memmove(kept, line, (size_t)(end + 1 - line)) + (end + 1 - line);
        any = any || wanted;
    }
    *kept = '\0';
    return any;
}

/* As a log of their own, which the caller frees; NULL if the folder's log has no such lines. */
static char *lines_between(const struct folder *folder, enum file_kind kind, int64_t from,
                           int64_t until)
{
    const struct file file = {.kind = kind};
    char *path = catalog_path(folder->path, file);
    char *text = is_ours(folder, file) ? file_read(path) : NULL;
    free(path);
    if (text && keep_lines(text, kind, from, until))
        return text;
    free(text);
    return NULL;
}

void aside_cut_log(const struct folder *folder, enum file_kind kind, int64_t from)
{
    char *earlier = lines_between(folder, kind, 0, from);
    if (earlier)
        folder_write(folder, kind, earlier);
    else if (is_ours(folder, (struct file){.kind = kind}))
        folder_unlink(folder, (struct file){.kind = kind});
    free(earlier);
}

bool aside_takes(struct file file, int64_t from)
{
    const enum file_role role = catalog_role(file.kind);
    if (file.unfinished || from == FOLDER_NO_STEP || role == ROLE_OTHER)
        return false;
    return role == ROLE_STEP ? file.step >= from : role != ROLE_LOG || from == 0;
}

/* The lines that leave a log which itself stays. */
static char *later_lines(const struct folder *folder, struct file file, int64_t from)
{
    return catalog_role(file.kind) == ROLE_LOG && !file.unfinished && from > 0
               ? lines_between(folder, file.kind, from, INT64_MAX)
               : NULL;
}

/* Results and averages alone give no cause: with no later step, they are of the step before. */
bool aside_is_needed(const struct folder *folder, int64_t from)
{
    int count;
    struct file *files = catalog_list(folder->path, &count);
    bool needed = false;
    for (const struct file *file = files; file < files + count && !needed; file++) {
        char *later = later_lines(folder, *file, from);
        needed = later || ((from == 0 || catalog_role(file->kind) == ROLE_STEP) &&
                           aside_takes(*file, from) && is_ours(folder, *file));
        free(later);
    }
    free(files);
    return needed;
}

int64_t aside_pending(const char *path)
{
    int count;
    struct file *files = catalog_list(path, &count);
    int64_t from = -1;
    for (const struct file *file = files; file < files + count && from < 0; file++)
        if (file->kind == FILE_SET_ASIDE && catalog_owner(path, *file) == OWNER_US)
            from = file->step;
    free(files);
    return from;
}

void aside_begin(const struct folder *folder, int64_t from)
{
    char *inner = catalog_name(pending_folder(from));
    if (!is_ours(folder, pending_folder(from)) && mkdirat(folder->descriptor, inner, 0777) != 0)
        folder_fail_to(folder, "create the folder", inner);
    free(inner);
}

static void move_into(const struct folder *folder, const char *inner, struct file file)
{
    char *from = catalog_name(file), *to = catalog_path(inner, file);
    folder_rename(folder, from, to);
    free(to);
    free(from);
}

void aside_add(const struct folder *folder, struct file file)
{
    char *inner = catalog_name(pending_folder(FOLDER_NO_STEP));
    aside_begin(folder, FOLDER_NO_STEP);
    move_into(folder, inner, file);
    free(inner);
}

static void move_output(const struct folder *folder, const char *inner, int64_t from)
{
    int count;
    struct file *files = catalog_list(folder->path, &count);
    for (const struct file *file = files; file < files + count; file++) {
        char *later = later_lines(folder, *file, from);
        if (later) {
            folder_write_in(folder, inner, *file, later);
            aside_cut_log(folder, file->kind, from);
        } else if (aside_takes(*file, from) && is_ours(folder, *file)) {
            move_into(folder, inner, *file);
        }
        free(later);
    }
    free(files);
}

static void note_number(const char *name, void *highest)
{
    const int64_t number = strncmp(name, SET_ASIDE, strlen(SET_ASIDE)) == 0
                               ? strtoll(name + strlen(SET_ASIDE), NULL, 10)
                               : 0;
    if (number < INT64_MAX)
        *(int64_t *)highest = max64(*(int64_t *)highest, number);
}

/* Past the highest, so that the numbers tell the order even when some have been removed. */
static char *next_name(const struct folder *folder)
{
    int64_t highest = 0;
    file_visit_folder(folder->path, note_number, &highest);
    return text_format(SET_ASIDE "%" PRId64, highest + 1);
}

static void follow_reads(struct folder *folder, const char *name)
{
    for (struct read *read = folder->reads; read < folder->reads + folder->read_count; read++) {
        if (!read->real || file_exists(read->real))
            continue;
        read->new_path = text_format("%s/%s/%s", folder->path, name, basename(read->real));
        warn("%s, which this run reads, is now %s.", read->given, read->new_path);
        free(read->real);
        read->real = NULL;
    }
}

void aside_finish(struct folder *folder, const char *reason)
{
    const int64_t from = aside_pending(folder->path);
    if (from < 0)
        return;
    char *inner = catalog_name(pending_folder(from)), *name = next_name(folder);
    move_output(folder, inner, from);
    /* A job that was killed at once may have left it empty. */
    if (unlinkat(folder->descriptor, inner, AT_REMOVEDIR) != 0) {
        folder_rename(folder, inner, name);
        warn("moved earlier output to %s/%s, since %s. Remove it if you do not need it.",
             folder->path, name, reason);
        follow_reads(folder, name);
    }
    free(name);
    free(inner);
}

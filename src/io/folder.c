/* Holding the folder, and writing files in it. Whatever can goes through the folder's descriptor,
 * and so never reaches another folder that has taken its name. */
#include "io/folder_private.h"

#include "base/files.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char *folder_path(const struct folder *folder)
{
    return folder->path;
}

/* A file system that cannot lock goes without. */
void folder_lock(struct folder *folder)
{
    file_make_folder(folder->path);
    folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0 || access(folder->path, W_OK) != 0)
        fail(STATUS_FAILED, "cannot write to the folder %s: %s. Set output.directory.",
             folder->path, strerror(errno));
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail(STATUS_FAILED, "another run is writing to %s. Wait for it, or set output.directory.",
             folder->path);
}

void folder_verify(const struct folder *folder)
{
    struct stat held, named;
    if (fstat(folder->descriptor, &held) != 0 || stat(folder->path, &named) != 0 ||
        held.st_dev != named.st_dev || held.st_ino != named.st_ino)
        fail(STATUS_FAILED,
             "the folder %s was removed, renamed or replaced under this run, which writes no more. "
             "If it was renamed, set output.directory and go on with --restart auto.",
             folder->path);
}

void folder_fail_to(const struct folder *folder, const char *action, const char *name)
{
    const int cause = errno;
    folder_verify(folder);
    fail(STATUS_FAILED, "cannot %s %s/%s: %s", action, folder->path, name, strerror(cause));
}

void folder_rename(const struct folder *folder, const char *from, const char *to)
{
    if (renameat(folder->descriptor, from, folder->descriptor, to) != 0)
        folder_fail_to(folder, "rename", from);
}

void folder_unlink(const struct folder *folder, struct file file)
{
    char *name = catalog_name(file);
    if (unlinkat(folder->descriptor, name, 0) != 0 && errno != ENOENT)
        folder_fail_to(folder, "remove", name);
    free(name);
}

static struct file unfinished(struct file file)
{
    file.unfinished = true;
    return file;
}

/* Returns whether there is a file, which is then ours. Others' may turn up while the job runs. */
static bool require_ours(const struct folder *folder, struct file file)
{
    folder_verify(folder);
    const enum owner owner = catalog_owner(folder->path, file);
    if (owner != OWNER_NOBODY && owner != OWNER_US)
        fail(STATUS_FAILED,
             "cannot write %s: a file that miniapp did not write has that name. Move it, then go "
             "on with --restart auto.",
             catalog_path(folder->path, file));
    return owner == OWNER_US;
}

void folder_begin(const struct folder *folder, struct file file)
{
    if (require_ours(folder, unfinished(file)))
        folder_unlink(folder, unfinished(file));
}

void folder_commit(const struct folder *folder, struct file file)
{
    char *from = catalog_name(unfinished(file)), *to = catalog_name(file);
    require_ours(folder, file);
    folder_rename(folder, from, to);
    free(to);
    free(from);
}

int folder_reserve(const struct folder *folder, struct file file, int64_t bytes)
{
    char *name = catalog_name(unfinished(file));
    const int descriptor = openat(folder->descriptor, name, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        folder_fail_to(folder, "open", name);
    const bool full = fallocate(descriptor, 0, 0, bytes) != 0 &&
                      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG);
    const int cause = full ? errno : 0;
    if (close(descriptor) != 0)
        folder_fail_to(folder, "close", name);
    if (full)
        folder_unlink(folder, unfinished(file));
    free(name);
    return cause;
}

static FILE *open_stream(const struct folder *folder, const char *name, int flags)
{
    const int descriptor = openat(folder->descriptor, name, O_WRONLY | O_CLOEXEC | flags, 0666);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!stream)
        folder_fail_to(folder, "write", name);
    return stream;
}

/* A file is on the disk before it gets its name, or a node that fails could leave it empty. One
 * that could not be written goes, since what is left of it might not be known as ours. */
static void close_unfinished(const struct folder *folder, FILE *stream, const char *name)
{
    if (fflush(stream) == 0 && !ferror(stream) && (fsync(fileno(stream)) == 0 || errno == EINVAL) &&
        fclose(stream) == 0)
        return;
    const int cause = errno;
    unlinkat(folder->descriptor, name, 0);
    errno = cause;
    folder_fail_to(folder, "write", name);
}

FILE *folder_begin_text(const struct folder *folder, enum file_kind kind)
{
    const struct file file = {.kind = kind};
    char *name = catalog_name(unfinished(file));
    folder_begin(folder, file);
    FILE *stream = open_stream(folder, name, O_CREAT | O_EXCL);
    free(name);
    return stream;
}

void folder_commit_text(const struct folder *folder, enum file_kind kind, FILE *stream)
{
    const struct file file = {.kind = kind};
    char *name = catalog_name(unfinished(file));
    close_unfinished(folder, stream, name);
    folder_commit(folder, file);
    free(name);
}

void folder_write(const struct folder *folder, enum file_kind kind, const char *text)
{
    FILE *stream = folder_begin_text(folder, kind);
    fputs(text, stream);
    folder_commit_text(folder, kind, stream);
}

void folder_write_in(const struct folder *folder, const char *inner, struct file file,
                     const char *text)
{
    char *from = catalog_path(inner, unfinished(file)), *to = catalog_path(inner, file);
    FILE *stream = open_stream(folder, from, O_CREAT | O_TRUNC);
    fputs(text, stream);
    close_unfinished(folder, stream, from);
    folder_rename(folder, from, to);
    free(to);
    free(from);
}

void folder_append(const struct folder *folder, enum file_kind kind, const char *text)
{
    const struct file file = {.kind = kind};
    char *name = catalog_name(file);
    require_ours(folder, file);
    FILE *stream = open_stream(folder, name, O_APPEND);
    if (fputs(text, stream) < 0 || fclose(stream) != 0)
        folder_fail_to(folder, "write", name);
    free(name);
}

/* Holding the folder, and writing files in it. Whatever can goes through the folder's descriptor,
 * and so never reaches another folder that has taken its name. */
#include "io/folder_private.h"

#include "base/files.h"
#include "base/text.h"
#include "parallel/hints.h"
#include "portable.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* As statfs() names them. */
enum { NFS = 0x6969, LUSTRE = 0x0bd00bd0 };

/* On Lustre, a file gets a stripe for each so many bytes. */
enum { BYTES_PER_STRIPE = 128 << 20, MOST_STRIPES = 32 };

const char *folder_path(const struct folder *folder)
{
    return folder->path;
}

bool folder_is_on_nfs(const struct folder *folder)
{
    return folder->file_system == NFS;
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
    struct statfs system;
    folder->file_system = fstatfs(folder->descriptor, &system) == 0 ? system.f_type : 0;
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
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
        file_fail_writing(text_format("%s/%s", folder->path, name), cause);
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

void folder_discard(const struct folder *folder, struct file file)
{
    if (require_ours(folder, unfinished(file)))
        folder_unlink(folder, unfinished(file));
}

/* Not through the folder's descriptor, since HDF5 and the other ranks need its path anyway. */
void folder_create(const struct folder *folder, struct file file, int64_t bytes)
{
    folder_discard(folder, file);
    char *hints = NULL, *path = catalog_path(folder->path, unfinished(file));
    const int64_t stripes = min64(bytes / BYTES_PER_STRIPE, MOST_STRIPES);
    if (folder->file_system == LUSTRE && stripes > 1)
        text_append(&hints, "striping_factor=%" PRId64 " ", stripes);
    if (folder->hints)
        text_append(&hints, "%s", folder->hints);
    if (hints) {
        hints_create_file(path, hints);
    } else {
        const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 || close(descriptor) != 0)
            folder_fail_to(folder, "create", basename(path));
    }
    free(path);
    free(hints);
}

/* Unless its writes are synchronous, an NFS client may send whole pages, and with them its stale
 * view of what another node has written. */
int folder_open_ranges(const struct folder *folder, struct file file)
{
    char *path = catalog_path(folder->path, file);
    const int descriptor =
        open(path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC | (folder_is_on_nfs(folder) ? O_DSYNC : 0));
    const int cause = errno;
    free(path);
    errno = cause;
    return descriptor;
}

static void flush(const struct folder *folder, struct file file)
{
    char *name = catalog_name(file);
    const int descriptor = openat(folder->descriptor, name, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0 || !file_flush(descriptor) || close(descriptor) != 0)
        folder_fail_to(folder, "write", name);
    free(name);
}

void folder_flush(const struct folder *folder)
{
    for (struct file file = {0}; file.kind < FILE_KINDS; file.kind++)
        if (catalog_role(file.kind) == ROLE_LOG && catalog_owner(folder->path, file) == OWNER_US)
            flush(folder, file);
    if (!file_flush(folder->descriptor))
        folder_fail_to(folder, "write", ".");
}

static void rename_file(const struct folder *folder, struct file file, struct file as)
{
    char *from = catalog_name(file), *to = catalog_name(as);
    require_ours(folder, as);
    folder_rename(folder, from, to);
    free(to);
    free(from);
}

void folder_commit(const struct folder *folder, struct file file)
{
    folder_verify(folder);
    flush(folder, unfinished(file));
    rename_file(folder, unfinished(file), file);
}

void folder_withdraw(const struct folder *folder, struct file file, struct file as)
{
    rename_file(folder, file, unfinished(as));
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
    if (fflush(stream) == 0 && !ferror(stream) && file_flush(fileno(stream)) && fclose(stream) == 0)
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
    folder_discard(folder, file);
    FILE *stream = open_stream(folder, name, O_CREAT | O_EXCL);
    free(name);
    return stream;
}

void folder_commit_text(const struct folder *folder, enum file_kind kind, FILE *stream)
{
    const struct file file = {.kind = kind};
    char *name = catalog_name(unfinished(file));
    close_unfinished(folder, stream, name);
    rename_file(folder, unfinished(file), file);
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

/* A text of up to a page goes in one call of write(). */
static void write_into(const struct folder *folder, enum file_kind kind, int flags, int64_t offset,
                       const char *text)
{
    const struct file file = {.kind = kind};
    char *name = catalog_name(file);
    require_ours(folder, file);
    FILE *stream = open_stream(folder, name, flags);
    if (lseek(fileno(stream), offset, SEEK_SET) < 0 || fputs(text, stream) < 0 ||
        fclose(stream) != 0)
        folder_fail_to(folder, "write", name);
    free(name);
}

void folder_append(const struct folder *folder, enum file_kind kind, const char *text)
{
    write_into(folder, kind, O_APPEND, 0, text);
}

void folder_write_at(const struct folder *folder, enum file_kind kind, int64_t offset,
                     const char *text)
{
    write_into(folder, kind, 0, offset, text);
}

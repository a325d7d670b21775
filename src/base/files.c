#include "base/files.h"

#include "base/memory.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void file_fail_to(const char *action, const char *path)
{
    fail(STATUS_FAILED, "cannot %s %s: %s", action, path, strerror(errno));
}

void file_fail_writing(const char *path, int cause)
{
    const char *remedy = cause == EFBIG                       ? "Raise ulimit -f"
                         : cause == ENOSPC || cause == EDQUOT ? "Make room"
                                                              : "Check the file system";
    fail(STATUS_FAILED, "cannot write %s: %s. %s, then go on with --restart auto.", path,
         strerror(cause), remedy);
}

bool file_flush(int descriptor)
{
    return fsync(descriptor) == 0 || errno == EINVAL;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

char *file_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? text_format("%.*s", (int)(slash - path) + (slash == path), path)
                 : text_copy(".");
}

char *file_read(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file && errno == ENOENT)
        return NULL;
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        file_fail_to("read", path);
    char *text = memory_alloc(status.st_size + 1, 1);
    if (fread(text, 1, (size_t)status.st_size, file) != (size_t)status.st_size || fclose(file) != 0)
        file_fail_to("read", path);
    return text;
}

void file_visit_folder(const char *path, void (*visit)(const char *name, void *context),
                       void *context)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, NULL);
    if (count < 0 && errno != ENOENT)
        file_fail_to("list the folder", path);
    for (int index = 0; index < count; index++) {
        visit(entries[index]->d_name, context);
        free(entries[index]);
    }
    free(entries);
}

void file_make_folder(const char *path)
{
    if (file_exists(path))
        return;
    char *parent = file_folder(path);
    if (strcmp(parent, path) != 0)
        file_make_folder(parent);
    free(parent);
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        file_fail_to("create the folder", path);
}

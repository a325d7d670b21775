#include "base/files.h"

#include "base/memory.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Noreturn static void fail_to(const char *action, const char *path)
{
    fail(STATUS_FAILED, "cannot %s %s: %s", action, path, strerror(errno));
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
        fail_to("read", path);
    char *text = memory_alloc(status.st_size + 1, 1);
    if (fread(text, 1, (size_t)status.st_size, file) != (size_t)status.st_size || fclose(file) != 0)
        fail_to("read", path);
    return text;
}

static FILE *open_to_write(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        fail_to("write", path);
    return file;
}

static void close_written(FILE *file, const char *path)
{
    if (ferror(file) || fclose(file) != 0)
        fail_to("write", path);
}

FILE *file_begin(const char *path)
{
    char *unfinished = text_format("%s" FILE_UNFINISHED, path);
    FILE *file = open_to_write(unfinished, "w");
    free(unfinished);
    return file;
}

void file_commit(FILE *file, const char *path)
{
    close_written(file, path);
    file_finish(path);
}

void file_write(const char *path, const char *text)
{
    FILE *file = file_begin(path);
    fputs(text, file);
    file_commit(file, path);
}

void file_append(const char *path, const char *text)
{
    FILE *file = open_to_write(path, "a");
    fputs(text, file);
    close_written(file, path);
}

int file_reserve(const char *path, int64_t bytes)
{
    char *unfinished = text_format("%s" FILE_UNFINISHED, path);
    const int descriptor = open(unfinished, O_WRONLY);
    if (descriptor < 0)
        fail_to("open", unfinished);
    const bool full = fallocate(descriptor, 0, 0, bytes) != 0 &&
                      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG);
    const int cause = full ? errno : 0;
    if (close(descriptor) != 0)
        fail_to("close", unfinished);
    if (full)
        file_remove(unfinished);
    free(unfinished);
    return cause;
}

void file_move(const char *from, const char *to)
{
    if (rename(from, to) != 0)
        fail_to("rename", from);
}

void file_finish(const char *path)
{
    char *unfinished = text_format("%s" FILE_UNFINISHED, path);
    file_move(unfinished, path);
    free(unfinished);
}

void file_remove(const char *path)
{
    if (unlink(path) != 0 && errno != ENOENT)
        fail_to("remove", path);
}

void folder_create(const char *path)
{
    if (file_exists(path))
        return;
    char *parent = file_folder(path);
    if (strcmp(parent, path) != 0)
        folder_create(parent);
    free(parent);
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        fail_to("create the folder", path);
}

char *numbered_path(struct numbered_files files, int64_t step)
{
    return text_format("%s/%s-%09" PRId64 "%s", files.folder, files.stem, step, files.suffix);
}

/* The step in a name that numbered_path() could have made, or -1. */
static int64_t step_in_name(struct numbered_files files, const char *name)
{
    const size_t stem = strlen(files.stem);
    if (strncmp(name, files.stem, stem) != 0 || name[stem] != '-')
        return -1;
    const int64_t step = strtoll(name + stem + 1, NULL, 10);
    char *path = numbered_path(files, step);
    const bool exact = strcmp(path + strlen(files.folder) + 1, name) == 0;
    free(path);
    return exact ? step : -1;
}

static int compare_steps(const void *a, const void *b)
{
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

int64_t *numbered_steps(struct numbered_files files, int *count)
{
    struct dirent **entries = NULL;
    const int found = scandir(files.folder, &entries, NULL, NULL);
    if (found < 0 && errno != ENOENT)
        fail_to("list the folder", files.folder);

    int64_t *steps = memory_alloc(found > 0 ? found : 0, sizeof *steps);
    *count = 0;
    for (int entry = 0; entry < found; entry++) {
        const int64_t step = step_in_name(files, entries[entry]->d_name);
        if (step >= 0)
            steps[(*count)++] = step;
        free(entries[entry]);
    }
    free(entries);
    qsort(steps, (size_t)*count, sizeof *steps, compare_steps);
    return steps;
}

void numbered_remove_after(struct numbered_files files, int64_t step)
{
    int count;
    int64_t *steps = numbered_steps(files, &count);
    for (int index = count - 1; index >= 0 && steps[index] > step; index--) {
        char *path = numbered_path(files, steps[index]);
        file_remove(path);
        free(path);
    }
    free(steps);
}

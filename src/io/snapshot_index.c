#include "io/snapshot_index.h"

#include "base/files.h"
#include "portable.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char HEAD[] =
    "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\"><Domain>\n"
    "<Grid Name=\"snapshots\" GridType=\"Collection\" CollectionType=\"Temporal\">\n";
static const char TAIL[] = "</Grid>\n</Domain></Xdmf>\n";
static const struct file INDEX = {.kind = FILE_SNAPSHOT_INDEX};

/* A kill can cut a write short between two pages, but not within one. */
enum { PAGE_BYTES = 4096 };

static bool snapshot_exists(const struct folder *folder, int64_t step)
{
    char *path = catalog_path(folder_path(folder), (struct file){FILE_SNAPSHOT, step, false});
    const bool exists = file_exists(path);
    free(path);
    return exists;
}

/* With a new line, if there is one, it also gets as much room as it has text. */
static void rewrite(struct snapshot_index *index, const char *new_line)
{
    const char *folder = folder_path(index->folder);
    char *path = catalog_path(folder, INDEX), *rest;
    char *old = catalog_owner(folder, INDEX) == OWNER_US ? file_read(path) : NULL;
    FILE *stream = folder_begin_text(index->folder, INDEX.kind);
    int64_t bytes = fprintf(stream, "%s", HEAD);
    index->last_step = -1;
    for (char *line = old ? strtok_r(old, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest)) {
        const int64_t step = catalog_step_of_line(INDEX.kind, line);
        if (step >= 0 && snapshot_exists(index->folder, step)) {
            bytes += fprintf(stream, "%s\n", line);
            index->last_step = step;
        }
    }
    index->next = bytes + (new_line ? fprintf(stream, "%s", new_line) : 0);
    index->end = new_line ? 2 * index->next + PAGE_BYTES : index->next;
    for (int64_t at = index->next; at < index->end; at++)
        putc('\n', stream);
    index->bytes = index->end + fprintf(stream, "%s", TAIL);
    folder_commit_text(index->folder, INDEX.kind, stream);
    free(old);
    free(path);
}

void snapshot_index_tidy(struct snapshot_index *index)
{
    index->last_step = -1;
    if (catalog_owner(folder_path(index->folder), INDEX) == OWNER_US)
        rewrite(index, NULL);
}

static bool is_as_we_left_it(const struct snapshot_index *index)
{
    char *path = catalog_path(folder_path(index->folder), INDEX);
    struct stat status;
    const bool same = stat(path, &status) == 0 && status.st_size == index->bytes;
    free(path);
    return same;
}

void snapshot_index_add(struct snapshot_index *index, const char *line)
{
    const int64_t length = (int64_t)strlen(line);
    const int64_t at = index->next % PAGE_BYTES + length <= PAGE_BYTES
                           ? index->next
                           : round_up(index->next, PAGE_BYTES);
    if (length <= PAGE_BYTES && at + length <= index->end && is_as_we_left_it(index)) {
        folder_write_at(index->folder, INDEX.kind, at, line);
        index->next = at + length;
    } else {
        rewrite(index, line);
    }
    index->last_step = catalog_step_of_line(INDEX.kind, line);
}

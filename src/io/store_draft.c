/* What a file is to hold. */
#include "io/store_private.h"

#include "base/memory.h"
#include "base/text.h"
#include "parallel/ranks.h"

#include <stdlib.h>
#include <string.h>

static void *duplicate(const void *bytes, int64_t count)
{
    return memcpy(memory_resize(NULL, count, 1), bytes, (size_t)count);
}

/* It takes the path. */
static struct store *empty_draft(char *path)
{
    struct store *store = memory_alloc(1, sizeof *store);
    *store = (struct store){.path = path, .file = -1, .descriptor = -1, .is_draft = true};
    return store;
}

struct store *store_draft(const struct folder *folder, struct file file)
{
    struct store *store = empty_draft(catalog_path(folder_path(folder), file));
    store->name = file;
    return store;
}

static void add_note(struct store *store, const char *name, struct note note)
{
    note.name = text_copy(name);
    store->notes = memory_grow(store->notes, store->note_count, sizeof note);
    store->notes[store->note_count++] = note;
}

void store_put_integers(struct store *store, const char *name, const int64_t *values, int count)
{
    void *kept = duplicate(values, count * (int64_t)sizeof *values);
    add_note(store, name, (struct note){.kind = NOTE_INTEGERS, .count = count, .values = kept});
}

void store_put_reals(struct store *store, const char *name, const double *values, int count)
{
    void *kept = duplicate(values, count * (int64_t)sizeof *values);
    add_note(store, name, (struct note){.kind = NOTE_REALS, .count = count, .values = kept});
}

void store_put_text(struct store *store, const char *name, const char *text)
{
    add_note(store, name, (struct note){.kind = NOTE_TEXT, .count = 1, .values = text_copy(text)});
}

static void add_entry(struct store *store, struct entry entry)
{
    struct array *array = &entry.array;
    array->name = text_copy(array->name);
    if (array->owner_bytes > 0)
        array->owner = duplicate(array->owner, array->owner_bytes);
    store->entries = memory_grow(store->entries, store->entry_count, sizeof entry);
    store->entries[store->entry_count++] = entry;
}

void store_put_array(struct store *store, const struct array *array)
{
    add_entry(store, (struct entry){.array = *array, .range = ranges_choose(array)});
}

void store_put_group(struct store *store, const struct array arrays[], int count,
                     void (*fetch)(const void *owner, struct sink *sink), const void *owner,
                     int owner_bytes)
{
    for (int index = 0; index < count; index++) {
        struct entry entry = {.array = arrays[index],
                              .range = range_of_part(&arrays[index]),
                              .fetch = index == 0 ? fetch : NULL};
        entry.array.copy = NULL;
        entry.array.owner = (void *)owner;
        entry.array.owner_bytes = index == 0 ? owner_bytes : 0;
        add_entry(store, entry);
    }
}

struct rereading {
    struct store *source;
    const struct store *draft;
    int entry;
};

static void read_again(const void *owner, struct sink *sink)
{
    const struct rereading *rereading = owner;
    const struct array *array = &rereading->draft->entries[rereading->entry].array;
    if (!array_read_share(rereading->source, array, sink))
        fail(STATUS_FAILED, "cannot read \"%s\" in %s. Remove it, and go on with --restart auto.",
             array->name, rereading->source->path);
}

struct store *store_draft_again(struct store *source)
{
    struct store *store = empty_draft(text_copy(source->path));
    store->source = source;
    int count;
    char *names = store_list_arrays(source, &count), *rest = names;
    for (const char *name; (name = strtok_r(rest, ", ", &rest));) {
        struct rereading rereading = {source, store, store->entry_count};
        struct array array = {.name = name, .owner = &rereading, .owner_bytes = sizeof rereading};
        if (store_describe_array(source, &array))
            add_entry(store, (struct entry){array, range_share(&array, ranks_self()),
                                            .fetch = read_again});
    }
    free(names);
    return store;
}

int64_t store_bytes(const struct store *draft)
{
    int64_t bytes = 0;
    for (int index = 0; index < draft->entry_count; index++) {
        const struct array *array = &draft->entries[index].array;
        bytes += box_cells(box_of_shape(array->shape)) * array->value_bytes;
    }
    return bytes;
}

void entry_fetch(const struct entry *entry, struct sink *sink)
{
    if (entry->fetch)
        entry->fetch(entry->array.owner, sink);
    else if (entry->array.copy)
        ranges_fetch(&entry->array, sink);
}

const struct entry *draft_entry(const struct store *draft, const char *name)
{
    for (int index = 0; index < draft->entry_count; index++)
        if (strcmp(draft->entries[index].array.name, name) == 0)
            return &draft->entries[index];
    return NULL;
}

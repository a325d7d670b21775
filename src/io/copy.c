#include "io/copy.h"

#include "base/memory.h"
#include "device.h"
#include "parallel/reduce.h"

#include <stdlib.h>

enum { PAGE_BYTES = 4096 };

/* The same array in an earlier draft, or NULL. */
static const struct entry *twin_of(struct store *const drafts[], int draft,
                                   const struct entry *entry)
{
    for (int earlier = 0; earlier < draft && entry->array.origin; earlier++) {
        const struct entry *other = draft_entry(drafts[earlier], entry->array.name);
        if (other && other->array.origin == entry->array.origin)
            return other;
    }
    return NULL;
}

static int64_t room_of(const struct entry *entry)
{
    return round_up(entry->range.count * entry->array.value_bytes, PAGE_BYTES);
}

int64_t copy_bytes(struct store *const drafts[], int count)
{
    int64_t bytes = PAGE_BYTES; /* never none */
    for (int draft = 0; draft < count; draft++)
        for (int array = 0; array < drafts[draft]->entry_count; array++) {
            const struct entry *entry = &drafts[draft]->entries[array];
            bytes += twin_of(drafts, draft, entry) ? 0 : room_of(entry);
        }
    return bytes;
}

void copy_release(struct copy *copy)
{
    if (copy->pinned)
        device_unpin(copy->memory);
    free(copy->memory);
    *copy = (struct copy){0};
}

bool copy_reserve(struct copy *copy, int64_t bytes, int ranks_on_node)
{
    if (!reduce_any(bytes > copy->bytes))
        return true;
    bytes = max64(bytes, copy->bytes);
    copy_release(copy);
    if (reduce_any(bytes > memory_to_spare(ranks_on_node)))
        return false;
    *copy = (struct copy){aligned_alloc(PAGE_BYTES, (size_t)bytes), bytes, false};
    for (int64_t at = 0; at < bytes && copy->memory; at += PAGE_BYTES)
        copy->memory[at] = 0; /* or the first copy would wait for each page */
    copy->pinned = copy->memory && device_pin(copy->memory, bytes);
    if (!reduce_any(!copy->memory))
        return true;
    copy_release(copy);
    return false;
}

char *copy_of(const struct entry *entry, int64_t value)
{
    return entry->values + (value - entry->range.first) * entry->array.value_bytes;
}

struct copying {
    struct sink sink;
    const struct entry *group;
};

static void *room_in_copy(struct sink *sink, int array, int64_t first, int64_t count)
{
    (void)count;
    return copy_of(((struct copying *)sink)->group + array, first);
}

static void leave_there(struct sink *sink)
{
    (void)sink;
}

void copy_take(const struct copy *copy, struct store *const drafts[], int count)
{
    char *next = copy->memory;
    for (int draft = 0; draft < count; draft++) {
        struct entry *entries = drafts[draft]->entries, *end = entries + drafts[draft]->entry_count;
        for (struct entry *entry = entries; entry < end; entry++) {
            const struct entry *twin = twin_of(drafts, draft, entry);
            entry->values = twin ? twin->values : next;
            next += twin ? 0 : room_of(entry);
        }
        for (const struct entry *entry = entries; entry < end; entry++) {
            struct copying copying = {{room_in_copy, leave_there}, entry};
            if (entry->fetch || !twin_of(drafts, draft, entry))
                entry_fetch(entry, &copying.sink);
        }
    }
}

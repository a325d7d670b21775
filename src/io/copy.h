/* A rank's copy, in host memory, of its ranges of some drafts. An array that two drafts have from
 * one origin is there once. */
#pragma once

#include "io/store_private.h"

/* Empty when all zeros. */
struct copy {
    char *memory;
    int64_t bytes;
    bool pinned;
};

int64_t copy_bytes(struct store *const drafts[], int count);

/* False, and an empty copy, if any rank cannot spare the memory. Collective. */
bool copy_reserve(struct copy *copy, int64_t bytes, int ranks_on_node);
void copy_release(struct copy *copy);

/* Collective. */
void copy_take(const struct copy *copy, struct store *const drafts[], int count);

/* Where one of an entry's values is then, counted as in the file. */
char *copy_of(const struct entry *entry, int64_t value);

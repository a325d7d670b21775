/* What the parts of a store share, among themselves and with the formats. */
#pragma once

#include "io/format.h"
#include "io/snapshot.h"

#include <hdf5.h>

#define STORE_CHECKSUM "checksum"

/* An attribute of a draft. */
struct note {
    char *name;
    enum { NOTE_INTEGERS, NOTE_REALS, NOTE_TEXT } kind;
    int count;
    void *values;
};

/* An array of a draft. */
struct entry {
    struct array array;
    struct range range; /* what this rank writes */
    char *values;       /* of that range, once they have been copied */
    uint64_t checksum;

    /* In the first array of a group. The others of a group have neither this nor array.copy. */
    void (*fetch)(const void *owner, struct sink *sink);
};

struct store {
    char *path;
    hid_t file;     /* on the root; on other ranks only to read what is not plain values in order */
    int descriptor; /* to read those; -1 until then */

    bool is_draft;
    struct store *source; /* see store_draft_again() */
    struct file name;
    struct note *notes;
    struct entry *entries;
    int note_count, entry_count;
    struct snapshot_mesh mesh; /* of a snapshot */
};

/* ---- None of these is collective. ---- */

/* Returns the result of an HDF5 call, or ends the run if it is negative. */
#define H5_CHECK(store, call) store_check(store, call, #call)
hid_t store_check(const struct store *store, hid_t result, const char *call);

/* An attribute of the root or of a dataset, with `count` values of a native type. */
void attribute_put(const struct store *store, hid_t object, const char *name, hid_t type,
                   const void *values, int count);

struct attribute_form {
    H5T_class_t kind;
    int64_t value_bytes, count;
};

/* False if there is no such attribute. */
bool attribute_form(hid_t object, const char *name, struct attribute_form *form);

/* Of the root. NULL if there is none; the caller frees it. */
char *attribute_text(const struct store *store, const char *name);

/* False if there is none with that many values that convert to the type. */
bool attribute_get(hid_t object, const char *name, hid_t type, void *values, int count);

/* The type of a text attribute, which the caller closes. */
hid_t attribute_text_type(const struct store *store, size_t length);

hid_t array_type(const struct array *array);

/* As store_describe_array(), on a rank that has the file open. */
bool array_describe(const struct store *store, struct array *array);

/* A dataspace the size of `whole`, in which `chosen` is selected. */
hid_t array_space(const struct store *store, int dims, struct box whole, struct box chosen);

/* The part of an array's checksum that some of its values make. */
uint64_t checksum_of_values(const struct array *array, struct range range, const void *values);

/* Over the root's attributes and over each dataset's name, shape and own checksum. */
bool checksum_of_root(struct store *store, uint64_t *checksum);

/* NULL if the draft has none of that name. */
const struct entry *draft_entry(const struct store *draft, const char *name);

/* ---- For the root, in a format. ---- */

/* Make the unfinished file, and open it as store->file. */
void store_create(struct store *store, const struct folder *folder, struct file file, int64_t bytes,
                  hid_t access);

/* For a dataset that gets its place at once, and that HDF5 leaves alone. The caller closes it. */
hid_t dataset_creation(const struct store *store);

/* The format of a draft as a store. */
void store_lay_out(struct target *target);
void store_commit(struct target *target);

/* ---- Collective. ---- */

/* Give the sink this rank's range of the entry, or those of the group that it begins. */
void entry_fetch(const struct entry *entry, struct sink *sink);

/* Give the sink this rank's range_share(), as its array 0. False if any rank could not. */
bool array_read_share(struct store *store, const struct array *array, struct sink *sink);

/* What the parts of a store share. */
#pragma once

#include "io/store.h"

#include <hdf5.h>

#define STORE_CHECKSUM "checksum"

struct store {
    char *path;
    hid_t file;
    const struct folder *folder; /* of one that is being written */
    struct file name;
    struct array *arrays; /* written so far */
    int array_count;
};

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

hid_t array_type(const struct array *array);

/* Read this rank's part chunk by chunk, hand it to array->copy if there is one, and add it to
 * *checksum if there is one. False if it cannot be read. */
bool array_read(const struct store *store, const struct array *array, uint64_t *checksum);

/* Over the root's attributes and over each dataset's name, shape and own checksum. */
bool checksum_of_root(struct store *store, uint64_t *checksum);

/* One HDF5 file of named attributes and distributed arrays, sealed with checksums.
 * Checkpoints and snapshots are stores; docs/output.md gives the format. */
#pragma once

#include "box.h"
#include "io/folder.h"

struct store;

/* A global array of 4- or 8-byte numbers, and the part of it that this rank holds. In the file the
 * axes run z, y, x. */
struct array {
    const char *name;
    int dims;
    int value_bytes;
    bool integers;
    int64_t shape[3];
    struct box part; /* may be empty */

    /* Copy the cells of `chunk`, which lies in `part`, between the owner and `host`, where they
     * are packed with x fastest. Chunks are small, so no rank needs host room for its part.
     * In writing, all ranks are called together, some with an empty chunk. */
    void (*copy)(void *owner, struct box chunk, void *host, bool to_host);
    void *owner;
};

/* Call before MPI starts. HDF5 would otherwise close files from inside MPI_Finalize, and crash on
 * one whose writing has failed. */
void store_prepare(void);

/* ---- Writing. Every call is collective, with the same attributes on all ranks. ---- */

struct store *store_create(const struct folder *folder, struct file file);
void store_put_integers(struct store *store, const char *name, const int64_t *values, int count);
void store_put_reals(struct store *store, const char *name, const double *values, int count);
void store_put_text(struct store *store, const char *name, const char *text);
void store_put_array(struct store *store, const struct array *array);

/* Seal, flush and close the store. Only then does it get its name. */
void store_commit(struct store *store);

/* The arrays put so far, without their owners. */
const struct array *store_arrays(const struct store *store, int *count);

/* ---- Reading. Each rank is on its own, except in store_find_damage(). ---- */

/* Any HDF5 file. NULL if the file is not one. */
struct store *store_open(const char *path);
void store_close(struct store *store);
const char *store_path(const struct store *store);

/* Check every checksum. Returns NULL, or what is wrong. Collective; a NULL store is damaged. */
const char *store_find_damage(struct store *store);

/* These end the run if the store has no such thing. The caller frees the text. */
void store_get_integers(struct store *store, const char *name, int64_t *values, int count);
void store_get_reals(struct store *store, const char *name, double *values, int count);
char *store_get_text(struct store *store, const char *name);
void store_get_array(struct store *store, const struct array *array);

bool store_has_attribute(struct store *store, const char *name);

/* Set the dims, shape and type of array->name. False unless that is a dataset of numbers with
 * 1 to 3 axes. */
bool store_describe_array(struct store *store, struct array *array);

/* The names of the datasets in the root, joined by ", ". The caller frees the text. */
char *store_list_arrays(struct store *store, int *count);

/* Such as "1.14.6". */
const char *store_library(void);

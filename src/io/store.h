/* Named attributes and distributed arrays, as one HDF5 file holds them, sealed with checksums.
 * Checkpoints and snapshots are stores; docs/output.md gives the format.
 *
 * Every call is collective, with the same attributes on all ranks. Only the root calls HDF5. */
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
     * are packed with x fastest. Chunks are small, so no rank needs host room for its part. Where
     * every rank's part is in one piece in the file, they are whole rows, unless a row is huge. */
    void (*copy)(void *owner, struct box chunk, void *host, bool to_host);
    void *owner;

    int owner_bytes;    /* a draft keeps its own copy of so many; with 0 it borrows the owner */
    const void *origin; /* if set, arrays of one name and origin share their room in a copy */
};

/* Call before MPI starts. HDF5 would otherwise close files from inside MPI_Finalize, and crash on
 * one whose writing has failed. */
void store_prepare(void);

/* Such as "1.14.6". */
const char *store_library(void);

/* ---- A draft says what a file is to hold. io/writer.h fetches its arrays, and writes it. ---- */

struct store *store_draft(const struct folder *folder, struct file file);

/* Of a file that is open for reading, which the draft takes. Only the root can read its attributes.
 */
struct store *store_draft_again(struct store *source);

/* Of all its arrays. Not collective. */
int64_t store_bytes(const struct store *draft);

void store_put_integers(struct store *store, const char *name, const int64_t *values, int count);
void store_put_reals(struct store *store, const char *name, const double *values, int count);
void store_put_text(struct store *store, const char *name, const char *text);
void store_put_array(struct store *store, const struct array *array);

/* Where fetched values go. A rank asks for room for some values of one array, counted as in the
 * file, fills it, and then says so. The room is pinned, if the driver allows. Not collective. */
struct sink {
    void *(*room)(struct sink *sink, int array, int64_t first, int64_t count);
    void (*take)(struct sink *sink);
};

/* Arrays that come in one go, and whose parts are each in one piece in the file. `fetch` is
 * collective, and gives the sink all of this rank's parts. The draft copies the owner. */
void store_put_group(struct store *store, const struct array arrays[], int count,
                     void (*fetch)(const void *owner, struct sink *sink), const void *owner,
                     int owner_bytes);

/* ---- Reading ---- */

/* Any HDF5 file. NULL if the file is not one. */
struct store *store_open(const char *path);

/* Also a draft, or NULL. */
void store_close(struct store *store);

/* Not collective. */
const char *store_path(const struct store *store);

/* Check every checksum. Returns NULL, or what is wrong. A NULL store is damaged. */
const char *store_find_damage(struct store *store);

/* These end the run if the store has no such thing. The caller frees the text. The attributes of a
 * draft can be read too, by any rank alone. */
void store_get_integers(struct store *store, const char *name, int64_t *values, int count);
void store_get_reals(struct store *store, const char *name, double *values, int count);
char *store_get_text(struct store *store, const char *name);

/* Each rank reads one range of the file, and passes on what others want of it. */
void store_get_array(struct store *store, const struct array *array);

bool store_has_attribute(struct store *store, const char *name);

/* Set the dims, shape and type of array->name. False unless that is a dataset of numbers with
 * 1 to 3 axes. */
bool store_describe_array(struct store *store, struct array *array);

/* The names of the datasets in the root, joined by ", ". The caller frees the text. */
char *store_list_arrays(struct store *store, int *count);

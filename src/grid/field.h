/* A scalar field on a grid, in device memory. Calls work in the main stream and wait for it. */
#pragma once

#include "base/memory.h"
#include "grid/grid.h"
#include "io/store.h"

struct field {
    const struct grid *grid; /* borrowed */
    struct buffer values;
};

struct field field_create(const struct grid *grid);
void field_destroy(struct field *field);

/* Ghost cells too. */
void field_assign(struct field *to, const struct field *from);

/* `host` holds the cells of the box with x fastest, in the field's precision. */
void field_download(const struct field *field, struct box box, void *host);
void field_upload(struct field *field, struct box box, const void *host);

/* Give each cell of this rank's rim the value of the owned cell next to it. */
void field_extend_to_rim(struct field *field, int axis, int side);

/* Save or load the cells `whole` of the field as one array of a store, of which this rank has
 * `part`. Saving is collective. */
void field_save(const struct field *field, struct box whole, struct box part, struct store *store,
                const char *name);
void field_load(struct field *field, struct box whole, struct box part, struct store *store,
                const char *name);

/* The rest is collective. */

struct field_statistics {
    double lowest, highest;
    double mean, weighted_mean; /* sums over the number of cells in the grid */
    int64_t not_finite;
};

/* Over a box on each rank. `bound` is about the largest size of a value, and one far beyond it
 * fails the run. */
struct field_statistics field_weigh(const struct field *field, struct box box,
                                    struct grid_weights weights, double bound);

/* Over the owned cells, without weights; and the same without a mean. */
struct field_statistics field_measure(const struct field *field, double bound);
struct field_statistics field_range(const struct field *field);

uint64_t field_digest(const struct field *field);

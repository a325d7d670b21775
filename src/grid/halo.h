/* Refreshes the ghost cells of the fields on a grid. */
#pragma once

#include "grid/field.h"
#include "parallel/transport.h"

struct halo;

struct halo *halo_create(const struct grid *grid, enum transport transport);
void halo_destroy(struct halo *halo);

/* About the most device memory that a halo takes, on any rank with a box of this size. */
int64_t halo_device_bytes(const struct grid *grid);

/* Whether any ghost cell comes from another rank. */
bool halo_has_peers(const struct halo *halo);

/* Start, after the work now in `stream`. Collective. Until halo_end() returns, owned cells are
 * read-only and ghost cells are off limits. One exchange at a time. */
void halo_begin(struct halo *halo, struct field *field, enum stream stream);

/* Wait for the messages. Later work in the same stream may read the ghost cells. Collective. */
void halo_end(struct halo *halo);

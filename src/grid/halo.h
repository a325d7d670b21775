/* Refreshes the ghost cells of the fields on a grid. */
#pragma once

#include "grid/field.h"
#include "grid/halo_plan.h"
#include "parallel/exchange.h"

struct halo *halo_create(const struct grid *grid);

/* For other pieces, which it frees. They must have no more neighbours than an exchange has links.
 */
struct halo *halo_of_pieces(const struct grid *grid, struct halo_pieces sent,
                            struct halo_pieces received);
void halo_destroy(struct halo *halo);

/* About the most device memory that a halo takes, on any rank with a box of this size. */
int64_t halo_device_bytes(const struct grid *grid);

/* The exchange that refreshes a field, which the caller must run next. Collective. */
struct exchange halo_exchange(const struct halo *halo, struct field *field);

/* All of it in the main stream, for arrays with the grid's layout and values of any size. */
void halo_refresh(const struct halo *halo, void *const arrays[], int count, int value_bytes,
                  struct gate gate);

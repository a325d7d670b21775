/* Refreshes the ghost cells of the fields on a grid. */
#pragma once

#include "grid/field.h"
#include "parallel/exchange.h"

struct halo *halo_create(const struct grid *grid);
void halo_destroy(struct halo *halo);

/* About the most device memory that a halo takes, on any rank with a box of this size. */
int64_t halo_device_bytes(const struct grid *grid);

/* The exchange that refreshes a field, which the caller must run next. Collective. */
struct exchange halo_exchange(const struct halo *halo, struct field *field);

/* Packing and reductions of grid fields. */
#include "cells.h"
#include "grid_kernels.h"
#include "physics/hash.h"

#include <string.h>

/* Below this many cells, waking the other threads costs more than it saves. */
enum { THREADED_CELLS = 16384 };

static void copy_row(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                     int64_t count, int real_bytes)
{
    if (to_stride == 1 && from_stride == 1) {
        memcpy(to, from, (size_t)(count * real_bytes));
        return;
    }
    for (int64_t x = 0; x < count; x++)
        memcpy(to + x * to_stride * real_bytes, from + x * from_stride * real_bytes,
               (size_t)real_bytes);
}

static void copy_pieces(char *to, const char *from, const struct grid_pieces *list, bool packing)
{
    const int bytes = list->real_bytes;
#pragma omp parallel if (list->most_cells >= THREADED_CELLS)
    for (int index = 0; index < list->count; index++) {
        const struct grid_piece *piece = &list->pieces[index];
#pragma omp for collapse(2) nowait
        for (int64_t z = 0; z < piece->size[2]; z++)
            for (int64_t y = 0; y < piece->size[1]; y++) {
                const int64_t row = piece->first + y * piece->stride[1] + z * piece->stride[2];
                const int64_t packed = piece->packed + cell_number(piece->size, 0, y, z);
                if (packing)
                    copy_row(to + packed * bytes, 1, from + row * bytes, piece->stride[0],
                             piece->size[0], bytes);
                else
                    copy_row(to + row * bytes, piece->stride[0], from + packed * bytes, 1,
                             piece->size[0], bytes);
            }
    }
}

void grid_pack(void *buffer, const void *field, const struct grid_pieces *list, enum stream stream)
{
    (void)stream;
    copy_pieces(buffer, field, list, true);
}

void grid_unpack(void *field, const void *buffer, const struct grid_pieces *list,
                 enum stream stream)
{
    (void)stream;
    copy_pieces(field, buffer, list, false);
}

struct summary grid_summarize(const struct grid_layout *grid, const void *field, double scale)
{
    struct summary total = summary_empty();
#pragma omp parallel
    {
        struct summary mine = summary_empty();
#pragma omp for collapse(2) nowait
        FOR_EACH_CELL(grid->owned, x, y, z)
        summary_add(&mine, grid_get(grid, field, grid_offset(grid, x, y, z)), scale);
#pragma omp critical
        summary_merge(&total, &mine);
    }
    return total;
}

uint64_t grid_digest(const struct grid_layout *grid, const void *field)
{
    uint64_t digest = 0;
#pragma omp parallel for collapse(2) reduction(+ : digest)
    FOR_EACH_CELL(grid->owned, x, y, z)
    digest += hash_entry((uint64_t)cell_number(grid->shape, x, y, z),
                         hash_bits(field, grid->real_bytes, grid_offset(grid, x, y, z)));
    return digest;
}

/* Reductions of grid fields. */
#include "cells.h"
#include "grid_kernels.h"
#include "physics/grid_hashes.h"

/* The sums are kept as separate numbers, so that the compiler can give each a vector. */
static inline __attribute__((always_inline)) void
summarize_row(struct grid_sums *sums, const void *row, int real_bytes, int64_t count,
              const double *factors, double row_weight, double scale)
{
    double lowest = HUGE_VAL, highest = -HUGE_VAL;
    int64_t not_finite = 0, a = 0, b = 0, c = 0, p = 0, q = 0, r = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest)                                  \
    reduction(+ : not_finite, a, b, c, p, q, r)
    for (int64_t x = 0; x < count; x++) {
        const double value =
            real_bytes == sizeof(double) ? ((const double *)row)[x] : ((const float *)row)[x];
        const int64_t plain = exact_sum_integer(value, scale);
        const int64_t weighted =
            factors ? exact_sum_integer(value * (factors[x] * row_weight), scale) : 0;
        lowest = value < lowest ? value : lowest;
        highest = value > highest ? value : highest;
        not_finite += !(fabs(value) < INFINITY);
        a += exact_sum_limb(plain, 0), p += exact_sum_limb(weighted, 0);
        b += exact_sum_limb(plain, 1), q += exact_sum_limb(weighted, 1);
        c += exact_sum_limb(plain, 2), r += exact_sum_limb(weighted, 2);
    }
    grid_sums_merge(sums,
                    &(struct grid_sums){{lowest, highest, {{a, b, c}}, not_finite}, {{p, q, r}}});
}

struct grid_sums grid_summarize(const struct grid_layout *grid, const void *field, struct box box,
                                struct grid_weights weights, double scale)
{
    device_wait(STREAM_MAIN);
    const int64_t count = box_size(box, 0);
    const double *const *factor = weights.factor;
    struct grid_sums total = {.cells = summary_empty()};
#pragma omp parallel
    {
        struct grid_sums mine = {.cells = summary_empty()};
#pragma omp for collapse(2) nowait
        for (int64_t z = box.lo[2]; z < box.hi[2]; z++)
            for (int64_t y = box.lo[1]; y < box.hi[1]; y++) {
                const char *row =
                    (const char *)field + grid_offset(grid, box.lo[0], y, z) * grid->real_bytes;
                const double weight =
                    factor[0] ? factor[1][y - box.lo[1]] * factor[2][z - box.lo[2]] : 0;
                if (grid->real_bytes == sizeof(double))
                    summarize_row(&mine, row, sizeof(double), count, factor[0], weight, scale);
                else
                    summarize_row(&mine, row, sizeof(float), count, factor[0], weight, scale);
            }
#pragma omp critical
        grid_sums_merge(&total, &mine);
    }
    return total;
}

uint64_t grid_digest(const struct grid_layout *grid, const void *field)
{
    device_wait(STREAM_MAIN);
    uint64_t digest = 0;
#pragma omp parallel for collapse(2) reduction(+ : digest)
    FOR_EACH_CELL(grid->owned, x, y, z)
    {
        const int64_t cell[3] = {x, y, z};
        digest += grid_hash(grid, field, cell, cell);
    }
    return digest;
}

uint64_t grid_balance_ghosts(const struct grid_layout *grid, const void *field, struct box box,
                             const struct grid_copies *copies)
{
    device_wait(STREAM_MAIN);
    uint64_t balance = 0;
#pragma omp parallel for collapse(2) reduction(+ : balance)
    FOR_EACH_CELL(box, x, y, z)
    balance += grid_ghost_term(grid, field, copies, (const int64_t[3]){x, y, z});
    return balance;
}

/* The check of C against double precision, in n^2 operations.
 *
 * After k products, C = beta^k C0 + alpha (1 + beta + ... + beta^(k-1)) A B. Both sides are
 * multiplied by a vector. The right side is drawn afresh from the generator, so it owes nothing to
 * the stored matrices, the exchange or the product's kernel. */
#include "workloads/sgemm/state.h"

#include "parallel/reduce.h"
#include "physics/hash.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

/* Between 1 and 2 in size, so that no column counts for little. */
static double weight_of(int64_t column)
{
    const uint64_t bits = hash_entry((uint64_t)column, 0);
    return (bits & 1 ? -1 : 1) * (1 + (double)(bits >> 11) * 0x1p-53);
}

/* The caller frees it. */
static double *download_result(const struct sgemm_check *check)
{
    double *result = memory_alloc(check->result.bytes, 1);
    buffer_download(result, &check->result);
    return result;
}

struct sgemm_check sgemm_check_create(const struct sgemm *sgemm)
{
    const struct grid_layout *rows = &sgemm->rows.layout;
    const int64_t word = sizeof(double);
    double *weights = memory_alloc(sgemm->size, word), squares = 0;
    for (int64_t column = 0; column < sgemm->size; column++) {
        weights[column] = weight_of(column);
        squares += weights[column] * weights[column];
    }
    struct sgemm_check check = {
        .weights = buffer_upload(weights, sgemm->size * word),
        .result = buffer_create(MEMORY_DEVICE, max64(box_size(rows->owned, 1), 1) * word),
        .weight_norm = sqrt(squares)};
    free(weights);

    sgemm_drawn_times_vector(rows, SGEMM_C, sgemm->seed, check.weights.data, check.result.data);
    check.of_first_c = download_result(&check);

    struct grid_layout whole = *rows;
    whole.owned = box_of_shape(whole.shape);
    struct buffer of_b = buffer_create(MEMORY_DEVICE, sgemm->size * word);
    sgemm_drawn_times_vector(&whole, SGEMM_B, sgemm->seed, check.weights.data, of_b.data);
    sgemm_drawn_times_vector(rows, SGEMM_A, sgemm->seed, of_b.data, check.result.data);
    check.of_ab = download_result(&check);
    buffer_destroy(&of_b);
    return check;
}

void sgemm_check_destroy(struct sgemm_check *check)
{
    buffer_destroy(&check->weights);
    buffer_destroy(&check->result);
    free(check->of_first_c);
    free(check->of_ab);
}

static double geometric_sum(double ratio, double terms)
{
    return ratio == 1 ? terms : (1 - pow(ratio, terms)) / (1 - ratio);
}

/* At least ten times the typical rounding error of an entry. In units of u = 2^-24, a sum of n
 * terms is off by about n / 10, and adding it to C costs under 0.3 times the scale of C's parts,
 * which is 1 for C0 and sqrt(n) for A B. Later products multiply each error by beta. FLT_MIN is for
 * underflow. */
static double entry_tolerance(const struct sgemm *sgemm)
{
    const double n = (double)sgemm->size, k = (double)sgemm->step, beta = fabsf(sgemm->beta);
    const double kept = geometric_sum(beta, k);
    const double units =
        3 * k * pow(beta, k) + fabsf(sgemm->alpha) * kept * (n + 3 * kept * sqrt(n));
    return 0x1p-24 * units + FLT_MIN;
}

void sgemm_measure(const void *self, struct measurement *measurement)
{
    const struct sgemm *sgemm = self;
    const struct sgemm_check *check = &sgemm->check;
    const struct grid_layout *rows = &sgemm->rows.layout;
    const double k = (double)sgemm->step, of_first_c = pow(sgemm->beta, k);
    const double of_ab = sgemm->alpha * geometric_sum(sgemm->beta, k);

    sgemm_times_vector(rows, sgemm->c.values.data, check->weights.data, check->result.data);
    double *found = download_result(check);
    double worst = 0;
    int64_t worst_row = 0;
    for (int64_t row = 0; row < box_size(rows->owned, 1); row++) {
        const double wanted = of_first_c * check->of_first_c[row] + of_ab * check->of_ab[row];
        const double error = isnan(found[row]) ? INFINITY : fabs(found[row] - wanted);
        worst_row = error > worst ? rows->owned.lo[1] + row : worst_row;
        worst = fmax(worst, error);
    }
    free(found);
    const double of_all = reduce_max(worst), limit = entry_tolerance(sgemm);
    worst_row = reduce_min(worst == of_all ? worst_row : INT64_MAX);

    const struct field_statistics entries =
        field_measure(&sgemm->c, fabs(of_first_c) + fabs(of_ab) * (double)sgemm->size);
    measurement_observe(measurement, "mean_entry", entries.mean);
    measurement_observe(measurement, "largest_entry", fmax(-entries.lowest, entries.highest));
    measurement_check(measurement, "product", of_all / check->weight_norm, limit);
    measurement_count(measurement, sgemm->step);
    if (measurement_failure(measurement))
        measurement_explain(measurement, "The worst is row %" PRId64 " of C, on rank %" PRId64 ".",
                            worst_row, decomposition_owner(&sgemm->by_rows, 1, worst_row));
}

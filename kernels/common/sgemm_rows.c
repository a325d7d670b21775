/* Making matrices and checking them, one row per thread. */
#include "each.h"
#include "philox.h"
#include "sgemm_kernels.h"

struct row_job {
    struct grid_layout grid;
    float *entries; /* NULL for a matrix that is drawn and not stored */
    enum sgemm_matrix matrix;
    uint32_t seed;
    const double *vector;
    double *result;
};

KERNEL_INLINE float draw_entry(const struct row_job *job, int64_t x, int64_t y)
{
    const struct random_words words =
        random_draw(job->seed, RANDOM_SGEMM_ENTRY, (uint64_t)cell_number(job->grid.shape, x, y, 0),
                    job->matrix);
    return (float)(words.word[0] >> 8) * 0x1p-23F - 1;
}

KERNEL_INLINE void fill_row(const struct row_job *job, int32_t row)
{
    const int64_t y = job->grid.owned.lo[1] + row;
    for (int64_t x = job->grid.owned.lo[0]; x < job->grid.owned.hi[0]; x++)
        job->entries[grid_offset(&job->grid, x, y, 0)] = draw_entry(job, x, y);
}

void sgemm_fill(const struct grid_layout *grid, float *entries, enum sgemm_matrix matrix,
                uint32_t seed)
{
    const struct row_job job = {*grid, entries, matrix, seed, NULL, NULL};
    FOR_EACH(fill_row, &job, box_size(grid->owned, 1), STREAM_MAIN);
}

KERNEL_INLINE void multiply_row(const struct row_job *job, int32_t row)
{
    const int64_t first = job->grid.owned.lo[0], y = job->grid.owned.lo[1] + row;
    double sum = 0;
    for (int64_t x = first; x < job->grid.owned.hi[0]; x++) {
        const float entry =
            job->entries ? job->entries[grid_offset(&job->grid, x, y, 0)] : draw_entry(job, x, y);
        sum = fma((double)entry, job->vector[x - first], sum);
    }
    job->result[row] = sum;
}

void sgemm_times_vector(const struct grid_layout *grid, const float *entries, const double *vector,
                        double *result)
{
    const struct row_job job = {*grid, (float *)entries, SGEMM_C, 0, vector, result};
    FOR_EACH(multiply_row, &job, box_size(grid->owned, 1), STREAM_MAIN);
}

void sgemm_drawn_times_vector(const struct grid_layout *grid, enum sgemm_matrix matrix,
                              uint32_t seed, const double *vector, double *result)
{
    const struct row_job job = {*grid, NULL, matrix, seed, vector, result};
    FOR_EACH(multiply_row, &job, box_size(grid->owned, 1), STREAM_MAIN);
}

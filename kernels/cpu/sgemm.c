/* The matrix product. A thread packs a strip of B's columns, and goes down C with it in tiles that
 * fit the vector registers. */
#include "physics/sgemm.h"
#include "queue.h"
#include "scratch.h"
#include "sgemm_kernels.h"

#include <omp.h>

enum { TILE_ROWS = 6, TILE_COLUMNS = 16 };

typedef float tile_row[TILE_COLUMNS];

/* Past the last row, a tile repeats it and stores nothing. */
static void multiply_tile(const struct sgemm_product *job, tile_row strip[], int64_t first_row,
                          int64_t first_column)
{
    const float *a[TILE_ROWS];
    for (int row = 0; row < TILE_ROWS; row++)
        a[row] = job->a + min64(first_row + row, job->rows - 1) * job->a_pitch;

    tile_row sum[TILE_ROWS] = {{0}};
    for (int64_t k = 0; k < job->depth; k++)
#pragma GCC unroll 6
        for (int row = 0; row < TILE_ROWS; row++)
#pragma omp simd
            for (int column = 0; column < TILE_COLUMNS; column++)
                sum[row][column] = sgemm_add_term(sum[row][column], a[row][k], strip[k][column]);

    for (int row = 0; row < min64(TILE_ROWS, job->rows - first_row); row++) {
        float *c = job->c + (first_row + row) * job->c_pitch + first_column;
        for (int column = 0; column < min64(TILE_COLUMNS, job->columns - first_column); column++)
            c[column] = sgemm_entry(job->alpha, sum[row][column], job->beta, c[column]);
    }
}

static void multiply(const void *argument)
{
    const struct sgemm_product *product = argument;
    tile_row *strips = scratch_per_thread(product->depth * (int64_t)sizeof(tile_row));
#pragma omp parallel for schedule(static)
    for (int64_t first = 0; first < product->columns; first += TILE_COLUMNS) {
        tile_row *strip = strips + omp_get_thread_num() * product->depth;
        for (int64_t k = 0; k < product->depth; k++)
            for (int64_t x = first; x < first + TILE_COLUMNS; x++)
                strip[k][x - first] =
                    x < product->columns ? product->b[k * product->b_pitch + x] : 0;
        for (int64_t row = 0; row < product->rows; row += TILE_ROWS)
            multiply_tile(product, strip, row, first);
    }
}

void sgemm_own(const struct sgemm_product *product)
{
    queue_call(multiply, product, sizeof *product, STREAM_MAIN);
}

struct sgemm_library sgemm_vendor(void)
{
    return (struct sgemm_library){0};
}

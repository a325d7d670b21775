/* The textbook product of matrices, for the CPU: a row of C for each item. */
#include "each.h"
#include "physics/sgemm.h"
#include "variant_kernels.h"

KERNEL_INLINE void multiply_row(const struct sgemm_product *p, int32_t row)
{
    for (int64_t column = 0; column < p->columns; column++) {
        float sum = 0;
        for (int64_t k = 0; k < p->depth; k++)
            sum = sgemm_add_term(sum, p->a[row * p->a_pitch + k], p->b[k * p->b_pitch + column]);
        float *c = &p->c[row * p->c_pitch + column];
        *c = sgemm_entry(p->alpha, sum, p->beta, *c);
    }
}

void sgemm_plain(const struct sgemm_product *product)
{
    FOR_EACH(multiply_row, product, product->rows, STREAM_MAIN);
}

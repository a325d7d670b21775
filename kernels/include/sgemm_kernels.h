/* Kernels for matrices of floats in device memory. All work in the main stream. */
#pragma once

#include "grid_kernels.h"

/* Rows start at multiples of this many values, and kernels may read and write the padding. */
enum { SGEMM_ROW_ALIGNMENT = 4 };

/* C = alpha A B + beta C. The matrices are stored by rows, `pitch` values apart. */
struct sgemm_product {
    int64_t rows, columns, depth; /* C is rows x columns, and A is rows x depth; none is 0 */
    float alpha, beta;
    const float *a, *b;
    float *c;
    int64_t a_pitch, b_pitch, c_pitch;
};

/* As physics/sgemm.h says, so that the bits do not depend on how a product is cut up. */
C_LINKAGE void sgemm_own(const struct sgemm_product *product);

/* The vendor's library: its name, or NULL if the build has none; and its product, which may be
 * called between opening and closing it. */
struct sgemm_vendor {
    const char *name;
    void (*open)(void);
    void (*multiply)(const struct sgemm_product *product);
    void (*close)(void);
};

C_LINKAGE struct sgemm_vendor sgemm_vendor(void);

/* The values are part of the Philox counter: changing one changes results. */
enum sgemm_matrix { SGEMM_A = 0, SGEMM_B = 1, SGEMM_C = 2, SGEMM_MATRICES };

/* Set the owned entries to numbers that are uniform in [-1, 1). */
C_LINKAGE void sgemm_fill(const struct grid_layout *grid, float *entries, enum sgemm_matrix matrix,
                          uint32_t seed);

/* The owned block times a vector, in double precision. `weights` has a value for each owned
 * column, and `sums` gets one for each owned row. */
C_LINKAGE void sgemm_row_sums(const struct grid_layout *grid, const float *entries,
                              const double *weights, double *sums);

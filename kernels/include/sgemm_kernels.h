/* Kernels for matrices of floats in device memory. A matrix is a 2-D field whose x counts columns.
 * All work in the main stream. */
#pragma once

#include "grid_kernels.h"

/* Rows start at multiples of this many values. Kernels may read and write a row up to the next. */
enum { SGEMM_ROW_ALIGNMENT = 4 };

/* Launches have at most 65535 rows of tiles. */
enum { SGEMM_MAX_SIZE = 1000000 };

/* C = alpha A B + beta C. The matrices are stored by rows, `pitch` values apart. */
struct sgemm_product {
    int64_t rows, columns, depth; /* C is rows x columns, and A is rows x depth; none is 0 */
    float alpha, beta;
    const float *a, *b;
    float *c;
    int64_t a_pitch, b_pitch, c_pitch;
};

/* Rounds as physics/sgemm.h says, so the bits do not depend on how C is cut up. */
C_LINKAGE void sgemm_own(const struct sgemm_product *product);

/* The vendor's library: its name, or NULL if the build has none; and its product, which may be
 * called between opening and closing it. */
struct sgemm_library {
    const char *name;
    void (*open)(void);
    void (*multiply)(const struct sgemm_product *product);
    void (*close)(void);
};

C_LINKAGE struct sgemm_library sgemm_vendor(void);

/* The values are part of the Philox counter: changing one changes results. */
enum sgemm_matrix { SGEMM_A = 0, SGEMM_B = 1, SGEMM_C = 2 };

/* Set the owned entries to numbers that are uniform in [-1, 1). */
C_LINKAGE void sgemm_fill(const struct grid_layout *grid, float *entries, enum sgemm_matrix matrix,
                          uint32_t seed);

/* The owned block times a vector, in double precision. `vector` has a value for each owned column,
 * and `result` gets one for each owned row. */
C_LINKAGE void sgemm_times_vector(const struct grid_layout *grid, const float *entries,
                                  const double *vector, double *result);

/* The same for the block that sgemm_fill() would make, which needs no memory. */
C_LINKAGE void sgemm_drawn_times_vector(const struct grid_layout *grid, enum sgemm_matrix matrix,
                                        uint32_t seed, const double *vector, double *result);

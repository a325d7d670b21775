/* Other kernels for the heart of a workload, to read, to copy and to beat. The run's checks and its
 * digest say whether one is right. variants/variants.def lists them. */
#pragma once

#include "heat_kernels.h"
#include "md_kernels.h"
#include "sgemm_kernels.h"
#include "sph_kernels.h"

/* One step of heat_advance(), on a box that is not empty. */
typedef void heat_variant(const struct heat_problem *problem, void *next, const void *u,
                          struct box cells, enum stream queue);

typedef void sgemm_variant(const struct sgemm_product *product);

/* Store the Lennard-Jones forces, energies and virials of some rows, unless the gate is closed. */
typedef void lj_variant(const struct md_pairs *pairs, int64_t rows, enum stream queue);

/* As `rates` in struct sph_kernels. */
typedef void sph_variant(const struct sph_pass *pass, int64_t rows, enum stream queue);

/* It has the kernel of one workload. Those of particles are in double and in mixed precision. */
struct variant {
    const char *name, *workload;
    heat_variant *heat;
    sgemm_variant *sgemm;
    lj_variant *lj[2];
    sph_variant *sph[2];
};

/* Ends with an entry that has no name. */
C_LINKAGE const struct variant *variants_listed(void);

#define DECLARE_heat(name) C_LINKAGE heat_variant heat_##name;
#define DECLARE_sgemm(name) C_LINKAGE sgemm_variant sgemm_##name;
#define DECLARE_lj(name)                                                                           \
    C_LINKAGE lj_variant lj_##name##_double;                                                       \
    C_LINKAGE lj_variant lj_##name##_mixed;
#define DECLARE_sph(name)                                                                          \
    C_LINKAGE sph_variant sph_##name##_double;                                                     \
    C_LINKAGE sph_variant sph_##name##_mixed;

#ifdef MINIAPP_ON_CPU
#define GPU_VARIANT(workload, name)
#else
#define GPU_VARIANT VARIANT
#endif

#define VARIANT(workload, name) DECLARE_##workload(name)
#include "variants/variants.def"
#undef VARIANT

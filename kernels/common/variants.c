#include "variant_kernels.h"

/* clang-format off */
#define ENTRY_heat(name) {#name, "heat", heat_##name, NULL, {NULL}, {NULL}},
#define ENTRY_sgemm(name) {#name, "sgemm", NULL, sgemm_##name, {NULL}, {NULL}},
#define ENTRY_lj(name) {#name, "md", NULL, NULL, {lj_##name##_double, lj_##name##_mixed}, {NULL}},
#define ENTRY_sph(name) {#name, "sph", NULL, NULL, {NULL}, {sph_##name##_double, sph_##name##_mixed}},
/* clang-format on */
#define VARIANT(workload, name) ENTRY_##workload(name)

const struct variant *variants_listed(void)
{
    static const struct variant all[] = {
#include "variants/variants.def"
        {NULL, NULL, NULL, NULL, {NULL}, {NULL}}};
    return all;
}

/* The peak rates of this rank's cores. */
#include "probe_kernels.h"

#include <math.h>
#include <omp.h>
#include <string.h>

void probe_copy(void *to, const void *from, int64_t bytes)
{
#pragma omp parallel
    {
        const int64_t first = bytes * omp_get_thread_num() / omp_get_num_threads();
        const int64_t end = bytes * (omp_get_thread_num() + 1) / omp_get_num_threads();
        memcpy((char *)to + first, (const char *)from + first, (size_t)(end - first));
    }
}

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

/* Enough independent chains to hide the latency, and few enough for the registers. */
enum { CHAINS = 12, LINKS = 1 << 19 };

#define PRAGMA(text) _Pragma(#text)

/* Returns a sum that depends on every operation. */
#define DEFINE_CHAINS(name, real, fused)                                                           \
    static double name(real factor)                                                                \
    {                                                                                              \
        enum { LANES = VECTOR_BYTES / sizeof(real) };                                              \
        real chains[CHAINS][LANES], total = 0;                                                     \
        for (int at = 0; at < CHAINS * LANES; at++)                                                \
            chains[at / LANES][at % LANES] = (real)at;                                             \
        for (int link = 0; link < LINKS; link++) {                                                 \
            PRAGMA(GCC unroll 12)                                                                  \
            for (int chain = 0; chain < CHAINS; chain++) {                                         \
                PRAGMA(omp simd simdlen(LANES))                                                    \
                for (int lane = 0; lane < LANES; lane++)                                           \
                    chains[chain][lane] = fused(chains[chain][lane], factor, 1);                   \
            }                                                                                      \
        }                                                                                          \
        for (int at = 0; at < CHAINS * LANES; at++)                                                \
            total += chains[at / LANES][at % LANES];                                               \
        return total;                                                                              \
    }

DEFINE_CHAINS(chains_of_floats, float, fmaf)
DEFINE_CHAINS(chains_of_doubles, double, fma)

double probe_multiply_add(bool single_precision, double *sink)
{
    const double lanes = VECTOR_BYTES / (double)(single_precision ? sizeof(float) : sizeof(double));
    double total = 0, operations = 0;
#pragma omp parallel reduction(+ : total, operations)
    {
        total += single_precision ? chains_of_floats(0.999F) : chains_of_doubles(0.999);
        operations += 2 * lanes * CHAINS * LINKS;
    }
    *sink = total;
    return operations;
}

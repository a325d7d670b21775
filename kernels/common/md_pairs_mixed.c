/* Pairs in single precision, from the points: one 16-byte load per neighbour. */
#include "each.h"
#include "md_kernels.h"

typedef float real;
#define real_fma fmaf
#define real_sqrt sqrtf
#define real_reciprocal reciprocal_float

typedef struct point site;

KERNEL_INLINE site site_of(const struct md_atoms *atoms, int32_t i, bool typed)
{
    (void)typed;
    return atoms->view.point[i];
}

KERNEL_INLINE real separation(const struct md_atoms *atoms, const site *a, const site *b, int axis)
{
    return point_ticks_apart(a, b, axis) * (float)atoms->view.space.tick;
}

#include "md_pairs.h"

void md_pairs_mixed(const struct md_pairs *pairs, enum md_pass pass, int64_t rows,
                    enum stream stream)
{
    run_pass(pairs, pass, rows, stream);
}

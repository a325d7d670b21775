/* Pairs in double precision, from the positions. */
#include "each.h"
#include "md_kernels.h"

typedef double real;
#define real_fma fma
#define real_sqrt sqrt
#define real_reciprocal reciprocal_double

typedef struct {
    double at[3];
    int32_t type;
} site;

KERNEL_INLINE site site_of(const struct md_atoms *atoms, int32_t i, bool typed)
{
    const struct particle_view *view = &atoms->view;
    const site atom = {{view->position[0][i], view->position[1][i], view->position[2][i]},
                       typed ? view->point[i].type : 0};
    return atom;
}

KERNEL_INLINE real separation(const struct md_atoms *atoms, const site *a, const site *b, int axis)
{
    (void)atoms;
    return a->at[axis] - b->at[axis];
}

#include "md_pairs.h"

void md_pairs_double(const struct md_pairs *pairs, enum md_pass pass, int64_t rows,
                     enum stream stream)
{
    run_pass(pairs, pass, rows, stream);
}

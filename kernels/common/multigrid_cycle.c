/* The kernels of a multigrid cycle. */
#include "physics/multigrid.h"

DEFINE_EACH_CELL(each_relax_first, relax_first, struct multigrid_level)
DEFINE_EACH_OF_COLOUR(each_relax, relax, struct multigrid_level)

void multigrid_relax_first(const struct multigrid_level *level, struct gate gate)
{
    each_relax_first(level, cells_owned(&level->grid, gate));
}

void multigrid_relax(const struct multigrid_level *level, enum colour colour, struct gate gate)
{
    struct cell_launch cells = cells_owned(&level->grid, gate);
    cells.colour = colour;
    each_relax(level, cells);
}

struct transfer_job {
    struct multigrid_level fine, coarse;
};

KERNEL_INLINE struct transfer_form form_of(const struct multigrid_level *fine)
{
    const struct transfer_form form = {fine->axis, fine->smooths, true};
    return form;
}

/* A core's vector lanes need to know the form. On a GPU one kernel does for all. */
#define DEFINE_TRANSFER(name, transfer, ...)                                                       \
    KERNEL_INLINE void name##_at(const struct transfer_job *job, struct cell cell)                 \
    {                                                                                              \
        const struct transfer_form form = __VA_ARGS__;                                             \
        transfer(&job->fine, &job->coarse, cell, form);                                            \
    }                                                                                              \
    DEFINE_EACH_CELL(name, name##_at, struct transfer_job)

DEFINE_TRANSFER(restrict_any, restrict_to, form_of(&job->fine))
DEFINE_TRANSFER(prolong_any, prolong, form_of(&job->fine))

typedef void transfer_kernel(const struct transfer_job *job, struct cell_launch cells);

#ifdef EACH_HAS_LANES
#define DEFINE_FORMS(transfer)                                                                     \
    DEFINE_TRANSFER(transfer##_x, transfer, {0, false, false})                                     \
    DEFINE_TRANSFER(transfer##_y, transfer, {1, false, false})                                     \
    DEFINE_TRANSFER(transfer##_smooth_x, transfer, {0, true, false})                               \
    DEFINE_TRANSFER(transfer##_smooth_y, transfer, {1, true, false})                               \
    DEFINE_TRANSFER(transfer##_smooth_z, transfer, {2, true, false})                               \
    static transfer_kernel *const transfer##_forms[2][3] = {                                       \
        {transfer##_x, transfer##_y, NULL},                                                        \
        {transfer##_smooth_x, transfer##_smooth_y, transfer##_smooth_z}};
#else
#define DEFINE_FORMS(transfer) static transfer_kernel *const transfer##_forms[2][3] = {};
#endif

DEFINE_FORMS(restrict_to)
DEFINE_FORMS(prolong)

void multigrid_restrict(const struct multigrid_level *fine, const struct multigrid_level *coarse,
                        struct box box, struct gate gate)
{
    const struct transfer_job job = {*fine, *coarse};
    const bool seams =
        level_has_seam(fine, 0) || level_has_seam(fine, 1) || level_has_seam(fine, 2);
    transfer_kernel *special = restrict_to_forms[fine->smooths][fine->axis];
    struct cell_launch cells = cells_owned(&coarse->grid, gate);
    cells.box = box;
    (special && !seams ? special : restrict_any)(&job, cells);
}

void multigrid_prolong(const struct multigrid_level *fine, const struct multigrid_level *coarse,
                       struct gate gate)
{
    const struct transfer_job job = {*fine, *coarse};
    transfer_kernel *special = prolong_forms[fine->smooths][fine->axis];
    (special ? special : prolong_any)(&job, cells_owned(&fine->grid, gate));
}

/* Heat in several materials: the explicit step, which runs at the speed of memory.
 *
 * A thread takes a patch of two columns by a few rows, and starts all its loads together. Nearly
 * every patch lies within one material, and then looks up its links only once. */
#include "physics/volumes.h"

enum { ROWS_2D = 4, ROWS_3D = 2 };

SHARED_INLINE int patch_rows(int dims)
{
    return dims == 2 ? ROWS_2D : ROWS_3D;
}

/* Of two cells in a row, in one access. */
struct __attribute__((aligned(16))) two_values {
    double of[2];
};

typedef uint16_t __attribute__((may_alias)) two_materials;

struct step_job {
    struct volume_model model;
    double *next;
    const double *u;
    struct box box;
    int32_t first_x; /* of the first patch, which is aligned and so may begin before the box */
};

KERNEL_INLINE double stepped(const struct volume_model *model, struct cell cell,
                             const struct star *u)
{
    return fma(material_of(model, cell)->gain, star_heating(model, cell, u), u->centre);
}

/* Of the two cells from `at` on. */
KERNEL_INLINE void load_stars(const struct step_job *job, int dims, int64_t at,
                              struct star stars[2])
{
    const struct two_values centre = *(const struct two_values *)(job->u + at);
    stars[0].beyond[0][0] = job->u[at - 1];
    stars[0].centre = stars[1].beyond[0][0] = centre.of[0];
    stars[1].centre = stars[0].beyond[0][1] = centre.of[1];
    stars[1].beyond[0][1] = job->u[at + 2];
    UNROLL
    for (int face = 2; face < 6; face++)
        if (face < 2 * dims) {
            const int64_t there = neighbour_of(&job->model, at, face / 2, face % 2);
            const struct two_values values = *(const struct two_values *)(job->u + there);
            stars[0].beyond[face / 2][face % 2] = values.of[0];
            stars[1].beyond[face / 2][face % 2] = values.of[1];
        }
}

/* 0 if those cells and their neighbours are all of one material. */
KERNEL_INLINE int differences_from(int material, const struct volume_model *model, int dims,
                                   int64_t at)
{
    const int twice = material * 0x101;
    int differences = (model->map[at - 1] ^ material) | (model->map[at + 2] ^ material) |
                      (*(const two_materials *)(model->map + at) ^ twice);
    UNROLL
    for (int face = 2; face < 6; face++)
        if (face < 2 * dims) {
            const int64_t there = neighbour_of(model, at, face / 2, face % 2);
            differences |= *(const two_materials *)(model->map + there) ^ twice;
        }
    return differences;
}

/* Step a whole patch as if it were all of its first cell's material, and return whether it is.
 * Asking first would make the loads of the temperatures wait for those of the materials. */
KERNEL_INLINE bool step_as_one_material(const struct step_job *job, struct cell first)
{
    const struct volume_model *model = &job->model;
    const int64_t at = cell_offset(&model->grid, first), stride = model->grid.stride[1];
    const int rows = patch_rows(first.dims);
    struct star stars[ROWS_2D][2];
    UNROLL
    for (int row = 0; row < rows; row++)
        load_stars(job, first.dims, at + row * stride, stars[row]);
    first.in_run = true;
    first.run = model->map[at];
    int differences = 0;
    struct two_values next[ROWS_2D];
    UNROLL
    for (int row = 0; row < rows; row++) {
        differences |= differences_from(first.run, model, first.dims, at + row * stride);
        next[row].of[0] = stepped(model, first, &stars[row][0]);
        next[row].of[1] = stepped(model, first, &stars[row][1]);
    }
    UNROLL
    for (int row = 0; row < rows; row++)
        *(struct two_values *)(job->next + at + row * stride) = next[row];
    return differences == 0;
}

KERNEL_INLINE void step_cell_by_cell(const struct step_job *job, struct cell first)
{
    const struct box *box = &job->box;
    for (int index = 0; index < 2 * patch_rows(first.dims); index++) {
        const struct cell cell =
            cell_at(first.dims, first.x + index % 2, first.y + index / 2, first.z);
        if (cell.x >= box->lo[0] && cell.x < box->hi[0] && cell.y < box->hi[1]) {
            const struct star star = star_at(&job->model, job->u, cell);
            job->next[cell_offset(&job->model.grid, cell)] = stepped(&job->model, cell, &star);
        }
    }
}

KERNEL_INLINE void step_patch(const struct step_job *job, struct cell patch)
{
    const struct box *box = &job->box;
    const int rows = patch_rows(patch.dims);
    const struct cell first = cell_at(patch.dims, job->first_x + 2 * patch.x,
                                      (int32_t)box->lo[1] + rows * patch.y, patch.z);
    const bool whole =
        first.x >= box->lo[0] && first.x + 2 <= box->hi[0] && first.y + rows <= box->hi[1];
    if (!whole || !step_as_one_material(job, first))
        step_cell_by_cell(job, first);
}

DEFINE_EACH_CELL(each_patch, step_patch, struct step_job)

void volumes_step(const struct volume_model *model, double *next, const double *u, struct box box,
                  enum stream stream)
{
    const int64_t first_x = box.lo[0] - (box.lo[0] - model->grid.owned.lo[0]) % 2;
    const struct step_job job = {*model, next, u, box, (int32_t)first_x};
    struct cell_launch patches = cells_owned(&model->grid, gate_open());
    patches.stream = stream;
    patches.box = box;
    patches.box.lo[0] = patches.box.lo[1] = 0;
    patches.box.hi[0] = box_size(box, 0) > 0 ? divide_up(box.hi[0] - first_x, 2) : 0;
    patches.box.hi[1] = divide_up(box_size(box, 1), patch_rows(model->grid.dims));
    each_patch(&job, patches);
}

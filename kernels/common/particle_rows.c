/* Choosing the particles that get a row of the neighbour list: a flag for each, prefix sums, and a
 * gather. */
#include "each.h"
#include "particle_kernels.h"

KERNEL_INLINE void flag_active(const struct row_choice *choice, int32_t i)
{
    choice->active_before[i] = choice->view.point[i].type == PARTICLE_ACTIVE;
}

/* The particles of a row of cells are contiguous, so two prefix sums count its active ones. */
KERNEL_INLINE bool has_active_in_reach(const struct row_choice *choice, int32_t i)
{
    const struct particle_view *view = &choice->view;
    const int *reach = view->space.reach;
    int32_t cell[3], active = 0;
    for (int axis = 0; axis < 3; axis++)
        cell[axis] = particle_cell(view, i, axis);
    for (int z = -reach[2]; z <= reach[2]; z++)
        for (int y = -reach[1]; y <= reach[1]; y++) {
            const int32_t *start =
                view->cell_start + box_cell_number(view->held, cell[0], cell[1] + y, cell[2] + z);
            active += choice->active_before[start[reach[0] + 1]] -
                      choice->active_before[start[-reach[0]]];
        }
    return active > 0;
}

KERNEL_INLINE void flag_rows(const struct row_choice *choice, int32_t member)
{
    const int32_t i = choice->members[member], type = choice->view.type[i];
    choice->rows_before[member] = type == PARTICLE_ACTIVE;
    choice->rows_before[choice->owned + member] =
        type > PARTICLE_ACTIVE && has_active_in_reach(choice, i);
}

KERNEL_INLINE void gather_row(const struct row_choice *choice, int32_t flag)
{
    const int32_t row = choice->rows_before[flag];
    if (choice->rows_before[flag + 1] > row)
        choice->rows[row] = choice->members[flag < choice->owned ? flag : flag - choice->owned];
}

void particle_choose_rows(const struct row_choice *choice)
{
    FOR_EACH(flag_active, choice, choice->view.count, STREAM_MAIN);
    device_prefix_sums(choice->active_before, choice->view.count + 1);
    FOR_EACH(flag_rows, choice, choice->owned, STREAM_MAIN);
    device_prefix_sums(choice->rows_before, 2 * choice->owned + 1);
    FOR_EACH(gather_row, choice, 2 * choice->owned, STREAM_MAIN);
}

/* The host's part in a box that changes. Between two rebuilds it has none: only at a rebuild do the
 * positions, cells and cuts catch up with the box, which is stretched about its centre. */
#include "workloads/md/state.h"

#include "particles/balance.h"
#include "particles/cells.h"
#include "particles/rebuild.h"

#include <inttypes.h>

static double shortest_box(const struct md *md, int axis)
{
    return (double)md->decomposition.ranks[axis] * md->space.range * (1 + 1e-12);
}

struct md_frame md_frame(const struct md *md)
{
    const double *length = md->space.length;
    return (struct md_frame){{length[0], length[1], length[2]},
                             {shortest_box(md, 0), shortest_box(md, 1), shortest_box(md, 2)},
                             md->config.cutoff,
                             md->space.range,
                             md->config.rebuild_every == 0};
}

void md_put_box(const struct md *md, const double length[3], uint64_t step)
{
    const struct md_frame frame = md_frame(md);
    md_set_box(md->ahead.device.data, length, &frame, step);
}

bool md_is_stretched(const struct md *md)
{
    const double *box = md->box.length, *frame = md->space.length;
    return box[0] != frame[0] || box[1] != frame[1] || box[2] != frame[2];
}

static double corner_of(const struct md *md, const double length[3], int axis)
{
    return md->space.lo[axis] + (md->space.length[axis] - length[axis]) / 2;
}

/* From the frame into a box of these lengths. */
static void stretch_columns(const struct md *md, int first_column, const double length[3])
{
    struct md_stretching stretching;
    for (int axis = 0; axis < 3; axis++) {
        stretching.column[axis] = particles_column(md->particles, first_column + axis);
        stretching.from[axis] = md->space.lo[axis];
        stretching.to[axis] = corner_of(md, length, axis);
        stretching.stretch[axis] = length[axis] / md->space.length[axis];
    }
    md_stretch_columns(&stretching, md->particles->count);
}

void md_take_frame(struct md *md, const double length[3])
{
    struct space space = md->space;
    for (int axis = 0; axis < 3; axis++) {
        space.lo[axis] = corner_of(md, length, axis);
        space.length[axis] = length[axis];
    }
    cells_choose(&space, 3, md->atoms);
    stretch_columns(md, PARTICLE_POSITION, length);
    stretch_columns(md, ATOM_ORIGIN, length);
    if (!balance_take_space(md->particles, &space))
        fail(STATUS_INVALID,
             "at step %" PRId64 ", the box of %g x %g x %g is too thin for its ranks. Use fewer.",
             md->step, length[0], length[1], length[2]);
    md->space = space;
    md_put_box(md, length, GATE_NO_HALT);
}

void md_rebuild(struct md *md)
{
    if (md_is_stretched(md))
        md_take_frame(md, md->box.length);
    md_refuse_crowding(md, particles_rebuild(md->particles));
    md->list_builds++;
}

void md_note_cramped(struct md *md, const double length[3])
{
    int axis = 0;
    while (axis < 2 && length[axis] >= shortest_box(md, axis))
        axis++;
    const int64_t ranks = md->decomposition.ranks[axis];
    warn("in step %" PRId64 ", the box would shrink to %g in %c. That is too short for %" PRId64
         " rank%s with the cutoff and the skin, %g, so the run stops with a checkpoint. Go on with "
         "%s.",
         md->step + 1, length[axis], 'x' + axis, ranks, ranks > 1 ? "s, each" : "", md->space.range,
         ranks > 1 ? "fewer ranks or a thinner skin" : "a thinner skin, or start with more atoms");
    md->cramped = true;
    for (axis = 0; axis < 3; axis++)
        md->cramped_length[axis] = length[axis];
}

struct md_tail md_tail_of_box(const struct md *md)
{
    return md_lennard_jones_tail(&md->config, (double)md_copy_count(md), md_volume(md));
}

double md_tail_times_volume(const struct md *md)
{
    return md_lennard_jones_tail(&md->config, (double)md_copy_count(md), 1).virial;
}

void md_wrap_for_output(const struct md *md, double lo[3])
{
    particles_wrap_for_output(md->particles);
    if (md_is_stretched(md))
        stretch_columns(md, PARTICLE_WRAPPED, md->box.length);
    for (int axis = 0; axis < 3; axis++)
        lo[axis] = corner_of(md, md->box.length, axis);
}

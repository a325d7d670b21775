/* Each axis is cut on its own, into slabs of equal work. */
#include "particles/balance.h"

#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <stdlib.h>

static const double TOLERATED_IMBALANCE = 1.04;

/* Whole layers of cells may allow no better cuts. Then looking at every rebuild would be a waste.
 */
enum { REBUILDS_OF_REST = 7 };

void balance_note_work(struct particles *particles, double most, double all)
{
    particles->imbalance = all > 0 ? most * ranks_count() / all : 1;
    const int64_t active = particles->groups[ROWS_ACTIVE].count;
    particles->share = (double)(PARTICLE_ACTIVE_WORK * active + particles->owned - active) / all;
}

/* Over all ranks: the work in the layers of cells before each one, and in all. The caller frees it.
 */
static int64_t *work_before(struct particles *particles, int axis)
{
    const struct particle_view view = particles_view(particles);
    const int64_t layers = particles->space.cells[axis];
    int64_t *before = memory_alloc(layers + 1, sizeof *before);
    const int64_t bytes = layers * (int64_t)sizeof *before;
    uint64_t *work = buffer_reserve(&particles->work, MEMORY_DEVICE, bytes);
    device_fill(work, 0, bytes, STREAM_MAIN);
    particle_add_work(&view, particles->list.has_roles, axis, work);
    device_copy(before + 1, work, bytes, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    reduce_sum_each(before + 1, (int)layers);
    for (int64_t layer = 0; layer < layers; layer++)
        before[layer + 1] += before[layer];
    return before;
}

/* Each cut goes as near to its share of the work as slabs of at least `thinnest` layers allow.
 * Returns whether any has moved. */
static bool cut_evenly(int64_t cuts[], int64_t slabs, const int64_t before[], int64_t thinnest)
{
    const int64_t layers = cuts[slabs];
    bool moved = false;
    for (int64_t slab = 1; slab < slabs; slab++) {
        const int64_t done = before[cuts[slab - 1]];
        const int64_t wanted = done + (before[layers] - done) / (slabs - slab + 1);
        int64_t cut = interval_holding(before, layers, wanted);
        cut += before[cut + 1] - wanted < wanted - before[cut];
        cut = min64(max64(cut, cuts[slab - 1] + thinnest), layers - (slabs - slab) * thinnest);
        moved = moved || cut != cuts[slab];
        cuts[slab] = cut;
    }
    return moved;
}

void balance_cuts(struct particles *particles)
{
    if (!particles->setup.balances || particles->imbalance <= TOLERATED_IMBALANCE ||
        particles->rests-- > 0)
        return;
    struct decomposition *decomposition = particles->decomposition;
    bool moved = false;
    for (int axis = 0; axis < 3; axis++)
        if (decomposition->ranks[axis] > 1) {
            int64_t *before = work_before(particles, axis);
            moved |= cut_evenly(decomposition->cuts[axis], decomposition->ranks[axis], before,
                                particles->space.reach[axis]);
            free(before);
        }
    /* The particles of set-up come in batches, and are not measured until the last. */
    particles->rests = moved || isinf(particles->imbalance) ? 0 : REBUILDS_OF_REST;
    if (moved)
        particles_follow_cuts(particles);
}

bool balance_take_space(struct particles *particles, const struct space *space)
{
    struct decomposition *decomposition = particles->decomposition;
    for (int axis = 0; axis < 3; axis++)
        if (space->cells[axis] < decomposition->ranks[axis] * space->reach[axis])
            return false;
    bool moved = false;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t slabs = decomposition->ranks[axis], layers = space->cells[axis];
        const int64_t before = decomposition->shape[axis], thinnest = space->reach[axis];
        int64_t *cuts = decomposition->cuts[axis];
        for (int64_t slab = 1; slab <= slabs; slab++)
            cuts[slab] =
                min64(max64((cuts[slab] * layers + before / 2) / before, cuts[slab - 1] + thinnest),
                      layers - (slabs - slab) * thinnest);
        decomposition->shape[axis] = layers;
        moved = moved || layers != before;
    }
    particles->space = *space;
    if (moved)
        particles_follow_cuts(particles);
    return true;
}

void balance_count_steps(struct particles *particles, int64_t steps)
{
    particles->summed_imbalance += (double)steps * particles->imbalance;
    particles->summed_share += (double)steps * particles->share;
    particles->summed_steps += steps;
}

double balance_mean_share(const struct particles *particles)
{
    return particles->summed_steps > 0 ? particles->summed_share / (double)particles->summed_steps
                                       : particles->share;
}

double balance_mean_imbalance(const struct particles *particles)
{
    return particles->summed_steps > 0
               ? particles->summed_imbalance / (double)particles->summed_steps
               : particles->imbalance;
}

/* One product across the ranks. The panels of B go round a ring, and each travels on while it is
 * multiplied. A panel has all of B's rows, so no entry's sum is ever split. */
#include "workloads/sgemm/state.h"

#include "parallel/overlap.h"
#include "parallel/ranks.h"

struct grid sgemm_part(const struct decomposition *decomposition, int rank)
{
    return grid_create(decomposition, rank, (enum face[3][2]){{FACE_RIM}}, 0, sizeof(float));
}

struct stage {
    const struct sgemm *sgemm;
    struct grid panel;
    const float *held;
    float *arriving;
};

/* With two ranks, one link leads both ways round. */
static struct exchange passing_on(const struct stage *stage, const struct grid *next)
{
    enum { ITEM_BYTES = 16 };
    const int rank = ranks_self(), ranks = ranks_count();
    const int64_t sent = stage->panel.field_bytes / ITEM_BYTES;
    const int64_t received = next->field_bytes / ITEM_BYTES;
    struct exchange exchange = {0};
    copying_add(&exchange.copy, stage->arriving, stage->held, ITEM_BYTES, SHIFT_NONE);
    exchange_add(&exchange, (rank + ranks - 1) % ranks,
                 (struct item_range){.count = {sent, ranks == 2 ? received : 0}});
    if (ranks > 2)
        exchange_add(&exchange, (rank + 1) % ranks, (struct item_range){.count = {0, received}});
    return exchange;
}

/* Nothing of a stage's product needs the arriving panel, so all of it is interior. */
static void multiply(void *context, bool interior, bool edges, enum stream stream)
{
    (void)edges;
    (void)stream;
    const struct stage *stage = context;
    const struct sgemm *sgemm = stage->sgemm;
    const struct grid_layout *rows = &sgemm->rows.layout, *panel = &stage->panel.layout;
    if (!interior || box_cells(rows->owned) == 0 || box_cells(panel->owned) == 0)
        return;
    const int64_t x = panel->owned.lo[0], y = rows->owned.lo[1];
    const struct sgemm_product product = {
        .rows = box_size(rows->owned, 1),
        .columns = box_size(panel->owned, 0),
        .depth = sgemm->size,
        .alpha = sgemm->alpha,
        .beta = sgemm->beta,
        .a = (const float *)sgemm->a.values.data + grid_offset(rows, 0, y, 0),
        .b = stage->held + grid_offset(panel, x, 0, 0),
        .c = (float *)sgemm->c.values.data + grid_offset(rows, x, y, 0),
        .a_pitch = rows->stride[1],
        .b_pitch = panel->stride[1],
        .c_pitch = rows->stride[1]};
    if (sgemm->library.name)
        sgemm->library.multiply(&product);
    else if (sgemm->variant)
        sgemm->variant->sgemm(&product);
    else
        sgemm_own(&product);
}

void sgemm_multiply(const struct sgemm *sgemm)
{
    struct stage stage = {sgemm, sgemm->panel, sgemm->b.values.data, NULL};
    for (int passed = 0; passed < ranks_count() - 1; passed++) {
        const struct grid next =
            sgemm_part(&sgemm->by_columns, (stage.panel.rank + 1) % ranks_count());
        stage.arriving = sgemm->visitors[passed % 2].data;
        const struct exchange exchange = passing_on(&stage, &next);
        overlap_run(&(struct overlap){&exchange, multiply, &stage});
        stage.held = stage.arriving;
        stage.panel = next;
    }
    multiply(&stage, true, true, STREAM_MAIN);
}

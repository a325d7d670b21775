/* Voids may cut a solid into pieces, and one from which heat cannot leave has no steady state.
 *
 * A flood finds those. It starts at every surface that takes heat, and spreads through solid cells,
 * and by the halo from rank to rank, until it reaches no more. */
#include "workloads/heat/volumes/volumes.h"

#include "base/pulse.h"
#include "parallel/timers.h"

#include <inttypes.h>
#include <stdlib.h>

enum mark { OUTSIDE, DRY, WET }; /* while it spreads, all but owned solid cells are OUTSIDE */

struct flood {
    const struct heat *heat;
    uint8_t *map;
    int32_t *marks; /* in the grid's layout */
    int64_t *front, front_count;
    int face; /* whose ghosts are being read */

    /* What stays dry. Cells go by their numbers in the whole grid. */
    int64_t cells, first, first_heated;
};

static const struct heat_material *material_at(const struct flood *flood, int64_t at)
{
    return &flood->heat->config.materials.items[flood->map[at]];
}

static int64_t beyond(const struct flood *flood, int64_t at, int face)
{
    return at + (face % 2 ? 1 : -1) * flood->heat->grid.layout.stride[face / 2];
}

typedef void visitor(struct flood *flood, int64_t at, int64_t number);

static void visit(struct flood *flood, struct box box, visitor *visit_cell)
{
    const struct grid_layout *layout = &flood->heat->grid.layout;
    for (int64_t z = box.lo[2]; z < box.hi[2]; z++)
        for (int64_t y = box.lo[1]; y < box.hi[1]; y++) {
            pulse_beat();
            for (int64_t x = box.lo[0]; x < box.hi[0]; x++)
                visit_cell(flood, grid_offset(layout, x, y, z),
                           cell_number(layout->shape, x, y, z));
        }
}

static void reach(struct flood *flood, int64_t at)
{
    if (flood->marks[at] != DRY)
        return;
    flood->marks[at] = WET;
    flood->front = memory_grow(flood->front, flood->front_count, sizeof *flood->front);
    flood->front[flood->front_count++] = at;
}

static void start_at_drains(struct flood *flood, int64_t at, int64_t number)
{
    (void)number;
    if (material_at(flood, at)->constant.kind != MATERIAL_SOLID)
        return;
    flood->marks[at] = DRY;
    for (int face = 0; face < 2 * flood->heat->config.dims; face++)
        if (heat_material_drains(material_at(flood, beyond(flood, at, face))))
            reach(flood, at);
}

/* Layer by layer, which keeps the front short. */
static void spread(struct flood *flood)
{
    while (flood->front_count > 0) {
        pulse_beat();
        int64_t *layer = flood->front;
        const int64_t count = flood->front_count;
        flood->front = NULL;
        flood->front_count = 0;
        for (int64_t index = 0; index < count; index++)
            for (int face = 0; face < 2 * flood->heat->config.dims; face++)
                reach(flood, beyond(flood, layer[index], face));
        free(layer);
    }
}

static void enter_from_ghost(struct flood *flood, int64_t at, int64_t number)
{
    (void)number;
    int32_t *ghost = &flood->marks[beyond(flood, at, flood->face)];
    if (*ghost == WET)
        reach(flood, at);
    *ghost = OUTSIDE;
}

static void cross_between_ranks(struct flood *flood)
{
    const struct heat *heat = flood->heat;
    struct buffer marks = buffer_upload(flood->marks, heat->grid.field_bytes / 2);
    timers_enter(TIMER_COMPUTE);
    halo_refresh(heat->halo, &marks.data, 1, sizeof *flood->marks, gate_open());
    buffer_download(flood->marks, &marks);
    timers_enter(TIMER_SETUP);
    buffer_destroy(&marks);
    for (flood->face = 0; flood->face < 2 * heat->config.dims; flood->face++) {
        struct box rest = heat->grid.layout.owned;
        visit(flood, box_peel(&rest, flood->face / 2, flood->face % 2, 1), enter_from_ghost);
    }
}

static int first_void(const struct heat_materials *materials)
{
    for (int index = 1; index <= materials->regions; index++)
        if (materials->items[index].constant.kind != MATERIAL_SOLID &&
            !heat_material_drains(&materials->items[index]))
            return index;
    return 0;
}

static void note_if_dry(struct flood *flood, int64_t at, int64_t number)
{
    if (flood->marks[at] != DRY)
        return;
    bool heated = material_at(flood, at)->constant.power != 0;
    for (int face = 0; face < 2 * flood->heat->config.dims; face++)
        heated = heated || material_at(flood, beyond(flood, at, face))->flux.value != 0;
    flood->cells++;
    flood->first = min64(flood->first, number);
    flood->first_heated = heated ? min64(flood->first_heated, number) : flood->first_heated;
    flood->map[at] = (uint8_t)first_void(&flood->heat->config.materials);
}

static struct label place_of(const struct heat *heat, int64_t cell)
{
    return heat_regions_place(&heat->config.regions, heat->grid.layout.shape, cell);
}

bool volumes_drop_cut_off(const struct heat *heat, uint8_t *map)
{
    if (heat->config.method != METHOD_STEADY || !first_void(&heat->config.materials))
        return false;
    struct flood flood = {.heat = heat,
                          .marks = memory_alloc(heat->grid.field_bytes / 2, 1),
                          .first = INT64_MAX,
                          .first_heated = INT64_MAX};
    flood.map = map;
    visit(&flood, heat->grid.layout.owned, start_at_drains);
    do {
        spread(&flood);
        cross_between_ranks(&flood);
    } while (reduce_any(flood.front_count > 0));
    visit(&flood, heat->grid.layout.owned, note_if_dry);
    free(flood.marks);

    const int64_t heated = reduce_min(flood.first_heated), first = reduce_min(flood.first);
    reduce_sum_each(&flood.cells, 1);
    if (heated < INT64_MAX)
        input_refuse(heat->input, "heat.method",
                     "has no solution: the solid at %s has a power or a flux, but voids cut it "
                     "off, so that heat has no way to leave. Join it to the rest, give the void a "
                     "transfer, or use method = implicit.",
                     place_of(heat, heated).text);
    if (flood.cells > 0)
        warn("voids cut off %" PRId64 " cell%s of unheated solid, the first at %s. Nothing "
             "decides a steady temperature there, so that counts as void too.",
             flood.cells, flood.cells == 1 ? "" : "s", place_of(heat, first).text);
    return flood.cells > 0;
}

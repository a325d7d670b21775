/* The same exchange serves cells and particles: each has a list in the sections of the plan. */
#include "particles/ghosts.h"

#include "parallel/overlap.h"
#include "particles/totals.h"

#include <assert.h>

static struct exchange exchange_of(const struct ghost_plan *plan, const struct listing *listing,
                                   struct copying copy)
{
    struct exchange exchange = {.copy = copy};
    exchange.copy.from.index = exchange.copy.to.index = listing->index.data;
    exchange.copy.image = listing->image.data;
    for (int link = 0; link < plan->links; link++) {
        const int32_t *sent = listing->section_start + ghost_section(plan, false, link);
        const int32_t *received = listing->section_start + ghost_section(plan, true, link);
        exchange_add(&exchange, plan->neighbour[link],
                     (struct item_range){{sent[0], received[0]},
                                         {sent[1] - sent[0], received[1] - received[0]}});
    }
    return exchange;
}

static struct exchange exchange_of_columns(const struct particles *particles, column_set columns)
{
    assert(particles->is_laid_out);
    return exchange_of(&particles->plan, &particles->listed_members,
                       particles_copying(particles, columns));
}

void ghosts_count(struct particles *particles)
{
    struct copying copy = {0};
    copying_add_array(&copy, particles->counts.of_cells, sizeof(int32_t));
    if (particles->list.has_roles)
        copying_add_array(&copy, particles->counts.active, sizeof(int32_t));
    const struct exchange exchange = exchange_of(&particles->plan, &particles->listed_cells, copy);
    exchange_run(&exchange);
}

void ghosts_refresh(struct particles *particles, column_set columns)
{
    const struct exchange exchange = exchange_of_columns(particles, columns);
    exchange_run(&exchange);
}

struct rows {
    const struct ghost_sweep *sweep;
    struct row_group group;
};

static void update_rows(void *context, bool interior, bool edges, enum stream stream)
{
    const struct rows *rows = context;
    const int64_t first = interior ? 0 : rows->group.interior;
    const int64_t end = edges ? rows->group.count : rows->group.interior;
    rows->sweep->update(rows->sweep->context, rows->group.first + first, end - first, stream);
}

void ghosts_sweep(struct particles *particles, const struct ghost_sweep *sweep)
{
    struct exchange exchange = exchange_of_columns(particles, sweep->columns);
    exchange.gate = sweep->gate;
    exchange.along = sweep->along;
    overlap_run(&(struct overlap){&exchange, update_rows,
                                  &(struct rows){sweep, particles->groups[sweep->rows]}});
}

/* A particle may have several ghosts, so their values arrive side by side, and are then added. */
void ghosts_return(struct particles *particles, int first_column, struct gate gate)
{
    const struct ghost_plan *plan = &particles->plan;
    const struct listing *members = &particles->listed_members;
    const int64_t first = members->section_start[ghost_section(plan, false, 0)];
    const int64_t count = members->section_start[ghost_section(plan, true, 0)] - first;
    uint64_t *returned = buffer_reserve(&particles->returned, MEMORY_DEVICE,
                                        3 * max64(count, 1) * (int64_t)sizeof *returned);
    struct exchange back = exchange_of_columns(particles, COLUMNS(first_column, 3));
    struct particle_returns returns = {(int32_t *)members->index.data + first, .gate = gate};
    for (int axis = 0; axis < 3; axis++) {
        returns.column[axis] = particles_column(particles, first_column + axis);
        returns.returned[axis] = returned + axis * count;
        back.copy.column[axis].to = (char *)(returned + axis * count);
    }
    back.copy.to.index = back.copy.image = NULL;
    back.gate = gate;
    for (int link = 0; link < back.count; link++) {
        const struct item_range out = back.part[link].items;
        back.part[link].items = (struct item_range){{out.first[RECEIVED], out.first[SENT] - first},
                                                    {out.count[RECEIVED], out.count[SENT]}};
    }
    exchange_run(&back);
    particle_add_returns(&returns, count);
}

struct ghost_tally ghosts_check(struct particles *particles, bool points)
{
    const struct ghost_plan *plan = &particles->plan;
    const struct listing *members = &particles->listed_members;
    struct place_hashing hashing = {.view = particles_view(particles),
                                    .points = points,
                                    .sums = totals_begin_hashes(particles)};
    int64_t count = 0;
    for (int received = 0; received < 2; received++) {
        const int64_t first = members->section_start[ghost_section(plan, received, 0)];
        count = members->section_start[ghost_section(plan, received, plan->links)] - first;
        hashing.index = (int32_t *)members->index.data + first;
        hashing.image = received ? NULL : (uint8_t *)members->image.data + first;
        particle_hash_places(&hashing, count);
    }
    return (struct ghost_tally){count, totals_end_hashes(particles)};
}

#include "particles/rebuild.h"

#include "parallel/ranks.h"
#include "parallel/timers.h"
#include "particles/balance.h"
#include "particles/ghosts.h"
#include "particles/route.h"

static struct particle_report *empty_report(struct particles *particles)
{
    device_fill(particles->report.data, 0, particles->report.bytes, STREAM_MAIN);
    return particles->report.data;
}

/* It may be read after the next wait for the main stream. */
static const struct particle_report *request_report(struct particles *particles)
{
    device_copy_words(particles->host_report.data, particles->report.data, particles->report.bytes);
    return particles->host_report.data;
}

static void enter_messages(void)
{
    if (ranks_count() > 1) {
        device_wait(STREAM_MAIN);
        timers_enter(TIMER_HALO);
    }
}

/* Gather some travelling columns into idle ones of their size, and let them change places. Returns
 * those for which no idle one was left. */
static column_set reorder_some(struct particles *particles, column_set waiting,
                               const int32_t *old_index)
{
    column_set idle = COLUMNS(PARTICLE_BIN, 1) | COLUMNS(PARTICLE_SPARE_4, 1) |
                      COLUMNS(PARTICLE_SPARE_8, 1) |
                      (COLUMNS(PARTICLE_ANCHOR, 3) & ~particles->travelling);
    struct particle_copying copy = {.from_index = old_index};
    for (int column = 0; column < PARTICLE_MAX_COLUMNS; column++)
        for (int spare = 0; spare < PARTICLE_FIRST_FREE && waiting >> column & 1; spare++)
            if (idle >> spare & 1 && particles->bytes[spare] == particles->bytes[column]) {
                copy.column[copy.columns++] = (struct column_copying){
                    particles_column(particles, spare), particles_column(particles, column),
                    particles->bytes[column], SHIFT_NONE};
                particles_swap_columns(particles, column, spare, 1);
                idle &= ~COLUMNS(spare, 1);
                waiting &= ~COLUMNS(column, 1);
            }
    particle_copy(&copy, particles->count, STREAM_MAIN);
    return waiting;
}

int64_t particles_sort(struct particles *particles)
{
    struct particle_view view = particles_view(particles);
    particle_wrap(&view);
    enter_messages();
    balance_cuts(particles);
    route_migrate(particles->route);

    view = particles_view(particles);
    device_fill(view.cell_start, 0, particles->cell_start.bytes, STREAM_MAIN);
    particle_bin_by_cell(&view, empty_report(particles));
    const struct particle_report *report = request_report(particles);
    const int64_t count = ghosts_lay_out(particles->ghosts);
    timers_enter(TIMER_COMPUTE);
    if (report->crowded)
        return report->crowded - 1;

    particles_reserve(particles, count);
    view = particles_view(particles);
    particle_order(&view, view.cell_start);
    device_fill(view.place, 0xff, count * (int64_t)sizeof *view.place, STREAM_MAIN); /* ghosts */
    particle_order_by_id(&view);
    particles->count = count;
    for (column_set waiting = particles->travelling; waiting;)
        waiting = reorder_some(particles, waiting, view.place);
    return -1;
}

static void choose_rows(struct particles *particles)
{
    const int64_t owned = particles->owned, interior = particles->groups[ROWS_ACTIVE].interior;
    const int64_t entry = sizeof(int32_t);
    int32_t *flags = buffer_reserve(&particles->choosing, MEMORY_DEVICE,
                                    (2 * owned + particles->count + 2) * entry);
    const struct row_choice choice = {
        .view = particles_view(particles),
        .members = particles->members,
        .owned = owned,
        .rows_before = flags,
        .active_before = flags + 2 * owned + 1,
        .rows = buffer_reserve(&particles->chosen_rows, MEMORY_DEVICE, owned * entry)};
    particle_choose_rows(&choice);

    const int64_t marks[] = {interior, owned, owned + interior, 2 * owned};
    int32_t *row = ((struct particle_report *)particles->host_report.data)->rows_before;
    for (int mark = 0; mark < LENGTH(marks); mark++)
        device_copy_words(&row[mark], choice.rows_before + marks[mark], entry);
    device_wait(STREAM_MAIN);
    particles->groups[ROWS_ACTIVE] = (struct row_group){0, row[0], row[1]};
    particles->groups[ROWS_PASSIVE] = (struct row_group){row[1], row[2] - row[1], row[3] - row[1]};
    particles->list.owned = choice.rows;
}

/* A list whose rows turn out too short is built again with longer ones. */
static int64_t list_neighbours(struct particles *particles)
{
    const struct particle_view view = particles_view(particles);
    struct neighbours *list = &particles->list;
    const int64_t used =
        particles->groups[ROWS_ACTIVE].count + particles->groups[ROWS_PASSIVE].count;
    const int64_t rows = round_up(used, NEIGHBOUR_GROUP);
    for (;;) {
        list->quads = buffer_reserve(&particles->quads, MEMORY_DEVICE,
                                     rows * list->quads_per_row * (int64_t)sizeof *list->quads);
        list->quads_used = buffer_reserve(&particles->quads_used, MEMORY_DEVICE,
                                          rows * (int64_t)sizeof *list->quads_used);
        particle_find_neighbours(&view, list, used, empty_report(particles));
        const struct particle_report *report = request_report(particles);
        device_wait(STREAM_MAIN);
        const int32_t needed = (int32_t)divide_up(report->most_neighbours, QUAD);
        if (report->crowded || needed <= list->quads_per_row)
            return report->crowded - 1;
        list->quads_per_row = needed + needed / 32;
    }
}

int64_t particles_rebuild(struct particles *particles)
{
    const int64_t crowded = particles_sort(particles);
    if (crowded >= 0)
        return crowded;
    const struct particle_view view = particles_view(particles);
    particle_make_points(&view, !(particles->travelling & COLUMNS(PARTICLE_ANCHOR, 3)));
    enter_messages();
    ghosts_refresh(particles->ghosts, COLUMNS(PARTICLE_POINT, 1));
    timers_enter(TIMER_COMPUTE);
    if (particles->list.has_roles)
        choose_rows(particles);
    if (ranks_count() > 1) {
        timers_enter(TIMER_HALO);
        balance_measure(particles);
        timers_enter(TIMER_COMPUTE);
    }
    return list_neighbours(particles);
}

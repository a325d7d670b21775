#include "particles/rebuild.h"

#include "parallel/allreduce.h"
#include "parallel/ranks.h"
#include "parallel/timers.h"
#include "parallel/trace.h"
#include "particles/balance.h"
#include "particles/ghosts.h"
#include "particles/migrate.h"
#include "particles/route.h"

#include <inttypes.h>
#include <string.h>

static struct particle_layout layout_of(const struct particles *particles)
{
    const struct listing *cells = &particles->listed_cells;
    struct particle_layout layout = {.view = particles_view(particles),
                                     .counts = particles->counts,
                                     .cells = {cells->index.data, cells->image.data},
                                     .sections = particles->plan.section_count,
                                     .appended = particles->appended};
    memcpy(layout.cells_before, cells->section_start, sizeof layout.cells_before);
    return layout;
}

/* With `agreed`, its first words are of all ranks. */
static const struct particle_report *read_report(struct particles *particles, bool agreed)
{
    allreduce(&(struct reduction){.words = particles->report.data,
                                  .highest = agreed ? PARTICLE_REPORT_MAXIMA : 0,
                                  .sums = agreed ? PARTICLE_REPORT_SUMS : 0,
                                  .report = particles->host_report.data,
                                  .reported = sizeof(struct particle_report) / sizeof(uint64_t)});
    device_wait(STREAM_MAIN);
    return particles->host_report.data;
}

static const struct particle_report *count_by_cell(struct particles *particles)
{
    const struct particle_layout layout = layout_of(particles);
    particle_bin_by_cell(&layout.view, particles->plan.owned, &layout.counts);
    ghosts_count(particles);
    particle_lay_out(&layout);
    return read_report(particles, true);
}

static const struct particle_report *migrate_and_count(struct particles *particles)
{
    migrate(particles);
    if (particles->is_laid_out || ranks_count() == 1) {
        const struct particle_report *report = count_by_cell(particles);
        if (!report->stranded)
            return report;
        particle_clear_counts(&particles->counts, NULL, 0);
    }
    device_wait(STREAM_MAIN);
    timers_enter(TIMER_HALO);
    route_to_owners(particles);
    timers_enter(TIMER_COMPUTE);
    return count_by_cell(particles);
}

static void take_report(struct particles *particles, const struct particle_report *report)
{
    const int64_t expected = particles->total + (int64_t)report->appended;
    if ((int64_t)report->owned != expected)
        fail(STATUS_INVALID,
             "the ranks own %" PRIu64 " particles after a migration, and %" PRId64
             " before. No input can cause that: suspect the machine or the build.",
             report->owned, expected);
    particles->total = expected;
    particles->total_active = (int64_t)report->active;
    particles->appended = 0;

    for (int section = 0; section <= particles->plan.section_count; section++)
        particles->listed_members.section_start[section] = (int32_t)report->members_before[section];
    particles->owned = (int64_t)report->members_before[SECTION_SENDS];
    particles->is_laid_out = true;
    const int64_t *rows = (const int64_t *)report->rows_before;
    particles->groups[ROWS_ACTIVE] = (struct row_group){0, rows[0], rows[1]};
    if (particles->list.has_roles)
        particles->groups[ROWS_PASSIVE] =
            (struct row_group){rows[1], rows[2] - rows[1], rows[3] - rows[1]};
}

/* Gather some travelling columns into idle ones of their size, and let them change places. Returns
 * those for which no idle one was left. */
static column_set reorder_some(struct particles *particles, column_set waiting)
{
    column_set idle = ~(particles->travelling | COLUMNS(PARTICLE_PLACE, 1));
    struct copying copy = {.from.index = particles_column(particles, PARTICLE_PLACE)};
    for (int column = 0; column < PARTICLE_MAX_COLUMNS; column++)
        for (int spare = 0; spare < PARTICLE_MAX_COLUMNS && waiting >> column & 1; spare++)
            if (idle >> spare & 1 && particles->bytes[spare] == particles->bytes[column]) {
                copying_add(&copy, particles_column(particles, spare),
                            particles_column(particles, column), particles->bytes[column],
                            SHIFT_NONE);
                particles_swap_columns(particles, column, spare, 1);
                idle &= ~COLUMNS(spare, 1);
                waiting &= ~COLUMNS(column, 1);
            }
    copy_columns(&copy, particles->count, STREAM_MAIN);
    return waiting;
}

int64_t particles_sort(struct particles *particles)
{
    timers_enter(TIMER_COMPUTE);
    balance_cuts(particles);
    const struct particle_report *report = migrate_and_count(particles);
    if (report->crowded)
        return (int64_t)report->crowded - 1;
    take_report(particles, report);
    particles_reserve(particles, (int64_t)report->count);

    const struct ghost_plan *plan = &particles->plan;
    const struct particle_layout layout = layout_of(particles);
    const struct index_list members =
        listing_reserve(&particles->listed_members, plan->section_count);
    particles->list.owned = particles->members = members.index;
    particle_order(&layout.view, layout.view.cell_start);
    particle_list_members(&layout, members, plan->section_start[ghost_section(plan, true, 0)]);
    particle_order_by_id(&layout.view);
    particles->count = (int64_t)report->count;
    for (column_set waiting = particles->travelling; waiting;)
        waiting = reorder_some(particles, waiting);
    return -1;
}

static int64_t sort_and_place(struct particles *particles)
{
    struct traced *traced = trace_begin("sort", STREAM_MAIN);
    const int64_t crowded = particles_sort(particles);
    trace_end(traced);
    if (crowded >= 0)
        return crowded;
    const struct particle_report *report = particles->host_report.data;
    balance_note_work(particles, (double)report->most_work, (double)report->work);

    const struct particle_layout layout = layout_of(particles);
    particle_make_points(&layout.view, !(particles->travelling & COLUMNS(PARTICLE_ANCHOR, 3)));
    ghosts_refresh(particles, COLUMNS(PARTICLE_POINT, 1));
    if (particles->list.has_roles) {
        int32_t *rows = buffer_reserve(&particles->chosen_rows, MEMORY_DEVICE,
                                       particles_rows(particles) * (int64_t)sizeof *rows);
        particle_list_rows(&layout, rows);
        particles->list.owned = rows;
    }
    return -1;
}

static void list_neighbours(struct particles *particles, struct gate gate)
{
    if (!particles_reserve_list(particles))
        return;
    const struct particle_view view = particles_view(particles);
    struct traced *traced = trace_begin("neighbours", STREAM_MAIN);
    particle_find_neighbours(&view, &particles->list, particles_rows(particles),
                             particles->report.data, gate);
    trace_end(traced);
}

/* A list whose rows have turned out too short is built again with longer ones. */
static int64_t complete_list(struct particles *particles)
{
    const struct particle_report *report = read_report(particles, false);
    const int32_t needed = (int32_t)divide_up(
        (int64_t)report->most_neighbours, neighbours_per_stored_quad(particles->list.has_roles));
    if (!report->crowded && needed > particles->list.quads_per_row) {
        particles->list.quads_per_row = needed + needed / 32;
        list_neighbours(particles, (struct gate){0});
    }
    return (int64_t)report->crowded - 1;
}

int64_t particles_rebuild(struct particles *particles)
{
    const int64_t crowded = sort_and_place(particles);
    if (crowded >= 0)
        return crowded;
    list_neighbours(particles, (struct gate){0});
    return complete_list(particles);
}

int64_t particles_rebuild_ahead(struct particles *particles, struct gate gate)
{
    if (gate.stage == particles->rebuilt_for)
        return complete_list(particles);
    particles->rebuilt_for = gate.stage;
    const int64_t crowded = sort_and_place(particles);
    if (crowded >= 0)
        return crowded;
    list_neighbours(particles, gate);
    allreduce(&(struct reduction){.words = gate.halt, .lowest = 1});
    return -1;
}

/* Time steps. Between two calls of md_advance() the atoms have the positions, velocities, forces
 * and energies of a whole step. */
#include "workloads/md/state.h"

#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "parallel/timers.h"
#include "particles/balance.h"
#include "particles/ghosts.h"
#include "particles/rebuild.h"

#include <string.h>

double md_time(const void *self)
{
    const struct md *md = self;
    return md->clock_time + (double)(md->step - md->clock_step) * md->config.dt;
}

/* No sound run comes near it. */
double md_longest_move(const struct md *md)
{
    return 0.2 * md->config.cutoff;
}

struct chain_settings md_chain_settings(const struct md *md)
{
    const struct md_config *config = &md->config;
    return (struct chain_settings){config->units.boltzmann * config->temperature, md_freedoms(md),
                                   config->damping, config->dt};
}

/* No pair can have come within the cutoff unlisted until an atom has moved half the skin. */
static struct md_opening next_opening(const struct md *md)
{
    const double half_skin = 0.5 * md->config.skin, longest = md_longest_move(md);
    return (struct md_opening){
        .step = (uint64_t)md->step + 1,
        .dt = md->config.dt,
        .longest_move_squared = longest * longest,
        .stale_squared = md->config.rebuild_every == 0 ? fmax(half_skin * half_skin, 1e-300) : 0,
        .alarm = md->alarm.data};
}

/* It may be read after the next wait for the main stream. */
static const struct md_alarm *request_alarm(const struct md *md)
{
    device_copy_words(md->host_alarm.data, md->alarm.data, md->alarm.bytes);
    return md->host_alarm.data;
}

struct md_alarm md_read_alarm(const struct md *md)
{
    const struct md_alarm *alarm = request_alarm(md);
    device_wait(STREAM_MAIN);
    return *alarm;
}

struct agreed_alarm {
    bool runaway, list_is_stale;
};

static struct agreed_alarm agree_on_alarm(struct md_alarm mine)
{
    double raised[] = {mine.step != UINT64_MAX, mine.list_is_stale};
    if (ranks_count() > 1) {
        timers_enter(TIMER_REDUCE);
        reduce_max_each(raised, LENGTH(raised));
        timers_enter(TIMER_COMPUTE);
    }
    return (struct agreed_alarm){raised[0] > 0, raised[1] > 0};
}

void md_rebuild(struct md *md)
{
    struct md_alarm *alarm = md->alarm.data;
    device_fill(&alarm->list_is_stale, 0, sizeof alarm->list_is_stale, STREAM_MAIN);
    md_refuse_crowding(md, particles_rebuild(md->particles));
    md->list_builds++;
}

struct pass {
    struct md_pairs pairs;
    enum md_pass pass;
};

static struct pass pass_of(const struct md *md, enum md_pass pass, bool closes)
{
    return (struct pass){{.atoms = md_atoms(md),
                          .potential = md->tables.potential,
                          .closes = closes,
                          .next = next_opening(md),
                          .histogram = md->rdf.histogram},
                         pass};
}

static void run_rows(void *context, int64_t first_row, int64_t rows, enum stream stream)
{
    struct pass *pass = context;
    pass->pairs.first_row = (int32_t)first_row;
    (pass->pairs.potential.mixed ? md_pairs_mixed : md_pairs_double)(&pass->pairs, pass->pass, rows,
                                                                     stream);
}

static void sweep(struct md *md, column_set columns, struct pass pass)
{
    ghosts_sweep(md->particles->ghosts,
                 &(struct ghost_sweep){columns, input_integer(md->input, "parallel.overlap"),
                                       run_rows, &pass, ROWS_ACTIVE});
}

static void sweep_forces(struct md *md, enum md_pass pass, bool closes)
{
    column_set needed =
        md->config.mixed ? COLUMNS(PARTICLE_POINT, 1) : COLUMNS(PARTICLE_POSITION, 3);
    if (md->config.is_eam) {
        sweep(md, needed, pass_of(md, MD_PASS_DENSITY, false));
        needed = COLUMNS(ATOM_SLOPE, 1);
    }
    sweep(md, needed, pass_of(md, pass, closes));
}

void md_compute_forces(struct md *md)
{
    sweep_forces(md, MD_PASS_TALLY, false);
}

void md_count_pairs(struct md *md)
{
    struct pass pass = pass_of(md, MD_PASS_HISTOGRAM, false);
    run_rows(&pass, 0, md->particles->owned, STREAM_MAIN);
    md->rdf.samples++;
}

static void take_next_positions(struct md *md)
{
    if (md->config.mixed)
        particles_swap_columns(md->particles, PARTICLE_POINT, ATOM_NEXT_POINT, 1);
    else
        particles_swap_columns(md->particles, PARTICLE_POSITION, ATOM_NEXT_POSITION, 3);
}

static double step_chain(struct md *md)
{
    const struct chain_settings settings = md_chain_settings(md);
    const double scale = chain_half_step(&md->chain, &settings);
    for (int axis = 0; axis < 3; axis++)
        md->reference.momentum[axis] *= scale;
    const int last = LENGTH(md->chain_scales) - 1;
    memmove(md->chain_scales, md->chain_scales + 1, last * sizeof scale);
    md->chain_scales[last] = scale;
    return scale;
}

/* `owed_scale` is what the chain has not yet done to the velocities at the end of the last step. */
static void open_step(struct md *md, double owed_scale)
{
    const struct md_config *config = &md->config;
    const double keep = exp(-config->dt / config->damping);
    const struct md_thermostat_action thermostat = {
        .scale = {owed_scale, config->thermostat == THERMOSTAT_NOSE_HOOVER ? step_chain(md) : 1},
        .langevin = config->thermostat == THERMOSTAT_LANGEVIN,
        .keep = keep,
        .noise = sqrt((1 - keep * keep) * config->units.boltzmann * config->temperature),
        .seed = config->seed};
    const struct md_atoms atoms = md_atoms(md);
    const struct md_opening opening = next_opening(md);
    md_open_step(&atoms, &opening, &thermostat);
    take_next_positions(md);
}

/* The kinetic energy takes one pass, where md_totals() takes two: the last step's gives a bound
 * that no atom of a sound run comes near. */
static double close_chain(struct md *md)
{
    const double typical =
        md->chain.kinetic / (double)md->atoms + md_chain_settings(md).thermal_energy;
    const struct summary_scales scales = {1, {exact_sum_scale(0x1p16 * typical)}};
    const struct md_atoms atoms = md_atoms(md);
    struct summary kinetic;
    md_summarize(&atoms, 0, &scales, &kinetic);
    timers_enter(TIMER_REDUCE);
    reduce_summaries(&kinetic, &scales);
    timers_enter(TIMER_COMPUTE);
    if (!summary_is_whole(&kinetic, scales.scale[0]))
        return 1; /* the run ends here, with a state that shows the cause */
    md->chain.kinetic = summary_total(&kinetic, scales.scale[0]);
    return step_chain(md);
}

/* The atoms have moved. Returns false if one has run away. With a fixed interval, the host has no
 * need to wait for the device between rebuilds. */
static bool keep_list_fresh(struct md *md)
{
    const int64_t every = md->config.rebuild_every;
    if (every == 0) {
        const struct agreed_alarm alarm = agree_on_alarm(md_read_alarm(md));
        if (alarm.list_is_stale)
            md_rebuild(md);
        return !alarm.runaway;
    }
    if (md->step % every != 0)
        return true;
    const struct md_alarm *alarm = request_alarm(md);
    md_rebuild(md); /* which waits */
    return !agree_on_alarm(*alarm).runaway;
}

int64_t md_advance(void *self, int64_t steps, double end_time)
{
    struct md *md = self;
    const enum thermostat thermostat = md->config.thermostat;
    const int64_t first = md->step;
    double owed_scale = 1;
    bool opened = false, last = agree_on_alarm(md_read_alarm(md)).runaway;
    while (!last) {
        if (!opened)
            open_step(md, owed_scale);
        md->step++;
        balance_count_step(md->particles);
        last = !keep_list_fresh(md) || md->step == first + steps ||
               md_time(md) >= workload_end_threshold(end_time);

        opened = !last && thermostat == THERMOSTAT_NONE;
        sweep_forces(md, last ? MD_PASS_TALLY : opened ? MD_PASS_CONTINUE : MD_PASS_FORCE, true);
        if (md->rdf.every > 0 && md->step % md->rdf.every == 0 && md->step >= md->rdf.start)
            md_count_pairs(md);
        if (opened)
            take_next_positions(md);
        if (thermostat == THERMOSTAT_NOSE_HOOVER)
            owed_scale = close_chain(md);
        if (!last && reduce_broken_sums() > 0) {
            md_compute_forces(md);
            last = true;
        }
    }
    if (owed_scale != 1) {
        const struct md_atoms atoms = md_atoms(md);
        md_adjust_velocities(&atoms, (const double[3]){0}, owed_scale);
    }
    return md->step - first;
}

/* Set-up has already rebuilt the list and computed forces. */
void md_warm_up(void *self)
{
    sweep_forces(self, MD_PASS_TALLY, false);
    md_warm_up_audit(self);
}

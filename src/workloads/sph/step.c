/* Time steps, of one stage by Verlet or two by the symplectic scheme. Between two calls of
 * sph_advance() the neighbour list misses no pair, and the walls are up to date with the fluid. */
#include "workloads/sph/state.h"

#include "parallel/allreduce.h"
#include "particles/balance.h"
#include "particles/rebuild.h"

#include <inttypes.h>

static const struct gate ALWAYS = {0};

double sph_next_dt(const struct sph *sph)
{
    return sph_time_step(&sph->config.physics, sph->config.cfl, &sph->clock);
}

struct sph_extremes sph_read_extremes(const struct sph *sph)
{
    struct sph_control control;
    buffer_download(&control, &sph->ahead.device);
    return control.extremes;
}

static void set_clock(const struct sph *sph)
{
    const struct sph_timing timing = sph_timing(sph);
    sph_set_clock(&timing, &sph->clock);
}

static void prepare(struct sph *sph, int64_t crowded)
{
    if (crowded >= 0)
        fail(STATUS_INVALID,
             "at step %" PRId64 ", a particle has more than %d neighbours, or %d others in its "
             "cell. Raise the sound speed, or the tank's walls if much has spilled.",
             sph->step, PARTICLE_MAX_NEIGHBOURS, PARTICLE_MAX_PER_CELL);
    const struct sph_particles particles = sph_particles(sph);
    sph->kernels.prepare(&particles, sph->particles->members, sph->particles->owned);
}

void sph_settle(struct sph *sph, int64_t crowded)
{
    prepare(sph, crowded);
    set_clock(sph);
    sph_sweep(sph, ROWS_PASSIVE, ALWAYS);
}

void sph_rebuild(struct sph *sph)
{
    sph_settle(sph, particles_rebuild(sph->particles));
    sph->list_builds++;
}

struct stages {
    struct sph *sph;
    uint64_t first, end, per_step;
    double end_time;
};

static void enqueue_stage(void *context, uint64_t number)
{
    const struct stages *stages = context;
    struct sph *sph = stages->sph;
    struct sph_control *control = sph->ahead.device.data;
    const struct sph_timing timing = sph_timing(sph);
    const struct gate gate = ahead_gate(&sph->ahead, number);
    const enum sph_stage stage = !sph->config.symplectic             ? SPH_VERLET
                                 : (number - stages->first) % 2 == 0 ? SPH_PREDICT
                                                                     : SPH_CORRECT;
    if (number > stages->first)
        sph_sweep(sph, ROWS_PASSIVE, gate); /* the walls' pressures */
    sph_sweep(sph, ROWS_ACTIVE, gate);      /* the fluid's rates */
    sph_bodies_meet_fluid(sph, gate);       /* the loads on what moves */
    if (sph->loads.weighs)
        sph_loads_weigh_stage(sph, gate);
    sph_drive(sph, gate);                 /* damping zones, and a tank that turns */
    sph_move_particles(sph, stage, gate); /* the fluid, and then the bodies */
    allreduce(&(struct reduction){
        .words = control->extremes.faulty, .lowest = SPH_FAULTS, .highest = SPH_MAXIMA});
    sph_advance_clock(&timing, stage, stages->end_time, gate);
}

/* Returns whether the next stage needs a new list. A step counts from its first stage. */
static bool run_burst(struct stages *stages)
{
    struct sph *sph = stages->sph;
    const struct burst_end end =
        ahead_run(&sph->ahead,
                  &(struct burst){sph->stages + 1, stages->end, true, enqueue_stage, NULL, stages});
    const struct sph_control *control = sph->ahead.host.data;
    const int64_t per_step = (int64_t)stages->per_step, done = (int64_t)(end.next - stages->first);
    const int64_t steps =
        divide_up(done, per_step) - divide_up((int64_t)(sph->stages + 1 - stages->first), per_step);
    sph->stages = end.next - 1;
    sph->step += steps;
    sph->job_steps += steps;
    sph->job_fluid_steps += steps * sph->particles->total_active;
    balance_count_steps(sph->particles, steps);

    sph->clock = control->clock;
    sph->faulty = sph_is_faulty(&control->extremes);
    if (sph->faulty || (done % per_step == 0 && sph->clock.time >= stages->end_time))
        stages->end = end.next;
    const bool outgrown = end.halted && sph->clock.highest[SPH_ABOVE_CEILING] > 0;
    if (outgrown && sph->particles->rebuilt_for != end.next)
        sph_raise_ceiling(sph, sph->ceiling + sph->space.length[sph->config.scene.up]);
    return outgrown || (end.halted && sph->clock.highest[SPH_LIST_IS_STALE] > 0);
}

int64_t sph_advance(void *self, int64_t steps, double end_time)
{
    struct sph *sph = self;
    const int64_t before = sph->step;
    const uint64_t per_step = sph->config.symplectic ? 2 : 1, first = sph->stages + 1;
    struct stages stages = {sph, first, first + (uint64_t)steps * per_step, per_step,
                            workload_end_threshold(end_time)};
    if (sph->faulty || sph->clock.time >= stages.end_time)
        return 0;
    set_clock(sph);
    bool stale = run_burst(&stages);
    for (; sph->stages + 1 < stages.end; stale = run_burst(&stages))
        if (stale) {
            sph->list_builds += sph->particles->rebuilt_for != sph->stages + 1;
            prepare(sph, particles_rebuild_ahead(sph->particles,
                                                 ahead_gate(&sph->ahead, sph->stages + 1)));
        }
    if (stale)
        sph_rebuild(sph);
    else
        sph_sweep(sph, ROWS_PASSIVE, ALWAYS);
    return sph->step - before;
}

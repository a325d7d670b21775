/* Time steps. Between two stages the neighbour list misses no pair, and the walls are up to date
 * with the fluid. */
#include "workloads/sph/state.h"

#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "parallel/timers.h"
#include "particles/balance.h"
#include "particles/ghosts.h"
#include "particles/rebuild.h"

#include <inttypes.h>
#include <string.h>

struct sweep {
    struct sph_pass pass;
    void (*kernel)(const struct sph_pass *pass, int64_t rows, enum stream stream);
};

static void run_rows(void *context, int64_t first_row, int64_t rows, enum stream stream)
{
    struct sweep *sweep = context;
    sweep->pass.first_row = (int32_t)first_row;
    sweep->kernel(&sweep->pass, rows, stream);
}

/* The walls come first, and bring the ghosts' positions. The fluid then needs the ghosts again,
 * for the pressures that walls have got on other ranks. */
static void sweep(struct sph *sph, enum row_role rows)
{
    const bool walls = rows == ROWS_PASSIVE, mixed = sph->config.mixed;
    const column_set place = mixed ? COLUMNS(PARTICLE_POINT, 1) : COLUMNS(PARTICLE_POSITION, 3);
    const column_set flow =
        mixed ? COLUMNS(FLOW_PACKED, 1) : COLUMNS(FLOW_VELOCITY, 3) | COLUMNS(FLOW_DENSITY, 1);
    struct sweep sweep = {{.particles = sph_particles(sph),
                           .highest_speed = sph->shifting_speed,
                           .watch = sph->watch.data},
                          walls ? sph->kernels.walls : sph->kernels.rates};
    sph_config_acceleration(&sph->config, sph->time, sweep.pass.acceleration);
    ghosts_sweep(sph->particles->ghosts,
                 &(struct ghost_sweep){walls ? place | flow : flow,
                                       input_integer(sph->input, "parallel.overlap"), run_rows,
                                       &sweep, rows});
}

void sph_settle(struct sph *sph, int64_t crowded)
{
    if (crowded >= 0)
        fail(STATUS_INVALID,
             "at step %" PRId64 ", a particle has more than %d neighbours, or %d others in its "
             "cell. Raise the sound speed, or the tank's walls if much has spilled.",
             sph->step, PARTICLE_MAX_NEIGHBOURS, PARTICLE_MAX_PER_CELL);
    const struct sph_particles particles = sph_particles(sph);
    sph->kernels.prepare(&particles, sph->particles->members, sph->particles->owned);
    sweep(sph, ROWS_PASSIVE);
}

void sph_rebuild(struct sph *sph)
{
    sph_settle(sph, particles_rebuild(sph->particles));
    sph->list_builds++;
}

double sph_next_dt(const struct sph *sph)
{
    const struct sph_physics *physics = &sph->config.physics;
    const double h = physics->smoothing;
    const double signal = fmax(physics->sound_speed, 10 * sqrt(sph->highest[SPH_SPEED_SQUARED])) +
                          h * sph->highest[SPH_STRAIN_RATE];
    const double forcing = sqrt(sqrt(sph->highest[SPH_ACCELERATION_SQUARED]) / h);
    return sph->config.cfl / fmax(fmax(signal / h, forcing), 2 * physics->viscosity / (h * h));
}

struct sph_watch sph_read_watch(const struct sph *sph)
{
    device_copy_words(sph->host_watch.data, sph->watch.data, sph->watch.bytes);
    device_wait(STREAM_MAIN);
    return *(const struct sph_watch *)sph->host_watch.data;
}

/* The one time in a stage that all ranks meet. */
static void agree_on_watch(struct sph *sph)
{
    const struct sph_watch mine = sph_read_watch(sph);
    float highest[SPH_MAXIMA];
    double all[SPH_MAXIMA + 1] = {0};
    memcpy(highest, mine.highest, sizeof highest);
    for (int index = 0; index < SPH_MAXIMA; index++)
        all[index] = highest[index];
    for (int fault = 0; fault < SPH_FAULTS; fault++)
        all[SPH_MAXIMA] += mine.faulty[fault] != UINT64_MAX;
    if (ranks_count() > 1) {
        timers_enter(TIMER_REDUCE);
        reduce_max_each(all, LENGTH(all));
        timers_enter(TIMER_COMPUTE);
    }
    memcpy(sph->highest, all, sizeof sph->highest);
    sph->faulty = all[SPH_MAXIMA] > 0;
}

/* No pair can have come within the kernel unlisted until a particle has moved half the skin. */
static void move(struct sph *sph, enum sph_stage stage, double dt)
{
    const struct scene *scene = &sph->config.scene;
    const int up = scene->up;
    struct sph_move move = {.particles = sph_particles(sph),
                            .stage = stage,
                            .dt = dt,
                            .earlier_dt = sph->earlier_dt,
                            .stale_squared = sph->config.skin * sph->config.skin / 4,
                            .density_tolerance = input_real(sph->input, "sph.density_tolerance"),
                            .rim = scene->open ? scene_inner_hi(scene, up) - scene->spacing[up]
                                               : INFINITY,
                            .ceiling = sph->ceiling,
                            .watch = sph->watch.data};
    for (int axis = 0; axis < 3; axis++) {
        const bool walled = axis < up && !scene->periodic[axis];
        move.inner_lo[axis] = walled ? scene->lo[axis] : -INFINITY;
        move.inner_hi[axis] = walled ? scene_inner_hi(scene, axis) : INFINITY;
    }
    sph->kernels.move(&move, sph->particles->groups[ROWS_ACTIVE].count);
}

static void take_stage(struct sph *sph, enum sph_stage stage, double dt, double ends_at)
{
    struct sph_watch *watch = sph->watch.data;
    device_fill(watch->highest, 0, sizeof watch->highest, STREAM_MAIN);
    sph->shifting_speed = sqrt(sph->highest[SPH_SPEED_SQUARED]);
    sweep(sph, ROWS_ACTIVE);
    move(sph, stage, dt);
    agree_on_watch(sph);
    sph->time = ends_at;
    const bool outgrown = sph->highest[SPH_ABOVE_CEILING] > 0;
    if (outgrown)
        sph_raise_ceiling(sph, sph->ceiling + sph->space.length[sph->config.scene.up]);
    if (outgrown || sph->highest[SPH_LIST_IS_STALE] > 0)
        sph_rebuild(sph);
    else
        sweep(sph, ROWS_PASSIVE);
}

int64_t sph_advance(void *self, int64_t steps, double end_time)
{
    struct sph *sph = self;
    const int64_t first = sph->step;
    int64_t fluid_steps = 0;
    while (sph->step < first + steps && sph->time < workload_end_threshold(end_time) &&
           !sph->faulty) {
        const double dt = sph_next_dt(sph), began = sph->time;
        sph->step++;
        sph->job_steps++;
        fluid_steps += sph->particles->groups[ROWS_ACTIVE].count;
        balance_count_step(sph->particles);
        if (sph->config.symplectic)
            take_stage(sph, SPH_PREDICT, dt, began + dt / 2);
        if (!sph->faulty)
            take_stage(sph, sph->config.symplectic ? SPH_CORRECT : SPH_VERLET, dt, began + dt);
        sph->earlier_dt = sph->config.symplectic ? 0 : dt;
    }
    timers_enter(TIMER_REDUCE);
    reduce_sum_each(&fluid_steps, 1);
    timers_enter(TIMER_COMPUTE);
    sph->job_fluid_steps += fluid_steps;
    return sph->step - first;
}

/* Set-up has already rebuilt the list and swept the walls. */
void sph_warm_up(void *self)
{
    sweep(self, ROWS_ACTIVE);
    sph_warm_up_audit(self);
}

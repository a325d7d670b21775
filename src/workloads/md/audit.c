/* Replays up to two steps for the atoms near a few places, and compares all ghosts with their
 * owners. The forces between the steps come from where the replay has moved a whole sample, and
 * those at the end from where the run has. */
#include "workloads/md/state.h"

#include "parallel/timers.h"
#include "particles/ghosts.h"
#include "physics/vector.h"
#include "workloads/md/plain_forces.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

/* The values of a sampled atom. */
enum { VELOCITY = 0, FORCE = 3, ENERGY = 6, VIRIAL };
#define VALUES                                                                                     \
    (COLUMNS(ATOM_VELOCITY, 3) | COLUMNS(ATOM_FORCE, 3) | COLUMNS(ATOM_ENERGY, 1 + TENSOR))

static const double SAFETY = 4, MOTION_ROUNDING = 1e-12;

struct replay {
    const struct md *md;
    int64_t first_step, steps;
};

/* The atoms this near to a centre are replayed: about a dozen. Beyond pair potentials one will do,
 * whose force rests on the surroundings of all its neighbours. */
static double core_radius(const struct md_config *config)
{
    return (config->potential->pattern == PATTERN_PAIRS ? 0.5 : 0.1) * config->cutoff;
}

static double mass_of(const struct md *md, const struct sampled *atom)
{
    return md->config.mass[atom->type] * md->config.units.mass_to_energy;
}

/* Of a half step, counted from the start of the replay. */
static double chain_scale(const struct replay *replay, int64_t half_step)
{
    const struct md *md = replay->md;
    return md->config.thermostat == THERMOSTAT_NOSE_HOOVER
               ? md->bath.scales[2 * (MD_AUDIT_STEPS - replay->steps) + half_step]
               : 1;
}

/* Three for each atom, which the caller frees. */
static double *langevin_normals(const struct md *md, const struct sample *sample, int64_t step)
{
    const int64_t count = sample->count, word = sizeof(double);
    double *normals = memory_alloc(3 * count, word);
    int64_t *ids = memory_alloc(count, sizeof *ids);
    for (int64_t index = 0; index < count; index++)
        ids[index] = sample->particles[index].id;
    double *room = buffer_reserve(&md->particles->sampling, MEMORY_DEVICE, 4 * count * word);
    device_copy(room, ids, count * word, STREAM_MAIN);
    md_draw_noise((int64_t *)room, count, md->config.seed, (uint64_t)step, room + count);
    device_copy(normals, room + count, 3 * count * word, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    free(ids);
    return normals;
}

/* Scale, kick and drift, with the Langevin thermostat halfway. */
static void open_step(const struct replay *replay, int64_t step, struct sample *sample)
{
    const struct md *md = replay->md;
    const struct md_config *config = &md->config;
    const int64_t number = replay->first_step + step + 1;
    const bool rebuilds = config->rebuild_every > 0 && number % config->rebuild_every == 0;
    double *normals =
        config->thermostat == THERMOSTAT_LANGEVIN ? langevin_normals(md, sample, number) : NULL;
    const double dt = config->dt, friction = exp(-dt / config->damping);
    const double heat = (1 - friction * friction) * config->units.boltzmann * config->temperature;

    for (int index = 0; index < sample->count; index++)
        for (int axis = 0; axis < 3; axis++) {
            struct sampled *atom = &sample->particles[index];
            const double mass = mass_of(md, atom);
            double *v = &atom->value[VELOCITY + axis];
            *v = *v * chain_scale(replay, 2 * step) + dt / 2 * atom->value[FORCE + axis] / mass;
            double move = dt / 2 * *v;
            if (normals)
                *v = friction * *v + sqrt(heat / mass) * normals[3 * index + axis];
            move += dt / 2 * *v;
            atom->x[axis] += move;
            atom->drift[axis] = rebuilds ? 0 : atom->drift[axis] + move;
        }
    free(normals);
}

/* Kick and scale. Returns how much doubt the forces bring into the velocity. */
static double close_step(const struct replay *replay, int64_t step, struct sampled *atom,
                         const struct plain_forces *plain)
{
    const double kick = replay->md->config.dt / 2 / mass_of(replay->md, atom);
    const double scale = chain_scale(replay, 2 * step + 1);
    double doubt = 0;
    for (int axis = 0; axis < 3; axis++) {
        atom->value[FORCE + axis] = plain->force[axis].value;
        atom->value[VELOCITY + axis] =
            (atom->value[VELOCITY + axis] + kick * plain->force[axis].value) * scale;
        doubt += kick * plain->force[axis].doubt;
    }
    return doubt;
}

static bool agrees(double found, double expected, double doubt)
{
    return fabs(found - expected) <= SAFETY * doubt + DBL_MIN;
}

/* What differs between the run's atom and the replayed one, or NULL. */
static const char *compare(const struct md *md, const struct sampled *found,
                           const struct sampled *replayed, const struct plain_forces *plain,
                           double velocity_doubt, double position_doubt)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!agrees(found->value[FORCE + axis], plain->force[axis].value, plain->force[axis].doubt))
            return "force";
        if (!agrees(found->x[axis], replayed->x[axis],
                    md->config.dt * velocity_doubt + position_doubt))
            return "position";
        if (!agrees(found->value[VELOCITY + axis], replayed->value[VELOCITY + axis],
                    velocity_doubt))
            return "velocity";
    }
    if (!agrees(found->value[ENERGY], plain->energy.value, plain->energy.doubt))
        return "energy";
    for (int at = 0; at < TENSOR; at++)
        if (!agrees(found->value[VIRIAL + at], plain->virial[at].value, plain->virial[at].doubt))
            return "virial";
    return NULL;
}

static void replay_sample(const struct replay *replay, struct sample *all,
                          const struct sample *after, struct audit *audit)
{
    const struct md *md = replay->md;
    struct sample core = {.particles = memory_alloc(all->count, sizeof *core.particles)};
    double *doubt = memory_alloc(all->count, sizeof *doubt);
    int *origin = memory_alloc(all->count, sizeof *origin);
    for (int index = 0; index < all->count; index++)
        if (length_squared(all->particles[index].x) <= pow(core_radius(&md->config), 2))
            origin[core.count++] = index;

    open_step(replay, 0, all);
    struct plain_loop loop = plain_loop_create(&md->config, &md->space, all);
    for (int index = 0; index < core.count; index++) {
        struct sampled *atom = &core.particles[index];
        *atom = all->particles[origin[index]];
        doubt[index] = MOTION_ROUNDING * sqrt(length_squared(&atom->value[VELOCITY]));
        if (replay->steps > 1) {
            const struct plain_forces plain =
                md->config.potential->plain_forces(&loop, &all->particles[origin[index]]);
            doubt[index] += 2 * close_step(replay, 0, atom, &plain);
        }
    }
    plain_loop_destroy(&loop);
    if (replay->steps > 1)
        open_step(replay, 1, &core);

    loop = plain_loop_create(&md->config, &md->space, after);
    for (int index = 0; index < core.count; index++, audit->replayed++) {
        struct sampled *atom = &core.particles[index];
        const struct sampled *found = sample_find(after, atom->id, atom->x);
        const char *wrong = "position";
        if (found) {
            const struct plain_forces plain = md->config.potential->plain_forces(&loop, found);
            doubt[index] += close_step(replay, replay->steps - 1, atom, &plain) +
                            MOTION_ROUNDING * sqrt(length_squared(&atom->value[VELOCITY]));
            wrong =
                compare(md, found, atom, &plain, doubt[index], sample_blur(&md->space, all, false));
        }
        if (wrong)
            audit_note_wrong(audit,
                             "the %s of an atom near (%.6g, %.6g, %.6g) is not a plain loop's",
                             wrong, all->centre[0], all->centre[1], all->centre[2]);
    }
    plain_loop_destroy(&loop);
    free(origin);
    free(doubt);
    free(core.particles);
}

/* Two atoms can close in by two moves before the first forces, and one can make two before the
 * last. */
static struct samples take_samples(const struct md *md, const struct samples *places)
{
    const double radius =
        core_radius(&md->config) + plain_loop_reach(&md->config) + 2 * md_longest_move(md);
    return samples_take(md->particles, places, radius, VALUES);
}

void md_warm_up_audit(struct md *md)
{
    const struct samples places = samples_choose(md->particles, 0);
    struct samples samples = take_samples(md, &places);
    samples_destroy(&samples);
    (void)ghosts_check(md->particles, md->config.mixed);
}

int64_t md_audit(void *self, int64_t steps, double end_time, struct audit *audit)
{
    struct md *md = self;
    timers_enter(TIMER_REDUCE);
    const struct samples places = samples_choose(md->particles, (uint64_t)md->step);
    struct samples before = take_samples(md, &places);
    struct replay replay = {md, md->step, 0};

    timers_enter(TIMER_COMPUTE);
    replay.steps = md_advance(md, steps, end_time);
    device_wait(STREAM_MAIN);

    /* Steps that have failed another check did not follow the method. */
    timers_enter(TIMER_REDUCE);
    if (md_control(md)->last_step == UINT64_MAX && reduce_broken_sums() == 0) {
        struct samples after = take_samples(md, &places);
        audit->ghosts = ghosts_check(md->particles, md->config.mixed);
        for (int index = 0; index < SAMPLES_PER_RANK; index++)
            replay_sample(&replay, &before.of[index], &after.of[index], audit);
        samples_destroy(&after);
    }
    samples_destroy(&before);
    return replay.steps;
}

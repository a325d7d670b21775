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
    return md->config.frozen[atom->type]
               ? INFINITY
               : md->config.mass[atom->type] * md->config.units.mass_to_energy;
}

/* Of a half step, counted from the start of the replay. */
static double velocity_factor(const struct replay *replay, int64_t half_step, int axis)
{
    const struct md_factors *factors = &md_control(replay->md)->factors;
    return md_has_baths(replay->md)
               ? factors->velocity[2 * (MD_AUDIT_STEPS - replay->steps) + half_step][axis]
               : 1;
}

static double swelling(const struct replay *replay, int64_t step, int axis)
{
    const struct md_factors *factors = &md_control(replay->md)->factors;
    return md_stage_changes_box(replay->md->stage)
               ? factors->swelling[MD_AUDIT_STEPS - replay->steps + step][axis]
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

/* Scale, kick and drift, with the Langevin thermostat halfway, and the box swelling before and
 * after. */
static void open_step(const struct replay *replay, int64_t step, struct sample *sample)
{
    const struct md *md = replay->md;
    const struct md_config *config = &md->config;
    const int64_t number = replay->first_step + step + 1;
    const bool rebuilds = config->rebuild_every > 0 && number % config->rebuild_every == 0;
    double *normals =
        md->stage->thermostat == THERMOSTAT_LANGEVIN ? langevin_normals(md, sample, number) : NULL;
    const double dt = md->stage->dt, friction = exp(-dt / md->stage->damping);
    const double heat =
        (1 - friction * friction) * config->units.boltzmann * md_temperature_in(md, number);

    for (int index = 0; index < sample->count; index++)
        for (int axis = 0; axis < 3; axis++) {
            struct sampled *atom = &sample->particles[index];
            const double mass = mass_of(md, atom);
            double *v = &atom->value[VELOCITY + axis];
            *v = *v * velocity_factor(replay, 2 * step, axis) +
                 dt / 2 * atom->value[FORCE + axis] / mass;
            double move = dt / 2 * *v;
            if (normals)
                *v = friction * *v + sqrt(heat / mass) * normals[3 * index + axis];
            move += dt / 2 * *v;
            const double swells = swelling(replay, step, axis);
            move = swells * move + (swells * swells - 1) * atom->x[axis];
            atom->x[axis] += move;
            atom->drift[axis] = rebuilds ? 0 : atom->drift[axis] + move;
        }
    free(normals);
}

/* Kick and scale. Returns how much doubt the forces bring into the velocity. */
static double close_step(const struct replay *replay, int64_t step, struct sampled *atom,
                         const struct plain_forces *plain)
{
    const double kick = replay->md->stage->dt / 2 / mass_of(replay->md, atom);
    double doubt = 0;
    for (int axis = 0; axis < 3; axis++) {
        atom->value[FORCE + axis] = plain->force[axis].value;
        atom->value[VELOCITY + axis] =
            (atom->value[VELOCITY + axis] + kick * plain->force[axis].value) *
            velocity_factor(replay, 2 * step + 1, axis);
        doubt += kick * plain->force[axis].doubt;
    }
    return doubt;
}

static bool agrees(double found, double expected, double doubt)
{
    return fabs(found - expected) <= SAFETY * doubt + DBL_MIN;
}

/* Each says what differs between the run's atom and the plain loop's, or NULL. */
static const char *compare_forces(const struct sampled *found, const struct plain_forces *plain)
{
    for (int axis = 0; axis < 3; axis++)
        if (!agrees(found->value[FORCE + axis], plain->force[axis].value, plain->force[axis].doubt))
            return "force";
    if (!agrees(found->value[ENERGY], plain->energy.value, plain->energy.doubt))
        return "energy";
    for (int at = 0; at < TENSOR; at++)
        if (!agrees(found->value[VIRIAL + at], plain->virial[at].value, plain->virial[at].doubt))
            return "virial";
    return NULL;
}

static const char *compare_motion(const struct md *md, const struct sampled *found,
                                  const struct sampled *replayed, double velocity_doubt,
                                  double position_doubt)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!agrees(found->x[axis], replayed->x[axis],
                    md->stage->dt * velocity_doubt + position_doubt))
            return "position";
        if (!agrees(found->value[VELOCITY + axis], replayed->value[VELOCITY + axis],
                    velocity_doubt))
            return "velocity";
    }
    return NULL;
}

static void note(struct audit *audit, const char *wrong, const struct sample *sample)
{
    audit->replayed++;
    if (wrong)
        audit_note_wrong(audit, "the %s of an atom near (%.6g, %.6g, %.6g) is not a plain loop's",
                         wrong, sample->centre[0], sample->centre[1], sample->centre[2]);
}

static bool is_in_core(const struct md *md, const struct sampled *atom)
{
    return length_squared(atom->x) <= pow(core_radius(&md->config), 2);
}

static void replay_sample(const struct replay *replay, struct sample *all,
                          const struct sample *after, struct audit *audit)
{
    const struct md *md = replay->md;
    struct sample core = {.particles = memory_alloc(all->count, sizeof *core.particles)};
    double *doubt = memory_alloc(all->count, sizeof *doubt);
    int *origin = memory_alloc(all->count, sizeof *origin);
    for (int index = 0; index < all->count; index++)
        if (is_in_core(md, &all->particles[index]))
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
    for (int index = 0; index < core.count; index++) {
        struct sampled *atom = &core.particles[index];
        const struct sampled *found = sample_find(after, atom->id, atom->x);
        const char *wrong = "position";
        if (found) {
            const struct plain_forces plain = md->config.potential->plain_forces(&loop, found);
            doubt[index] += close_step(replay, replay->steps - 1, atom, &plain) +
                            MOTION_ROUNDING * sqrt(length_squared(&atom->value[VELOCITY]));
            wrong = compare_forces(found, &plain);
            wrong = wrong ? wrong
                          : compare_motion(md, found, atom, doubt[index],
                                           sample_blur(&md->space, all, false));
        }
        note(audit, wrong, all);
    }
    plain_loop_destroy(&loop);
    free(origin);
    free(doubt);
    free(core.particles);
}

/* Two atoms can close in by two moves before the first forces, and one can make two before the
 * last. The distances come out true, though the places are in the frame. */
static struct samples take_samples(const struct md *md, const struct samples *places)
{
    const double radius =
        core_radius(&md->config) + plain_loop_reach(&md->config) + 2 * md_longest_move(md);
    double stretch[3];
    for (int axis = 0; axis < 3; axis++)
        stretch[axis] = md->box.length[axis] / md->space.length[axis];
    struct samples samples = samples_take(
        md->particles, places, radius / fmin(fmin(stretch[0], stretch[1]), stretch[2]), VALUES);
    for (struct sample *sample = samples.of; sample < samples.of + SAMPLES_PER_RANK; sample++)
        for (int index = 0; index < sample->count; index++)
            for (int axis = 0; axis < 3; axis++) {
                struct sampled *atom = &sample->particles[index];
                atom->drift[axis] += (stretch[axis] - 1) * atom->x[axis];
                atom->x[axis] *= stretch[axis];
            }
    return samples;
}

void md_warm_up_audit(struct md *md)
{
    const struct samples places = samples_choose(md->particles, 0);
    struct samples samples = take_samples(md, &places);
    samples_destroy(&samples);
    (void)ghosts_check(md->particles, md->config.mixed);
}

/* Steps that have failed another check did not follow the method. */
static bool is_sound(const struct md *md)
{
    return md_control(md)->last_step == UINT64_MAX && reduce_broken_sums() == 0;
}

/* Without a replay of the motion, which the minimiser's result does not rest on. */
static void audit_forces(struct md *md, struct audit *audit)
{
    timers_enter(TIMER_REDUCE);
    if (!is_sound(md))
        return;
    const struct samples places = samples_choose(md->particles, (uint64_t)md->step);
    struct samples samples = take_samples(md, &places);
    audit->ghosts = ghosts_check(md->particles, md->config.mixed);
    for (const struct sample *sample = samples.of; sample < samples.of + SAMPLES_PER_RANK;
         sample++) {
        struct plain_loop loop = plain_loop_create(&md->config, &md->space, sample);
        for (int index = 0; index < sample->count; index++) {
            const struct sampled *atom = &sample->particles[index];
            if (!is_in_core(md, atom))
                continue;
            const struct plain_forces plain = md->config.potential->plain_forces(&loop, atom);
            note(audit, compare_forces(atom, &plain), sample);
        }
        plain_loop_destroy(&loop);
    }
    samples_destroy(&samples);
}

/* A rebuild may have made another box the frame. */
static void follow_frame(const struct md *md, const struct space *before, struct samples *places)
{
    for (struct sample *place = places->of; place < places->of + SAMPLES_PER_RANK; place++)
        for (int axis = 0; axis < 3; axis++)
            if (md->space.length[axis] != before->length[axis])
                place->centre[axis] =
                    md->space.lo[axis] + (place->centre[axis] - before->lo[axis]) *
                                             (md->space.length[axis] / before->length[axis]);
}

int64_t md_audit(void *self, int64_t steps, double end_time, struct audit *audit)
{
    struct md *md = self;
    if (steps > 0)
        md_enter_next_stage_if_due(md);
    if (steps == 0 || md->stage->minimizes) {
        steps = steps > 0 ? md_advance(md, steps, end_time) : 0;
        audit_forces(md, audit);
        return steps;
    }
    timers_enter(TIMER_REDUCE);
    struct samples places = samples_choose(md->particles, (uint64_t)md->step);
    struct samples before = take_samples(md, &places);
    const struct space frame = md->space;
    const struct md_baths_state baths = md_baths_state(md);
    struct replay replay = {md, md->step, 0};

    timers_enter(TIMER_COMPUTE);
    replay.steps = md_advance(md, steps, end_time);
    device_wait(STREAM_MAIN);

    timers_enter(TIMER_REDUCE);
    if (is_sound(md) && replay.steps > 0) {
        follow_frame(md, &frame, &places);
        struct samples after = take_samples(md, &places);
        audit->ghosts = ghosts_check(md->particles, md->config.mixed);
        for (int index = 0; index < SAMPLES_PER_RANK; index++)
            replay_sample(&replay, &before.of[index], &after.of[index], audit);
        samples_destroy(&after);
        md_audit_box(md, &baths, audit);
    }
    samples_destroy(&before);
    return replay.steps;
}

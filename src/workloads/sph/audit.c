/* Replays one step for the fluid near a few places, and compares all ghosts with their owners. */
#include "workloads/sph/state.h"

#include "parallel/timers.h"
#include "particles/ghosts.h"
#include "physics/vector.h"
#include "workloads/sph/plain_rates.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

#define VALUES (COLUMNS(FLOW_VELOCITY, SPH_RATES) | COLUMNS(FLOW_EARLIER_RATE, SPH_RATES))

/* In smoothing lengths. The rates of a particle depend on walls within the kernel, and those on the
 * fluid within theirs. A half step moves nothing by nearly as much as the margin. */
static const double CORE = 1, KERNEL = 2, MARGIN = 0.5;

struct replay {
    const struct sph *sph;
    struct sph_solid *solids; /* before the step */
    double time, dt, earlier_dt;
    bool at_barrier;
};

/* For the particles whose rates a stage needs: the last, or the one before. */
static double stage_radius(const struct sph *sph, bool last)
{
    return (CORE + (last ? 0 : 2 * KERNEL + MARGIN)) * sph->config.physics.smoothing;
}

static bool is_fluid_within(const struct sampled *particle, double radius)
{
    return particle->type == SPH_FLUID && length_squared(particle->x) <= radius * radius;
}

/* For each particle of the sample, which is sorted anew; zeros beyond `radius`. The caller frees
 * them. */
static struct plain_rates *evaluate(struct replay *replay, struct sample *sample, double time,
                                    double radius)
{
    const struct sph_config *config = &replay->sph->config;
    struct plain_flow flow = {&config->physics,
                              sample,
                              &replay->sph->space,
                              replay->solids,
                              &config->zones,
                              frame_at(&config->forcing, time),
                              replay->sph->clock.shifting_speed};
    plain_flow_prepare(&flow, radius + KERNEL * config->physics.smoothing);
    struct plain_rates *rates = memory_alloc(sample->count, sizeof *rates);
    for (int index = 0; index < sample->count; index++)
        if (is_fluid_within(&sample->particles[index], radius)) {
            rates[index] = plain_flow_rates(&flow, &sample->particles[index]);
            replay->at_barrier |= rates[index].at_barrier;
        }
    return rates;
}

static void predict(struct replay *replay, struct sample *sample)
{
    struct plain_rates *rates =
        evaluate(replay, sample, replay->time, stage_radius(replay->sph, false));
    for (int index = 0; index < sample->count; index++) {
        struct sampled *particle = &sample->particles[index];
        for (int k = 0; k < SPH_RATES && particle->type == SPH_FLUID; k++) {
            if (k < 3)
                particle->x[k] += replay->dt / 2 * particle->value[k];
            particle->value[k] += replay->dt / 2 * rates[index].of[k];
            if (k == SPH_DENSITY_RATE)
                particle->value[k] +=
                    replay->sph->config.physics.relaxation *
                    (rates[index].of[k] - particle->value[PLAIN_EARLIER_RATE + k]);
            particle->value[PLAIN_EARLIER_RATE + k] = rates[index].of[k];
        }
    }
    free(rates);
}

static struct sampled finish_step(const struct replay *replay, struct sampled particle,
                                  const struct plain_rates *rates)
{
    const struct sph_config *config = &replay->sph->config;
    const double dt = replay->dt;
    for (int k = 0; k < SPH_RATES; k++) {
        const double rate = rates->of[k], earlier = particle.value[PLAIN_EARLIER_RATE + k];
        const double start =
            particle.value[k] +
            (config->symplectic ? -dt / 2 * earlier : replay->earlier_dt / 2 * (rate - earlier));
        particle.value[k] = start + dt * rate;
        particle.value[PLAIN_EARLIER_RATE + k] = rate;
        if (k == SPH_DENSITY_RATE) {
            particle.value[k] += config->physics.relaxation * (rate - earlier);
            break;
        }
        const double most = config->physics.spacing[k] / 10;
        particle.x[k] += dt / 2 * (particle.value[k] + (config->symplectic ? 0 : start)) +
                         fmin(fmax(dt * rates->shift[k], -most), most);
    }
    return particle;
}

/* How far a correct kernel's rates and positions may be from the replay's. */
struct doubts {
    double rate[SPH_RATES], position;
};

/* From the size of the largest terms in the sample, in units of h and the sound speed. */
static struct doubts doubts_of(const struct replay *replay, const struct sample *sample)
{
    const struct sph *sph = replay->sph;
    const struct sph_physics *physics = &sph->config.physics;
    const double h = physics->smoothing, c = physics->sound_speed;
    double head = 1e-5, speed = sqrt(length_squared(physics->sliding)) / c;
    for (int index = 0; index < sample->count; index++) {
        const struct sampled *particle = &sample->particles[index];
        if (particle->type != SPH_FLUID && particle->type < SPH_BODY)
            continue;
        const double pressure = plain_pressure(physics, particle->value[PLAIN_DENSITY]);
        head = fmax(head, fabs(pressure) / (physics->density * c * c));
        speed = fmax(speed, sqrt(length_squared(&particle->value[PLAIN_VELOCITY])) / c);
    }
    const struct sph_frame frame = frame_at(&sph->config.forcing, replay->time);
    const double turning = (length_squared(frame.spin) + sqrt(length_squared(frame.spin_rate))) *
                           replay->solids[sph->config.solids.count].reach;
    head += (sqrt(length_squared(frame.acceleration)) + turning +
             sqrt(length_squared(physics->gravity))) *
                h / (c * c) +
            replay->at_barrier;

    /* Each stage turns errors of the density into those of the velocity, and the other way. */
    const double friction =
        physics->alpha + 4 * physics->viscosity / (c * h) +
        (sph->config.symplectic || sph->config.zones.count > 0 ? sph->config.cfl : 0);
    const double rounding = 4 * sph_rounding(&sph->config) +
                            8 * sample_blur(&sph->space, sample, sph->config.mixed) / h;
    const double of_velocity = rounding * (head + friction * speed) * c * c / h;
    const double of_shift = rounding * 12 * fmax(speed * c, sph->clock.shifting_speed);
    return (struct doubts){{of_velocity, of_velocity, of_velocity,
                            rounding * (head + speed) * physics->density * c / h},
                           replay->dt * ((replay->dt + replay->earlier_dt) * of_velocity +
                                         physics->shifts * of_shift) +
                               sample_blur(&sph->space, sample, false)};
}

/* What differs between the run's particle and the replayed one, or NULL. */
static const char *compare(const struct replay *replay, const struct sampled *found,
                           const struct sampled *replayed, const struct doubts *doubts)
{
    for (int k = 0; k < SPH_RATES && found; k++) {
        const int rate = PLAIN_EARLIER_RATE + k;
        if (!(fabs(found->value[rate] - replayed->value[rate]) <= doubts->rate[k]))
            return k == SPH_DENSITY_RATE ? "change of density" : "acceleration";
        if (!(fabs(found->value[k] - replayed->value[k]) <=
              (2 * (replay->dt + replay->sph->config.physics.relaxation) + replay->earlier_dt) *
                      doubts->rate[k] +
                  8 * DBL_EPSILON * fabs(replayed->value[k])))
            return k == SPH_DENSITY_RATE ? "density" : "velocity";
    }
    double apart[3];
    return found && sqrt(sample_apart(found, replayed, apart)) <= 2 * doubts->position ? NULL
                                                                                       : "position";
}

static int count_types(const struct sample *sample, int32_t first, int32_t last)
{
    int count = 0;
    for (int index = 0; index < sample->count; index++)
        count += first <= sample->particles[index].type && sample->particles[index].type <= last;
    return count;
}

static void replay_sample(struct replay replay, struct sample *sample, const struct sample *after,
                          struct audit *audit)
{
    const struct sph *sph = replay.sph;
    const bool symplectic = sph->config.symplectic;
    /* What spills halfway takes no part in the second stage, and bodies are then elsewhere. */
    const bool changes_halfway = count_types(after, SPH_SPILLED, SPH_SPILLED) !=
                                     count_types(sample, SPH_SPILLED, SPH_SPILLED) ||
                                 count_types(sample, SPH_BODY, INT32_MAX) > 0;
    if (sample->count == 0 || (symplectic && changes_halfway))
        return;
    if (symplectic)
        predict(&replay, sample);
    const double radius = stage_radius(sph, true);
    struct plain_rates *rates =
        evaluate(&replay, sample, replay.time + (symplectic ? replay.dt / 2 : 0), radius);
    const struct doubts doubts = doubts_of(&replay, sample);

    for (int index = 0; index < sample->count; index++) {
        if (!is_fluid_within(&sample->particles[index], radius))
            continue;
        const struct sampled replayed =
            finish_step(&replay, sample->particles[index], &rates[index]);
        const struct sampled *found = sample_find(after, replayed.id, replayed.x);
        if (found && found->type == SPH_SPILLED)
            continue;
        const char *wrong = compare(&replay, found, &replayed, &doubts);
        audit->replayed++;
        if (wrong)
            audit_note_wrong(audit, "the %s of particle %" PRId64 " is not a plain loop's", wrong,
                             replayed.id);
    }
    free(rates);
}

static struct samples take_samples(const struct sph *sph, const struct samples *places)
{
    const double radius =
        stage_radius(sph, !sph->config.symplectic) + 2 * KERNEL * sph->config.physics.smoothing;
    return samples_take(sph->particles, places, radius, VALUES);
}

void sph_warm_up_audit(struct sph *sph)
{
    const struct samples places = samples_choose(sph->particles, 0);
    struct samples samples = take_samples(sph, &places);
    samples_destroy(&samples);
    (void)ghosts_check(sph->particles, sph->config.mixed);
}

int64_t sph_audit(void *self, int64_t steps, double end_time, struct audit *audit)
{
    struct sph *sph = self;
    timers_enter(TIMER_REDUCE);
    const struct replay replay = {
        sph,  sph_bodies_fetch(sph), sph->clock.time, sph_next_dt(sph), sph->clock.earlier_dt,
        false};
    const struct samples places = samples_choose(sph->particles, (uint64_t)sph->step);
    struct samples before = take_samples(sph, &places);

    timers_enter(TIMER_COMPUTE);
    sph->loads.weighs = sph->config.solids.count > 0;
    steps = sph_advance(sph, steps, end_time);
    device_wait(STREAM_MAIN);

    /* A step that has failed another check did not follow the method. */
    timers_enter(TIMER_REDUCE);
    if (sph->loads.weighs)
        sph_loads_balance(sph);
    sph->loads.weighs = false;
    if (!sph->faulty) {
        struct samples after = take_samples(sph, &places);
        audit->ghosts = ghosts_check(sph->particles, sph->config.mixed);
        for (int index = 0; index < SAMPLES_PER_RANK; index++)
            replay_sample(replay, &before.of[index], &after.of[index], audit);
        samples_destroy(&after);
    }
    samples_destroy(&before);
    free(replay.solids);
    return steps;
}

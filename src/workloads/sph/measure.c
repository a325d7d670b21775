/* Observables, checks and the digest. */
#include "workloads/sph/state.h"

#include "base/text.h"
#include "parallel/reduce.h"
#include "particles/totals.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

static const char *const OBSERVABLES[] = {"particles",      "fluid_particles",  "spilled_particles",
                                          "kinetic_energy", "potential_energy", "max_speed",
                                          "min_density",    "max_density",      "dt",
                                          "list_builds"};

static const struct {
    const char *check, *what, *remedy;
} FAULTS[SPH_FAULTS] = {
    [SPH_NOT_FINITE] = {"blown_up", "got a state that is not finite, or leapt further than h",
                        "Lower cfl, or raise the sound speed"},
    [SPH_THROUGH_WALL] = {"through_wall", "went through a wall",
                          "Raise the sound speed, or lower cfl"},
    [SPH_DENSITY_OUT_OF_BOUNDS] = {"density", "left the bounds on the density",
                                   "Raise the sound speed, or lower cfl"}};

bool sph_is_observable(const char *name)
{
    bool found = strcasecmp(name, "step") == 0 || strcasecmp(name, "time") == 0;
    for (int index = 0; index < LENGTH(OBSERVABLES); index++)
        found = found || strcasecmp(name, OBSERVABLES[index]) == 0;
    return found;
}

static void summarize(const void *self, const struct summary_scales *scales,
                      struct summary summaries[])
{
    const struct sph *sph = self;
    const struct sph_particles particles = sph_particles(sph);
    sph_summarize(&particles, sph->particles->members, sph->particles->owned, scales, summaries);
}

struct search {
    struct sph_particles particles;
    int64_t id;
};

static void summarize_particle(const void *context, const struct summary_scales *scales,
                               struct summary summaries[])
{
    const struct search *search = context;
    sph_summarize_particle(&search->particles, search->id, scales, summaries);
}

static void explain(const struct sph *sph, int fault, int64_t id, const struct total x[3],
                    struct measurement *measurement)
{
    char *place = NULL;
    for (int axis = 0; axis < sph->config.physics.dims; axis++)
        text_append(&place, "%s%.6g", axis > 0 ? ", " : "", x[axis].sum);
    measurement_explain(measurement, "At t = %.6g, particle %" PRId64 " at (%s) %s. %s.",
                        sph->clock.time, id, place, FAULTS[fault].what, FAULTS[fault].remedy);
    free(place);
}

/* The kernels look at every stage, and no step follows a fault, so each must fail its check. The
 * particle at fault may have spilled in that stage, and `density_error` then leaves it out. */
static void check_faults(const struct sph *sph, double density_error,
                         struct measurement *measurement)
{
    const struct sph_extremes mine = sph_read_extremes(sph);
    for (int fault = 0; fault < SPH_FAULTS; fault++) {
        const int64_t id =
            reduce_min(mine.faulty[fault] == UINT64_MAX ? INT64_MAX : (int64_t)mine.faulty[fault]);
        struct total of[SPH_PARTICULARS] = {0};
        if (id < INT64_MAX)
            totals_take(summarize_particle, &(struct search){sph_particles(sph), id},
                        SPH_PARTICULARS, of);
        if (id < INT64_MAX && !measurement_failure(measurement))
            explain(sph, fault, id, of, measurement);
        if (fault == SPH_DENSITY_OUT_OF_BOUNDS)
            measurement_check(measurement, FAULTS[fault].check,
                              fmax(density_error, of[SPH_DENSITY_ERROR].highest),
                              input_real(sph->input, "sph.density_tolerance"));
        else
            measurement_check(measurement, FAULTS[fault].check, id < INT64_MAX, 0);
    }
}

void sph_measure(const void *self, struct measurement *measurement)
{
    const struct sph *sph = self;
    const struct sph_physics *physics = &sph->config.physics;
    struct total of[SPH_QUANTITIES];
    int64_t owned = sph->particles->owned;
    totals_take(summarize, sph, SPH_QUANTITIES, of);
    reduce_sum_each(&owned, 1);

    const double mass = physics->density * physics->volume;
    const double values[LENGTH(OBSERVABLES)] = {(double)owned - of[SPH_IS_SPILLED].sum,
                                                of[SPH_IS_FLUID].sum,
                                                of[SPH_IS_SPILLED].sum,
                                                0.5 * mass * of[SPH_SPEED2].sum,
                                                mass * of[SPH_POTENTIAL].sum,
                                                sqrt(of[SPH_SPEED2].highest),
                                                of[SPH_DENSITY].lowest,
                                                of[SPH_DENSITY].highest,
                                                sph_next_dt(sph),
                                                (double)sph->list_builds};
    for (int index = 0; index < LENGTH(OBSERVABLES); index++)
        measurement_observe(measurement, OBSERVABLES[index], values[index]);
    sph_probes_observe(sph, measurement);
    sph_loads_observe(sph, measurement);

    const double fluid = (double)sph->fluid;
    check_faults(sph,
                 fmax(sph_excess(physics, of[SPH_DENSITY].highest),
                      -sph_excess(physics, of[SPH_DENSITY].lowest)),
                 measurement);
    measurement_check(measurement, "not_finite",
                      (double)max64(of[SPH_SPEED2].not_finite, of[SPH_DENSITY].not_finite), 0);
    measurement_check(measurement, "lost_particles",
                      fmax(fabs((double)(owned - sph->total)),
                           fabs(of[SPH_IS_FLUID].sum + of[SPH_IS_SPILLED].sum - fluid)),
                      0);
    sph_loads_check(sph, measurement);
}

uint64_t sph_digest(const void *self)
{
    const struct sph *sph = self;
    return totals_digest(sph->particles, PARTICLE_ID,
                         COLUMNS(PARTICLE_POSITION, 3) | COLUMNS(FLOW_VELOCITY, 3) |
                             COLUMNS(FLOW_DENSITY, 1));
}

/* Probes: reading their sections, and their values. */
#include "workloads/sph/state.h"

#include "particles/totals.h"
#include "physics/vector.h"
#include "workloads/sph/gauge.h"

#include <stdlib.h>
#include <string.h>

/* Fluid fills an eighth of the kernel in a corner of the tank. With less, a probe fades to 0, so
 * that a drop passing by does not read as a wave. */
static const double LEAST_WEIGHT = 0.1;

/* Fluid with no air in it fills at least this share of the room, however its particles lie. */
static const double FULL = 0.95;

static void read_place(const struct sph_config *config, const struct input *input,
                       const char *section, struct sph_probe *probe)
{
    const struct scene *scene = &config->scene;
    const char *key = input_key_in(input, section, "at");
    const struct value *at = input_get(input, key);
    const bool height = probe->kind == SPH_PROBE_HEIGHT;
    if (at->count == 0)
        input_refuse_section(input, section, "has no place. Set at.");
    if (height && at->count == scene->dims - 1)
        memcpy(probe->at, at->real, sizeof probe->at);
    else
        scene_vector(input, key, probe->at);
    for (int axis = 0; axis < scene->dims - height; axis++) {
        const double lo = scene->lo[axis];
        const double hi = axis == scene->up && scene->open ? INFINITY : scene_inner_hi(scene, axis);
        const double slack = scene->periodic[axis] ? hi - lo : scene->spacing[axis] / 2;
        if (probe->at[axis] < lo - slack || probe->at[axis] > hi + slack)
            input_refuse(input, key,
                         "is outside the tank, which runs from %g to %g in %c. Move it.", lo, hi,
                         'x' + axis);
    }
    if (!height && !gauge_can_get_wet(scene, &config->physics, probe))
        input_refuse(input, key, "is deep inside an obstacle. Move it to the face, or beyond.");
}

static struct sph_probe read_probe(const struct sph_config *config, struct input *input,
                                   const char *section)
{
    struct sph_probe probe = {0};
    const char *kind = input_key_in(input, section, "kind");
    const char *key = input_key_in(input, section, "along");
    probe.kind = input_is(input, kind, "pressure")   ? SPH_PROBE_PRESSURE
                 : input_is(input, kind, "velocity") ? SPH_PROBE_VELOCITY
                 : input_is(input, kind, "front")    ? SPH_PROBE_FRONT
                                                     : SPH_PROBE_HEIGHT;
    if (probe.kind == SPH_PROBE_FRONT)
        input_exclude(input, input_key_in(input, section, "at"), kind, "a front has no place");
    else
        read_place(config, input, section, &probe);
    if (probe.kind != SPH_PROBE_VELOCITY && probe.kind != SPH_PROBE_FRONT)
        input_exclude(input, key, kind, "it is only for a velocity or a front");

    const char *along = input_get(input, key)->text;
    if (along && along[*along == '-'] - 'x' >= config->scene.dims)
        input_refuse(input, key, "is not an axis of a 2-D case. Use x or y.");
    if (along)
        probe.direction[along[*along == '-'] - 'x'] = *along == '-' ? -1 : 1;
    else
        probe.direction[0] = probe.kind == SPH_PROBE_FRONT;
    return probe;
}

void sph_probes_read(struct sph *sph, struct input *input, bool (*is_taken)(const char *name))
{
    for (const char *section; (section = input_section(input, "probe", sph->probe_count));) {
        if (sph->probe_count == SPH_MAX_PROBES)
            input_refuse_section(input, section, "is past the limit of %d probes. Remove some.",
                                 SPH_MAX_PROBES);
        char *name = input_section_name(input, section);
        if (strpbrk(name, ",\"") || is_taken(name) || sph_loads_have_column(sph, name))
            input_refuse_section(input, section,
                                 "cannot name a column of series.csv. Choose a name with no comma "
                                 "or quote, that no observable has.");
        sph->probes[sph->probe_count++] = (struct probe){
            .name = name,
            .place = read_probe(&sph->config, input, section),
            .is_elevation = input_is(input, input_key_in(input, section, "kind"), "elevation")};
    }
}

void sph_probes_start(struct sph *sph)
{
    for (struct probe *probe = sph->probes; probe < sph->probes + sph->probe_count; probe++) {
        struct sph_probe *place = &probe->place;
        if (place->kind == SPH_PROBE_FRONT)
            continue;
        double *factors = gauge_factors(&sph->config.scene, &sph->config.physics, place);
        probe->factors = buffer_upload(factors, box_cells(place->sites) * (int64_t)sizeof *factors);
        place->factors = probe->factors.data;
        if (probe->is_elevation)
            probe->at_rest =
                gauge_height_at_rest(&sph->config.scene, &sph->config.physics, place, factors);
        free(factors);
    }
}

void sph_probes_destroy(struct sph *sph)
{
    for (struct probe *probe = sph->probes; probe < sph->probes + sph->probe_count; probe++) {
        free(probe->name);
        buffer_destroy(&probe->factors);
    }
}

struct probing {
    const struct sph *sph;
    const struct sph_probe *probe;
};

/* No-slip walls take part in a velocity, which so goes to the wall's own on its face. */
static void summarize(const void *context, const struct summary_scales *scales,
                      struct summary summaries[])
{
    const struct probing *probing = context;
    const struct sph *sph = probing->sph;
    const struct row_group *groups = sph->particles->groups;
    const struct sph_particles particles = sph_particles(sph);
    const enum sph_probe_kind kind = probing->probe->kind;
    const bool walls = (kind == SPH_PROBE_VELOCITY && particles.physics.no_slip) ||
                       (kind == SPH_PROBE_PRESSURE && particles.physics.has_bodies);
    const struct sph_frame frame = frame_at(&sph->config.forcing, sph->clock.time);
    sph_summarize_probe(&particles, groups[ROWS_ACTIVE].count + walls * groups[ROWS_PASSIVE].count,
                        probing->probe, frame.acceleration, scales, summaries);
}

static double value_of(const struct sph *sph, const struct sph_probe *probe)
{
    static const int QUANTITIES[] = {[SPH_PROBE_PRESSURE] = 3,
                                     [SPH_PROBE_VELOCITY] = 4,
                                     [SPH_PROBE_HEIGHT] = 1,
                                     [SPH_PROBE_FRONT] = 1};
    const struct sph_physics *physics = &sph->config.physics;
    const double *direction = probe->direction;
    struct total of[4] = {0};
    totals_take(summarize, &(struct probing){sph, probe}, QUANTITIES[probe->kind], of);

    /* Air counts in a pressure, as 0. The first few particles to strike a wall need a high pressure
     * to be stopped, and their mean alone would be several times the load. */
    const double room =
        probe->kind == SPH_PROBE_PRESSURE ? FULL * (1 - of[SPH_PROBED_BODIES].sum) : 0;
    const double weight = fmax(fmax(of[0].sum, room), LEAST_WEIGHT);
    const double mean[3] = {of[1].sum / weight, of[2].sum / weight, of[3].sum / weight};
    switch (probe->kind) {
    case SPH_PROBE_PRESSURE:
        return physics->free_surface ? fmax(mean[0], 0) : mean[0];
    case SPH_PROBE_VELOCITY:
        return length_squared(direction) > 0 ? vector_dot(direction, mean)
                                             : sqrt(length_squared(mean));
    case SPH_PROBE_HEIGHT:
        return of[0].sum;
    default: /* the coordinate of the leading particle's front edge */
        return (direction[0] + direction[1] + direction[2]) * of[0].highest +
               vector_dot(direction, physics->spacing) / 2;
    }
}

void sph_probes_observe(const struct sph *sph, struct measurement *measurement)
{
    for (const struct probe *probe = sph->probes; probe < sph->probes + sph->probe_count; probe++)
        measurement_observe(measurement, probe->name,
                            value_of(sph, &probe->place) - probe->at_rest);
}

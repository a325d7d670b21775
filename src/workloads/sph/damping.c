#include "workloads/sph/damping.h"

/* Times sqrt(g / length). A wave as long as the zone goes at about 0.3 sqrt(g length), and on its
 * way in and out again then keeps a hundredth of its height. */
static const double USUAL_RATE = 4;

/* Waves come in through the upright faces that lie in the tank. Returns the longest way in. */
static double find_ramps(struct sph_zone *zone, const struct scene *scene, int axis)
{
    const double slack = scene->spacing[axis] / 2, length = zone->hi[axis] - zone->lo[axis];
    bool open[2] = {zone->lo[axis] > scene->lo[axis] + slack,
                    zone->hi[axis] < scene_inner_hi(scene, axis) - slack};
    if (scene->periodic[axis])
        open[0] = open[1] = open[0] || open[1];
    for (int side = 0; side < 2; side++)
        zone->ramp[side][axis] = axis < scene->up && open[side] ? length / (1 + open[!side]) : 0;
    zone->lo[axis] = open[0] ? zone->lo[axis] : -INFINITY;
    zone->hi[axis] = open[1] ? zone->hi[axis] : INFINITY;
    return fmax(zone->ramp[0][axis], zone->ramp[1][axis]);
}

static struct sph_zone read_zone(const struct scene *scene, struct input *input,
                                 const char *section, const struct sph_physics *physics)
{
    struct sph_zone zone = {0};
    for (int axis = 0; axis < scene->dims; axis++) {
        zone.lo[axis] = scene->lo[axis];
        zone.hi[axis] = input_get(input, "tank.max")->real[axis];
    }
    scene_read_corners(input, section, zone.lo, zone.hi);
    double way_in = 0;
    for (int axis = 0; axis < scene->dims; axis++) {
        const double lo = scene->lo[axis], hi = scene_inner_hi(scene, axis);
        if (zone.hi[axis] <= lo || zone.lo[axis] >= hi)
            input_refuse_section(input, section,
                                 "is outside the tank, which runs from %g to %g in %c. Move it.",
                                 lo, hi, 'x' + axis);
        zone.lo[axis] = fmax(zone.lo[axis], lo);
        zone.hi[axis] = fmin(zone.hi[axis], hi);
        way_in = fmax(way_in, find_ramps(&zone, scene, axis));
    }

    const char *key = input_key_in(input, section, "rate");
    const double most = physics->sound_speed / physics->smoothing;
    const double length = way_in > 0 ? way_in : scene_inner_hi(scene, 0) - scene->lo[0];
    if (!input_given(input, key))
        input_resolve_number(
            input, key,
            fmin(USUAL_RATE * sqrt(sqrt(length_squared(physics->gravity)) / length), most));
    zone.rate = input_real(input, key);
    if (zone.rate == 0)
        input_refuse(input, key, "cannot be worked out without gravity. Set it.");
    if (zone.rate > most)
        input_refuse(input, key, "is too fast for a stable step. Lower it to %.3g.", 0.99 * most);
    return zone;
}

struct sph_zones damping_read(const struct scene *scene, struct input *input,
                              const struct sph_physics *physics)
{
    struct sph_zones zones = {0};
    for (const char *section; (section = input_section(input, "damping", zones.count));) {
        if (zones.count == SPH_MAX_ZONES)
            input_refuse_section(input, section,
                                 "is past the limit of %d such sections. Merge some.",
                                 SPH_MAX_ZONES);
        scene_refuse_copies(input, section);
        zones.of[zones.count++] = read_zone(scene, input, section, physics);
    }
    return zones;
}

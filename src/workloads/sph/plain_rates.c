#include "workloads/sph/plain_rates.h"

#include "physics/vector.h"

#include <stdlib.h>

double plain_pressure(const struct sph_physics *physics, double density)
{
    return physics->density * pow(physics->sound_speed, 2) / 7 *
           expm1(7 * log1p(density / physics->density - 1));
}

/* Wendland's kernel W, and F with grad W = F r. */
struct kernel {
    double w, f;
};

static struct kernel kernel_at(const struct sph_physics *physics, double r)
{
    const double h = physics->smoothing, q = r / h, cube = (1 - q / 2) * (1 - q / 2) * (1 - q / 2);
    const double peak = physics->dims == 2 ? 7 / (4 * M_PI * h * h) : 21 / (16 * M_PI * h * h * h);
    return (struct kernel){peak * cube * (1 - q / 2) * (2 * q + 1), -5 * peak * cube / (h * h)};
}

/* Goes through the particles within the kernel of one. The sample is sorted along x. */
struct search {
    const struct sampled *centre, *other, *end;
    double support;
    double apart[3], r2;
};

static struct search search_around(const struct plain_flow *flow, const struct sampled *centre)
{
    const struct sample *sample = flow->sample;
    struct search search = {.centre = centre,
                            .other = centre,
                            .end = sample->particles + sample->count,
                            .support = 2 * flow->physics->smoothing};
    while (search.other > sample->particles &&
           search.other[-1].x[0] > centre->x[0] - search.support)
        search.other--;
    return search;
}

static const struct sampled *search_next(struct search *search)
{
    while (search->other < search->end &&
           search->other->x[0] < search->centre->x[0] + search->support) {
        const struct sampled *other = search->other++;
        search->r2 = sample_apart(search->centre, other, search->apart);
        if (search->r2 < search->support * search->support && other != search->centre &&
            other->type != SPH_SPILLED)
            return other;
    }
    return NULL;
}

static void extrapolate(const struct plain_flow *flow, struct sampled *wall)
{
    const struct sph_physics *physics = flow->physics;
    double weight = 0, pressure = 0, velocity[3] = {0};
    struct search search = search_around(flow, wall);
    for (const struct sampled *fluid; (fluid = search_next(&search));) {
        if (fluid->type != SPH_FLUID)
            continue;
        const double w = kernel_at(physics, sqrt(search.r2)).w;
        const double density = fluid->value[PLAIN_DENSITY];
        weight += w;
        pressure += w * (plain_pressure(physics, density) +
                         density * vector_dot(flow->frame.acceleration, search.apart));
        for (int axis = 0; axis < 3; axis++)
            velocity[axis] += w * fluid->value[PLAIN_VELOCITY + axis];
    }
    if (weight == 0)
        return;
    const double stiffness = physics->density * pow(physics->sound_speed, 2);
    const double head = fmax(pressure / weight / stiffness, physics->free_surface ? 0 : -0.14);
    wall->value[PLAIN_DENSITY] = physics->density * pow(1 + 7 * head, 1.0 / 7);
    for (int axis = 0; axis < 3 && wall->type < SPH_BODY; axis++)
        wall->value[PLAIN_VELOCITY + axis] =
            (wall->type == SPH_SLIDING_WALL ? 2 * physics->sliding[axis] : 0) -
            velocity[axis] / weight;
}

static int compare_x(const void *a, const void *b)
{
    const double first = ((const struct sampled *)a)->x[0],
                 second = ((const struct sampled *)b)->x[0];
    return (first > second) - (first < second);
}

void plain_flow_prepare(const struct plain_flow *flow, double radius)
{
    struct sample *sample = flow->sample;
    qsort(sample->particles, (size_t)sample->count, sizeof *sample->particles, compare_x);
    for (struct sampled *one = sample->particles; one < sample->particles + sample->count; one++)
        if (one->type >= SPH_WALL && length_squared(one->x) <= radius * radius)
            extrapolate(flow, one);
}

/* The share of a place that is solid, and its gradient. */
struct solid {
    double share, gradient[3];
};

static void add_solid(const struct sph_physics *physics, const double apart[3], struct solid *solid)
{
    double weight[3] = {1, 1, 1}, slope[3] = {0};
    for (int axis = 0; axis < physics->dims; axis++) {
        const double s = fmin(fabs(apart[axis]) / physics->spacing[axis], 1);
        weight[axis] = 1 - s * s * (3 - 2 * s);
        slope[axis] = -copysign(6 * s * (1 - s), apart[axis]) / physics->spacing[axis];
    }
    solid->share += weight[0] * weight[1] * weight[2];
    solid->gradient[0] += slope[0] * weight[1] * weight[2];
    solid->gradient[1] += weight[0] * slope[1] * weight[2];
    solid->gradient[2] += weight[0] * weight[1] * slope[2];
}

static void add_pair(const struct sph_physics *physics, const struct search *pair,
                     const struct sampled *b, double f, double rate[SPH_RATES])
{
    const struct sampled *a = pair->centre;
    const double h = physics->smoothing, c = physics->sound_speed;
    const double mass = physics->density * physics->volume;
    const double rho_a = a->value[PLAIN_DENSITY], rho_b = b->value[PLAIN_DENSITY];
    const bool wall = b->type != SPH_FLUID;
    double v[3];
    for (int axis = 0; axis < 3; axis++)
        v[axis] = a->value[PLAIN_VELOCITY + axis] - b->value[PLAIN_VELOCITY + axis];

    const double hydrostatic =
        physics->density * vector_dot(physics->gravity, pair->apart) / (c * c);
    const double diffusion = wall ? 0 : 2 * physics->delta * h * c * (rho_a - rho_b - hydrostatic);
    rate[SPH_DENSITY_RATE] +=
        mass / rho_b * f *
        (rho_a *
             vector_dot(wall && b->type < SPH_BODY ? &a->value[PLAIN_VELOCITY] : v, pair->apart) +
         diffusion);

    const double pressure =
        (plain_pressure(physics, rho_a) + plain_pressure(physics, rho_b)) / (rho_a * rho_b);
    const double friction = wall && !physics->no_slip ? 0 : 2 / (rho_a + rho_b);
    const double artificial =
        physics->alpha * c * h * fmin(vector_dot(v, pair->apart), 0) / (pair->r2 + 0.01 * h * h);
    for (int axis = 0; axis < 3; axis++)
        rate[axis] += mass * f *
                      ((friction * artificial - pressure) * pair->apart[axis] +
                       friction * 2 * physics->viscosity * v[axis]);
}

/* Returns whether the particle is at the barrier. */
static bool add_barrier(const struct plain_flow *flow, const struct solid *solid,
                        struct rotation turn, double rate[SPH_RATES])
{
    const struct sph_barrier *barrier = &flow->physics->barrier;
    const double depth = solid->share - barrier->start;
    const double push = barrier->stiffness * pow(flow->physics->sound_speed, 2) * fmax(depth, 0);
    double gradient[3];
    rotate(turn, solid->gradient, gradient);
    for (int axis = 0; axis < 3; axis++)
        rate[axis] -= push * gradient[axis];
    return depth > -0.01;
}

/* Each body has a barrier of its own, on its own lattice. */
static bool add_barriers_of_bodies(const struct plain_flow *flow, const struct sampled *particle,
                                   double rate[SPH_RATES])
{
    struct solid of[SPH_MAX_OBSTACLES] = {0};
    struct search search = search_around(flow, particle);
    for (const struct sampled *other; (other = search_next(&search));) {
        const int body = other->type - SPH_BODY;
        if (body < 0)
            continue;
        rotate(rotation_inverse(flow->solids[body].pose.turn), search.apart, search.apart);
        add_solid(flow->physics, search.apart, &of[body]);
    }
    bool at_barrier = false;
    for (int body = 0; body < SPH_MAX_OBSTACLES; body++)
        if (of[body].share > 0)
            at_barrier |= add_barrier(flow, &of[body], flow->solids[body].pose.turn, rate);
    return at_barrier;
}

static double damping_at(const struct sph_zones *zones, const double x[3])
{
    double rate = 0;
    for (const struct sph_zone *zone = zones->of; zone < zones->of + zones->count; zone++) {
        double depth = 1;
        for (int face = 0; face < 6; face++) {
            const int axis = face / 2;
            const double in = face % 2 ? zone->hi[axis] - x[axis] : x[axis] - zone->lo[axis];
            const double ramp = zone->ramp[face % 2][axis];
            depth = fmin(depth, in < 0 ? 0 : ramp > 0 ? in / ramp : 1);
        }
        rate = fmax(rate, zone->rate * depth * depth);
    }
    return rate;
}

/* Gravity and the tank's motion, and the damping. */
static void add_drive(const struct plain_flow *flow, const struct sampled *particle,
                      double rate[SPH_RATES])
{
    const struct sph_frame *frame = &flow->frame;
    const double *v = &particle->value[PLAIN_VELOCITY], *spin = frame->spin;
    double x[3], r[3], euler[3], coriolis[3];
    for (int axis = 0; axis < 3; axis++) {
        x[axis] = flow->sample->centre[axis] + particle->x[axis];
        (void)space_wrap(flow->space, axis, &x[axis]);
        r[axis] = x[axis] - frame->middle[axis];
    }
    vector_cross(r, frame->spin_rate, euler);
    vector_cross(v, spin, coriolis);
    for (int axis = 0; axis < 3; axis++)
        rate[axis] += frame->acceleration[axis] + euler[axis] + 2 * coriolis[axis] +
                      length_squared(spin) * r[axis] - vector_dot(spin, r) * spin[axis] -
                      damping_at(flow->zones, x) * v[axis];
}

struct plain_rates plain_flow_rates(const struct plain_flow *flow, const struct sampled *particle)
{
    const struct sph_physics *physics = flow->physics;
    struct plain_rates rates = {0};
    struct solid solid = {0};
    double crowding[3] = {0}, divergence = 0;
    bool beside_a_body = false;
    struct search search = search_around(flow, particle);
    for (const struct sampled *other; (other = search_next(&search));) {
        const double f = kernel_at(physics, sqrt(search.r2)).f;
        const double volume = physics->volume * physics->density / other->value[PLAIN_DENSITY];
        add_pair(physics, &search, other, f, rates.of);
        beside_a_body |= other->type >= SPH_BODY;
        if (other->type != SPH_FLUID && other->type < SPH_BODY)
            add_solid(physics, search.apart, &solid);
        divergence -= volume * f * search.r2;
        for (int axis = 0; axis < 3; axis++)
            crowding[axis] += volume * f * search.apart[axis];
    }

    const double surface = physics->dims == 2 ? 1.5 : 2.75;
    const double pace = physics->free_surface
                            ? sqrt(length_squared(&particle->value[PLAIN_VELOCITY])) *
                                  fmax(divergence - surface, 0) / (physics->dims - surface)
                            : 6 * flow->highest_speed;
    for (int axis = 0; axis < 3; axis++)
        rates.shift[axis] = physics->shifts ? -2 * physics->smoothing * pace * crowding[axis] : 0;
    add_drive(flow, particle, rates.of);
    rates.at_barrier = add_barrier(flow, &solid, (struct rotation){.w = 1}, rates.of);
    if (beside_a_body)
        rates.at_barrier |= add_barriers_of_bodies(flow, particle, rates.of);
    return rates;
}

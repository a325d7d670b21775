/* The minimiser FIRE (Bitzek et al. 2006), with the semi-implicit Euler steps of Guenole et al.
 * (2020). The atoms coast downhill, steered toward the force, and halt whenever they go uphill.
 * The host decides each step, from exact sums. */
#include "workloads/md/state.h"

static const double FIRST_MIXING = 0.25, MIXING_DECAY = 0.99;
static const double GROWTH = 1.1, SHRINKAGE = 0.5, LONGEST_DT = 10, SHORTEST_DT = 0.02;
static const double STEPS_BEFORE_GROWTH = 5;

/* In one step: of the cutoff, and of a length of the box. */
static const double LONGEST_MOVE = 0.02, LARGEST_STRAIN = 0.005;

static double spacing_of(const struct md *md)
{
    return cbrt(md_volume(md) / (double)md->atoms);
}

/* The box's coordinates are its strains times this, which makes them about as stiff as an atom's.
 */
static double lever_of(const struct md *md)
{
    return spacing_of(md) * sqrt((double)md->atoms);
}

/* All get the lightest's, for which dt is known to be stable. */
static double inertia_of(const struct md_config *config)
{
    double least = INFINITY;
    for (int type = 0; type < config->source.types; type++)
        least = fmin(least, config->mass[type]);
    return least * config->units.mass_to_energy;
}

void md_fire_begin(struct md *md)
{
    md->fire = (struct md_fire){.dt = md->stage->dt, .mixing = FIRST_MIXING};
}

/* The box's residual is the force that the excess pressure puts on one atom's area. */
void md_fire_look(struct md *md)
{
    enum { POWER, SPEED, FORCE, VIRIAL, COUNT = VIRIAL + 3 };
    struct total of[COUNT];
    md_totals_from(md, MD_POWER, COUNT, of);
    struct md_slope *slope = &md->slope;
    *slope = (struct md_slope){of[POWER].sum, of[SPEED].sum, of[FORCE].sum, sqrt(of[SPEED].highest),
                               .strongest = sqrt(of[FORCE].highest)};
    slope->residual = slope->strongest;

    const double mean = (of[VIRIAL].sum + of[VIRIAL + 1].sum + of[VIRIAL + 2].sum) / 3;
    const double held = md->stage->pressure / md->config.units.to_pressure * md_volume(md);
    for (int axis = 0; axis < 3 && md->stage->barostat != BAROSTAT_NONE; axis++) {
        const double excess = (md->stage->barostat == BAROSTAT_ISO ? mean : of[VIRIAL + axis].sum) +
                              md_tail_of_box(md).virial / 3 - held;
        const double force = excess / lever_of(md), velocity = md->fire.box_velocity[axis];
        slope->box_force[axis] = force;
        slope->power += force * velocity;
        slope->speed_squared += velocity * velocity;
        slope->force_squared += force * force;
        slope->residual =
            fmax(slope->residual, fabs(excess) / ((double)md->atoms * spacing_of(md)));
    }
}

bool md_fire_has_converged(const struct md *md)
{
    return md->fire.steps > 0 && md->slope.residual <= md->stage->force_tolerance &&
           isfinite(md->slope.force_squared);
}

/* The new velocity is keep * velocity + push * force. */
struct steering {
    double keep, push;
};

static struct steering steer(const struct md *md, struct md_fire *fire)
{
    const struct md_slope *slope = &md->slope;
    struct steering steering = {0, 0};
    if (slope->power < 0) {
        fire->dt = fmax(fire->dt * SHRINKAGE, md->stage->dt * SHORTEST_DT);
        fire->mixing = FIRST_MIXING;
        fire->downhill = 0;
    } else if (slope->force_squared > 0) {
        steering = (struct steering){
            1 - fire->mixing, fire->mixing * sqrt(slope->speed_squared / slope->force_squared)};
        if (++fire->downhill > STEPS_BEFORE_GROWTH) {
            fire->dt = fmin(fire->dt * GROWTH, md->stage->dt * LONGEST_DT);
            fire->mixing *= MIXING_DECAY;
        }
    }
    steering.push += fire->dt / inertia_of(&md->config);

    double too_far = fire->dt *
                     (steering.keep * slope->fastest + steering.push * slope->strongest) /
                     (LONGEST_MOVE * md->config.cutoff);
    for (int axis = 0; axis < 3; axis++)
        too_far = fmax(too_far, fire->dt *
                                    fabs(steering.keep * fire->box_velocity[axis] +
                                         steering.push * slope->box_force[axis]) /
                                    (LARGEST_STRAIN * lever_of(md)));
    return (struct steering){steering.keep / fmax(too_far, 1), steering.push / fmax(too_far, 1)};
}

void md_fire_move(struct md *md)
{
    struct md_fire fire = md->fire;
    const struct steering steering = steer(md, &fire);
    double length[3];
    bool cramped = false;
    for (int axis = 0; axis < 3; axis++) {
        fire.box_velocity[axis] =
            steering.keep * fire.box_velocity[axis] + steering.push * md->slope.box_force[axis];
        length[axis] = md->box.length[axis] * exp(fire.dt * fire.box_velocity[axis] / lever_of(md));
        cramped = cramped || length[axis] < fmin(md->box.length[axis], md_shortest_box(md, axis));
    }
    if (cramped) {
        md_note_cramped(md, length);
        return;
    }
    fire.steps++;
    md->fire = fire;
    for (int axis = 0; axis < 3; axis++)
        md->box.length[axis] = length[axis];

    const struct md_atoms atoms = md_atoms(md);
    struct md_opening opening = md_opening(md, (uint64_t)md->step + 1);
    opening.dt = fire.dt;
    md_put_box(md, length, opening.step);
    md_descend(&atoms, &opening, steering.keep, steering.push);
}

/* The audit's second opinion on the barostat and the strain rate, which under a Langevin thermostat
 * no conserved energy watches. It repeats the half step that opened an audit's steps. Their method
 * is reversible, so the same with time running backward must undo the half step that closed them.
 */
#include "workloads/md/state.h"

#include "workloads/md/plain_forces.h"

#include <inttypes.h>

/* What half a step does along each axis: the logarithms of its factors. */
struct half_step {
    double velocity[3], length[3];
};

/* Returns the logarithm of the factor for the velocities that the chain holds. */
static double thermostat(struct chain chain, struct chain_settings settings, double twice_kinetic,
                         double dt)
{
    const double kt = settings.thermal_energy, inertia = kt * pow(settings.damping, 2);
    double *v = chain.velocity;
    for (int link = CHAIN_LENGTH - 1; link >= 0; link--) {
        const double acceleration =
            link == 0 ? (twice_kinetic - settings.freedoms * kt) / (settings.weight * inertia)
                      : (link == 1 ? settings.weight : 1) * pow(v[link - 1], 2) - kt / inertia;
        const double drag = link + 1 < CHAIN_LENGTH ? exp(-dt / 8 * v[link + 1]) : 1;
        v[link] = drag * (drag * v[link] + dt / 4 * acceleration);
    }
    return -dt / 2 * v[0];
}

static struct half_step half_step(const struct md *md, const struct md_baths_state *from,
                                  int64_t step, double dt)
{
    const struct md_barostat barostat = md_barostat(md, step);
    const struct md_box *box = &from->box;
    double twice_kinetic = 0, of_walls = 0, push[3], mean_push = 0, rate[3], common = 0;
    int held = 0;
    for (int axis = 0; axis < 3; axis++) {
        twice_kinetic += box->twice_kinetic[axis];
        of_walls += barostat.inertia * pow(box->rate[axis], 2);
        held += barostat.holds[axis];
    }
    const double for_walls =
        barostat.has_chain ? thermostat(box->chain, barostat.chain, of_walls, dt) : 0;
    const double for_atoms =
        md_has_chain(md) ? thermostat(from->chain, md_chain_settings(md, step), twice_kinetic, dt)
                         : 0;

    const double freedoms = 3 * (double)md->atoms;
    for (int axis = 0; axis < 3; axis++) {
        push[axis] = exp(2 * for_atoms) * (box->twice_kinetic[axis] + twice_kinetic / freedoms) +
                     box->virial[axis] -
                     barostat.pressure * box->length[0] * box->length[1] * box->length[2];
        mean_push += barostat.holds[axis] ? push[axis] / held : 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        const double force = barostat.couples ? mean_push : push[axis];
        rate[axis] = barostat.holds[axis]
                         ? exp(for_walls) * box->rate[axis] + dt / 2 * force / barostat.inertia
                         : 0;
        common += rate[axis] / freedoms;
    }
    struct half_step half;
    for (int axis = 0; axis < 3; axis++) {
        const double strain = md->stage->strain_rate[axis] * dt * box->unstrained[axis];
        half.velocity[axis] = for_atoms - dt / 2 * (rate[axis] + common);
        half.length[axis] = (dt * rate[axis] + log1p(strain / box->length[axis])) / 2;
    }
    return half;
}

/* The run's sums round otherwise, and a checkpoint's may be of another back end. So the half step
 * is also tried with each of them a little larger. */
static struct half_step doubt_of(const struct md *md, const struct md_baths_state *from,
                                 int64_t step, double dt)
{
    const struct half_step plain = half_step(md, from, step, dt);
    struct half_step doubt = {{0}, {0}};
    for (int sum = 0; sum < 6; sum++) {
        struct md_baths_state nudged = *from;
        double *value = sum < 3 ? &nudged.box.twice_kinetic[sum] : &nudged.box.virial[sum - 3];
        *value += plain_rounding(&md->config) * from->size;
        const struct half_step other = half_step(md, &nudged, step, dt);
        for (int axis = 0; axis < 3; axis++) {
            doubt.velocity[axis] += fabs(other.velocity[axis] - plain.velocity[axis]);
            doubt.length[axis] += fabs(other.length[axis] - plain.length[axis]);
        }
    }
    return doubt;
}

static bool agrees(double factor, double logarithm, double doubt)
{
    return fabs(log(factor) - logarithm) <= 4 * doubt + 1e-9 * fabs(logarithm) + 1e-14;
}

/* A chain that changes by much within a step takes it in pieces, and has lost the digits that would
 * lead back. */
static bool is_calm(const struct md *md, const struct md_baths_state *state, int64_t step)
{
    const struct chain_settings settings = md_chain_settings(md, step);
    const struct md_barostat barostat = md_barostat(md, step);
    struct chain of_atoms = state->chain, of_box = state->box.chain;
    of_atoms.kinetic = of_box.kinetic = 0;
    for (int axis = 0; axis < 3; axis++) {
        of_atoms.kinetic += state->box.twice_kinetic[axis] / 2;
        of_box.kinetic += barostat.inertia * pow(state->box.rate[axis], 2) / 2;
    }
    const double with_margin = 2 * md->stage->dt;
    return (!md_has_chain(md) || chain_can_follow(&of_atoms, &settings, with_margin)) &&
           (!barostat.has_chain || chain_can_follow(&of_box, &barostat.chain, with_margin));
}

/* `sense` is 1 for the half step that opened `step`, and -1 for the one that closed it. */
static void compare(const struct md *md, const struct md_baths_state *from, int64_t step, int sense,
                    struct audit *audit)
{
    if (!is_calm(md, from, step))
        return;
    const struct md_factors *factors = &md_control(md)->factors;
    const int64_t age = MD_AUDIT_STEPS - 1 - (md->step - step);
    const double *velocity = factors->velocity[2 * age + (sense < 0)];
    const struct half_step plain = half_step(md, from, step, sense * md->stage->dt);
    const struct half_step doubt = doubt_of(md, from, step, sense * md->stage->dt);
    for (int axis = 0; axis < 3; axis++)
        if (!agrees(velocity[axis], sense * plain.velocity[axis], doubt.velocity[axis]) ||
            !agrees(factors->swelling[age][axis], sense * plain.length[axis], doubt.length[axis]))
            audit_note_wrong(audit,
                             "the box's motion along %c in step %" PRId64 " is not a plain "
                             "loop's",
                             'x' + axis, step);
}

struct md_baths_state md_baths_state(const struct md *md)
{
    struct md_baths_state state = {md->step, md->bath.chain, md->box, 0};
    if (!md_stage_changes_box(md->stage))
        return state;
    state.box = md_box_with_stresses(md);
    state.size = (double)md->atoms + fabs(md_totals(md, MD_POTENTIAL + 1).of[MD_POTENTIAL]);
    for (int axis = 0; axis < 3; axis++)
        state.size += state.box.twice_kinetic[axis] + fabs(state.box.virial[axis]);
    return state;
}

void md_audit_box(const struct md *md, const struct md_baths_state *before, struct audit *audit)
{
    if (!md_stage_changes_box(md->stage))
        return;
    const struct md_baths_state after = md_baths_state(md);
    compare(md, before, before->step + 1, 1, audit);
    compare(md, &after, after.step, -1, audit);
}

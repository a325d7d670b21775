/* A box that changes: the barostat of Martyna, Tobias and Klein (1994), in the splitting of
 * Tuckerman et al. (2006), and a constant strain rate. One thread does it between two steps. */
#include "physics/md_bath.h"

struct stress_job {
    struct md_atoms atoms;
    struct md_control *control;
    uint64_t step;
    uint64_t *sums;
};

KERNEL_INLINE void add_stress(const struct stress_job *job, int32_t row, uint64_t sums[])
{
    const struct md_atoms *atoms = &job->atoms;
    const int32_t i = atoms->list.owned[row];
    const double mass = mass_of(atoms, i), scale = job->control->sum_scale;
    if (gate_is_closed(gate_of_step(job->control, job->step)))
        return;
    UNROLL_ALL
    for (int sum = 0; sum < 6; sum++) {
        const double v = atoms->velocity[sum % 3][i];
        const bool missed = add_term(sums + (int64_t)sum * EXACT_SUM_LIMBS,
                                     sum < 3 ? mass * v * v : atoms->virial[sum - 3][i], scale);
        sums[MD_BOX_WORDS - 1] += missed;
    }
}

DEFINE_SUM(sum_stresses, add_stress, struct stress_job, MD_BOX_WORDS)

void md_add_stresses(const struct md_atoms *atoms, struct md_control *control, uint64_t step)
{
    const struct stress_job job = {*atoms, control, step, control->sums};
    sum_stresses(&job, atoms->owned, STREAM_MAIN);
}

/* What a half step works on. */
struct turn {
    const struct md_box_steps *steps;
    struct chain_settings settings;
    struct md_bath bath;
    struct md_box box;
    double factor[3]; /* for the velocities */
};

KERNEL_INLINE void scale_velocities(struct turn *turn, int axis, double factor)
{
    turn->factor[axis] *= factor;
    turn->box.twice_kinetic[axis] *= factor * factor;
}

KERNEL_INLINE void thermostat_atoms(struct turn *turn)
{
    turn->bath.chain.kinetic = 0.5 * sum_of(turn->box.twice_kinetic);
    const double factor =
        turn->steps->has_chain ? chain_half_step(&turn->bath.chain, &turn->settings) : 1;
    for (int axis = 0; axis < 3; axis++)
        scale_velocities(turn, axis, factor);
}

KERNEL_INLINE struct chain_settings barostat_chain(const struct md_barostat *barostat,
                                                   const struct chain_settings *of_atoms)
{
    struct chain_settings settings = barostat->chain;
    settings.thermal_energy = of_atoms->thermal_energy;
    return settings;
}

KERNEL_INLINE void thermostat_box(struct turn *turn)
{
    const struct md_barostat *barostat = &turn->steps->barostat;
    if (!barostat->has_chain)
        return;
    const struct chain_settings settings = barostat_chain(barostat, &turn->settings);
    turn->box.chain.kinetic = 0.5 * barostat->inertia * length_squared(turn->box.rate);
    const double factor = chain_half_step(&turn->box.chain, &settings);
    for (int axis = 0; axis < 3; axis++)
        turn->box.rate[axis] *= factor;
}

/* The pressure that is left over drives the walls. */
KERNEL_INLINE void kick_box(struct turn *turn)
{
    const struct md_barostat *barostat = &turn->steps->barostat;
    struct md_box *box = &turn->box;
    double push[3], of_held = 0, held = 0;
    for (int axis = 0; axis < 3; axis++) {
        push[axis] = box->twice_kinetic[axis] + box->virial[axis] -
                     barostat->pressure * volume_of(box) +
                     sum_of(box->twice_kinetic) / (3 * turn->steps->chain.atoms);
        of_held += barostat->holds[axis] ? push[axis] : 0;
        held += barostat->holds[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        if (barostat->holds[axis])
            box->rate[axis] += turn->settings.dt / 2 *
                               (barostat->couples ? of_held / held : push[axis]) /
                               barostat->inertia;
}

/* Atoms slow down in a box that the barostat expands. */
KERNEL_INLINE void drag_atoms(struct turn *turn)
{
    const double common = sum_of(turn->box.rate) / (3 * turn->steps->chain.atoms);
    for (int axis = 0; axis < 3; axis++)
        scale_velocities(turn, axis, exp(-turn->settings.dt / 2 * (turn->box.rate[axis] + common)));
}

/* Of half a step, against the virial and the barostat's pressure. */
KERNEL_INLINE void add_strain_work(struct turn *turn)
{
    const struct md_box *box = &turn->box;
    for (int axis = 0; axis < 3; axis++)
        if (turn->steps->strain_rate[axis] != 0)
            turn->bath.supplied +=
                log(box->swelling[axis]) *
                (turn->steps->barostat.pressure * volume_of(box) - box->virial[axis]);
}

KERNEL_INLINE void close_half(struct turn *turn)
{
    add_strain_work(turn);
    drag_atoms(turn);
    kick_box(turn);
    thermostat_atoms(turn);
    thermostat_box(turn);
    const double of_walls = 0.5 * turn->steps->barostat.inertia * length_squared(turn->box.rate);
    turn->box.most_energy = fmax(turn->box.most_energy, fmax(of_walls, fabs(turn->bath.supplied)));
    turn->box.per_volume += turn->steps->samples ? 1 / volume_of(&turn->box) : 0;
}

KERNEL_INLINE void follow_ramp(struct turn *turn)
{
    const struct md_box_steps *steps = turn->steps;
    const struct chain_settings from = barostat_chain(&steps->barostat, &steps->chain.closing);
    const struct chain_settings to = barostat_chain(&steps->barostat, &steps->chain.opening);
    turn->bath.supplied +=
        chain_energy_change(&turn->bath.chain, &steps->chain.closing, &steps->chain.opening) +
        chain_energy_change(&turn->box.chain, &from, &to);
    turn->settings = steps->chain.opening;
}

/* Returns false if the box would change by a tenth, which no sound run comes near. It then stays.
 */
KERNEL_INLINE bool open_half(struct turn *turn)
{
    struct md_box *box = &turn->box;
    const double *strain_rate = turn->steps->strain_rate, dt = turn->settings.dt;
    follow_ramp(turn);
    thermostat_box(turn);
    thermostat_atoms(turn);
    kick_box(turn);
    drag_atoms(turn);

    double length[3];
    bool sound = true;
    for (int axis = 0; axis < 3; axis++) {
        length[axis] = strain_rate[axis] != 0
                           ? fma(strain_rate[axis] * dt, box->unstrained[axis], box->length[axis])
                           : box->length[axis] * exp(dt * box->rate[axis]);
        box->swelling[axis] = sqrt(length[axis] / box->length[axis]);
        sound = sound && fabs(box->swelling[axis] - 1) < 0.05 && length[axis] < 1e15;
    }
    for (int axis = 0; axis < 3 && !sound; axis++)
        box->swelling[axis] = 1;
    add_strain_work(turn);
    for (int axis = 0; axis < 3 && sound; axis++)
        box->length[axis] = length[axis];
    return sound;
}

KERNEL_INLINE void open_box(struct turn *turn, struct md_control *control, uint64_t step)
{
    const struct md_box_steps *steps = turn->steps;
    for (int axis = 0; axis < 3; axis++)
        turn->factor[axis] = 1;
    if (!open_half(turn)) {
        atomic_lower(&control->runaway.step, step);
        end_with(control, step);
    }
    if (stops_cramped(control, &steps->frame, turn->box.length, step))
        return;
    owe(control, &turn->bath, 1, turn->factor);
    control->bath = turn->bath;
    control->box = turn->box;
    for (int axis = 0; axis < 3; axis++) {
        for (int age = 0; age + 1 < MD_AUDIT_STEPS; age++)
            control->factors.swelling[age][axis] = control->factors.swelling[age + 1][axis];
        control->factors.swelling[MD_AUDIT_STEPS - 1][axis] = turn->box.swelling[axis];
    }
    set_stretch(control, &steps->frame, turn->box.swelling, step);
}

KERNEL_INLINE void step_box(const struct md_box_steps *steps, int32_t only)
{
    (void)only;
    const struct md_chain_steps *chain = &steps->chain;
    struct md_control *control = chain->control;
    if (gate_is_closed(gate_of_step(control, chain->step)))
        return;
    struct turn turn = {steps, chain->closing, chain->start, steps->start, {1, 1, 1}};
    owe_nothing(control);
    if (chain->closes) {
        turn.bath = control->bath;
        turn.box = control->box;
        for (int axis = 0; axis < 3; axis++) {
            turn.box.twice_kinetic[axis] = take_sum(control, axis, control->sum_scale);
            turn.box.virial[axis] = take_sum(control, 3 + axis, control->sum_scale) +
                                    steps->tail / (3 * volume_of(&turn.box));
        }
    }
    if (chain->closes && sums_are_whole(control, MD_BOX_WORDS, chain->step)) {
        close_half(&turn);
        owe(control, &turn.bath, 0, turn.factor);
    }
    control->bath = turn.bath;
    control->box = turn.box;
    if (chain->opens)
        open_box(&turn, control, chain->step + 1);

    /* The virials of a crystal at rest cancel, so they count as at least a unit of energy. */
    expect_terms(control, (sum_of(turn.box.twice_kinetic) + sqrt(length_squared(turn.box.virial))) /
                                  chain->atoms +
                              1);
}

void md_step_box(const struct md_box_steps *steps)
{
    FOR_EACH(step_box, steps, 1, STREAM_MAIN);
}

struct setting_job {
    struct md_control *control;
    double length[3];
    struct md_frame frame;
    uint64_t step;
};

KERNEL_INLINE void set_box(const struct setting_job *job, int32_t only)
{
    (void)only;
    set_lengths(job->control, &job->frame, job->length, job->step);
}

void md_set_box(struct md_control *control, const double length[3], const struct md_frame *frame,
                uint64_t step)
{
    const struct setting_job job = {control, {length[0], length[1], length[2]}, *frame, step};
    FOR_EACH(set_box, &job, 1, STREAM_MAIN);
}

KERNEL_INLINE void stretch_values(const struct md_stretching *job, int32_t i)
{
    for (int axis = 0; axis < 3; axis++)
        job->column[axis][i] =
            fma(job->stretch[axis], job->column[axis][i] - job->from[axis], job->to[axis]);
}

void md_stretch_columns(const struct md_stretching *stretching, int64_t count)
{
    FOR_EACH(stretch_values, stretching, count, STREAM_MAIN);
}

/* The minimiser FIRE (Bitzek et al. 2006), with the semi-implicit Euler steps of Guenole et al.
 * (2020). The atoms coast downhill, steered toward the force, and halt whenever they go uphill. */
#include "physics/hash.h"
#include "physics/md_bath.h"

#define MIXING_DECAY 0.99
#define GROWTH 1.1
#define SHRINKAGE 0.5
#define LONGEST_DT 10.0
#define SHORTEST_DT 0.02
#define STEPS_BEFORE_GROWTH 5

/* In one step: of the cutoff, and of a length of the box. */
#define LONGEST_MOVE 0.02
#define LARGEST_STRAIN 0.005

/* ---- The slope. Its terms fall by many powers of ten, so their peaks set the scale of the sums.
 * Its sums are in the order of the peaks, with one virial for each axis, and then the power. ----
 */

enum { SPEED, FORCE, VIRIAL, POWER = VIRIAL + 3, TERMS };

/* So that few threads meet at the peaks. */
enum { ATOMS_PER_ITEM = 16 };

struct slope_job {
    struct md_atoms atoms;
    struct md_control *control;
    uint64_t step;
    bool relaxes_box;
    uint64_t *sums;
};

KERNEL_INLINE void terms_of(const struct slope_job *job, int32_t row, double term[TERMS])
{
    const struct md_atoms *atoms = &job->atoms;
    const int32_t i = atoms->list.owned[row];
    double v[3], force[3];
    vector_load(v, atoms->velocity, i);
    vector_load(force, atoms->force, i);
    term[SPEED] = length_squared(v);
    term[FORCE] = is_frozen(atoms, i) ? 0 : length_squared(force);
    term[POWER] = vector_dot(force, v);
    for (int axis = 0; axis < 3; axis++)
        term[VIRIAL + axis] = job->relaxes_box ? atoms->virial[axis][i] : 0;
}

/* The bits of magnitudes are in their order, with NaN above all. */
KERNEL_INLINE void raise_peaks(const struct slope_job *job, int32_t item)
{
    if (gate_is_closed(gate_of_step(job->control, job->step)))
        return;
    const int32_t owned = (int32_t)job->atoms.owned, items = (owned - 1) / ATOMS_PER_ITEM + 1;
    uint64_t peak[MD_PEAKS] = {0, 0, 0};
    for (int32_t row = item; row < owned; row += items) {
        double term[TERMS];
        terms_of(job, row, term);
        UNROLL_ALL
        for (int at = 0; at < POWER; at++) {
            const int kind = at < VIRIAL ? at : VIRIAL;
            const uint64_t bits = hash_double_bits(fabs(term[at]));
            peak[kind] = bits > peak[kind] ? bits : peak[kind];
        }
    }
    for (int kind = 0; kind < MD_PEAKS; kind++)
        atomic_raise_word(&job->control->peaks[kind], peak[kind]);
}

void md_fire_raise_peaks(const struct md_atoms *atoms, const struct md_fire_step *step)
{
    const struct slope_job job = {*atoms, step->control, step->step, step->relaxes_box, NULL};
    FOR_EACH(raise_peaks, &job, divide_up(atoms->owned, ATOMS_PER_ITEM), STREAM_MAIN);
}

KERNEL_INLINE double peak_of(const struct md_control *control, int kind)
{
    double peak;
    memcpy(&peak, &control->peaks[kind], sizeof peak);
    return peak;
}

KERNEL_INLINE void scales_of(const struct md_control *control, double scale[TERMS])
{
    const double speed = peak_of(control, SPEED), force = peak_of(control, FORCE);
    scale[SPEED] = exact_sum_scale(speed);
    scale[FORCE] = exact_sum_scale(force);
    scale[VIRIAL] = scale[VIRIAL + 1] = scale[VIRIAL + 2] =
        exact_sum_scale(peak_of(control, VIRIAL));
    scale[POWER] = exact_sum_scale(sqrt(speed * force));
}

KERNEL_INLINE void add_slope(const struct slope_job *job, int32_t row, uint64_t sums[])
{
    if (gate_is_closed(gate_of_step(job->control, job->step)))
        return;
    double term[TERMS], scale[TERMS];
    terms_of(job, row, term);
    scales_of(job->control, scale);
    UNROLL_ALL
    for (int at = 0; at < TERMS; at++)
        (void)add_term(sums + (int64_t)at * EXACT_SUM_LIMBS, term[at], scale[at]);
}

DEFINE_SUM(sum_slope, add_slope, struct slope_job, MD_SLOPE_WORDS)

void md_fire_add_slope(const struct md_atoms *atoms, const struct md_fire_step *step)
{
    const struct slope_job job = {*atoms, step->control, step->step, step->relaxes_box,
                                  step->control->sums};
    sum_slope(&job, atoms->owned, STREAM_MAIN);
}

/* ---- Between two steps, in one thread ---- */

KERNEL_INLINE double spacing_of(const struct md_fire_step *step)
{
    return cbrt(volume_of(&step->control->box) / step->atoms);
}

/* The box's coordinates are its strains times this, which makes them about as stiff as an atom's.
 */
KERNEL_INLINE double lever_of(const struct md_fire_step *step)
{
    return spacing_of(step) * sqrt(step->atoms);
}

/* The box's residual is the force that the excess pressure puts on one atom's area. */
KERNEL_INLINE void take_slope(const struct md_fire_step *step)
{
    struct md_control *control = step->control;
    struct md_slope *slope = &control->slope;
    double sum[TERMS], scale[TERMS];
    scales_of(control, scale);
    UNROLL_ALL
    for (int at = 0; at < TERMS; at++)
        sum[at] = take_sum(control, at, scale[at]);
    slope->power = sum[POWER];
    slope->speed_squared = sum[SPEED];
    slope->force_squared = sum[FORCE];
    slope->fastest = sqrt(peak_of(control, SPEED));
    slope->residual = slope->strongest = sqrt(peak_of(control, FORCE));
    for (int kind = 0; kind < MD_PEAKS; kind++)
        control->peaks[kind] = 0;

    const double volume = volume_of(&control->box), mean = sum_of(&sum[VIRIAL]) / 3;
    for (int axis = 0; axis < 3; axis++) {
        const double virial = step->couples ? mean : sum[VIRIAL + axis];
        const double excess =
            step->relaxes_box ? virial + step->tail / (3 * volume) - step->pressure * volume : 0;
        const double force = excess / lever_of(step), velocity = control->fire.box_velocity[axis];
        const double residual = fabs(excess) / (step->atoms * spacing_of(step));
        slope->box_force[axis] = force;
        slope->power += force * velocity;
        slope->speed_squared += velocity * velocity;
        slope->force_squared += force * force;
        slope->residual = residual > slope->residual ? residual : slope->residual;
    }
}

KERNEL_INLINE struct md_steering steer(const struct md_fire_step *step, struct md_fire *fire)
{
    const struct md_slope *slope = &step->control->slope;
    struct md_steering steering = {0, 0};
    if (slope->power < 0) {
        fire->dt = fmax(fire->dt * SHRINKAGE, step->dt * SHORTEST_DT);
        fire->mixing = MD_FIRST_MIXING;
        fire->downhill = 0;
    } else if (slope->force_squared > 0) {
        steering.keep = 1 - fire->mixing;
        steering.push = fire->mixing * sqrt(slope->speed_squared / slope->force_squared);
        if (++fire->downhill > STEPS_BEFORE_GROWTH) {
            fire->dt = fmin(fire->dt * GROWTH, step->dt * LONGEST_DT);
            fire->mixing *= MIXING_DECAY;
        }
    }
    steering.push += fire->dt / step->inertia;

    double too_far = fire->dt *
                     (steering.keep * slope->fastest + steering.push * slope->strongest) /
                     (LONGEST_MOVE * step->frame.cutoff);
    for (int axis = 0; axis < 3; axis++)
        too_far = fmax(too_far, fire->dt *
                                    fabs(steering.keep * fire->box_velocity[axis] +
                                         steering.push * slope->box_force[axis]) /
                                    (LARGEST_STRAIN * lever_of(step)));
    steering.keep /= fmax(too_far, 1.0);
    steering.push /= fmax(too_far, 1.0);
    return steering;
}

/* Steer, and move the box. */
KERNEL_INLINE void open_next(const struct md_fire_step *step)
{
    struct md_control *control = step->control;
    if (md_fire_is_over(control, step->tolerance)) {
        leave_unopened(control, step->step + 1);
        return;
    }
    struct md_fire fire = control->fire;
    const struct md_steering steering = steer(step, &fire);
    double length[3];
    for (int axis = 0; axis < 3; axis++) {
        fire.box_velocity[axis] = steering.keep * fire.box_velocity[axis] +
                                  steering.push * control->slope.box_force[axis];
        length[axis] =
            control->box.length[axis] * exp(fire.dt * fire.box_velocity[axis] / lever_of(step));
    }
    if (stops_cramped(control, &step->frame, length, step->step + 1))
        return;
    fire.steps++;
    control->fire = fire;
    control->steering = steering;
    set_lengths(control, &step->frame, length, step->step + 1);
}

KERNEL_INLINE void turn(const struct md_fire_step *step, int32_t only)
{
    (void)only;
    if (gate_is_closed(gate_of_step(step->control, step->step)))
        return;
    if (step->closes)
        take_slope(step);
    if (step->opens)
        open_next(step);
}

void md_fire_turn(const struct md_fire_step *step)
{
    FOR_EACH(turn, step, 1, STREAM_MAIN);
}

/* ---- The move ---- */

struct descent_job {
    struct md_atoms atoms;
    struct md_opening opening;
};

KERNEL_INLINE void descend(const struct descent_job *job, int32_t row)
{
    const struct md_atoms *atoms = &job->atoms;
    struct md_opening opening = job->opening;
    if (gate_is_closed(gate_of_step(opening.control, opening.step - 1)))
        return;
    const struct md_steering steering = opening.control->steering;
    const int32_t i = atoms->list.owned[row];
    const double push = is_frozen(atoms, i) ? 0 : steering.push;
    double v[3];
    for (int axis = 0; axis < 3; axis++)
        v[axis] = fma(steering.keep, atoms->velocity[axis][i], push * atoms->force[axis][i]);
    opening.dt = opening.control->fire.dt;
    move_in_frame(atoms, &opening, i, atoms->view.type[i], v);
    vector_store(atoms->velocity, i, v);
}

void md_fire_descend(const struct md_atoms *atoms, const struct md_opening *opening)
{
    const struct descent_job job = {*atoms, *opening};
    FOR_EACH(descend, &job, atoms->owned, STREAM_MAIN);
}

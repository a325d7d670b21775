/* The Nose-Hoover thermostat's part of a step. */
#include "physics/md_motion.h"

struct kinetic_job {
    struct md_pairs pairs;
    uint64_t *sums;
};

KERNEL_INLINE void add_kinetic(const struct kinetic_job *job, int32_t item, uint64_t sums[])
{
    const struct md_pairs *pairs = &job->pairs;
    const int32_t i = pairs->atoms.list.owned[pairs->first_row + item];
    if (!gate_is_closed(pairs->gate))
        add_kinetic_term(pairs, i, sums);
}

DEFINE_SUM(sum_kinetic, add_kinetic, struct kinetic_job, MD_KINETIC_WORDS)

void md_add_kinetic(const struct md_pairs *pairs, int64_t rows, enum stream stream)
{
    const struct kinetic_job job = {*pairs, pairs->next.control->kinetic};
    sum_kinetic(&job, rows, stream);
}

KERNEL_INLINE double half_step(struct md_bath *bath, const struct chain_settings *settings)
{
    enum { LAST = 2 * MD_AUDIT_STEPS - 1 };
    const double scale = chain_half_step(&bath->chain, settings);
    for (int axis = 0; axis < 3; axis++)
        bath->momentum[axis] *= scale;
    for (int age = 0; age < LAST; age++)
        bath->scales[age] = bath->scales[age + 1];
    return bath->scales[LAST] = scale;
}

/* Empty the sum. If it has missed a term, the next step is the last, and its state shows the cause.
 */
KERNEL_INLINE bool take_kinetic(const struct md_chain_steps *steps, struct chain *chain)
{
    struct md_control *control = steps->control;
    const bool whole = control->kinetic[EXACT_SUM_LIMBS] == 0;
    struct exact_sum sum;
    for (int limb = 0; limb < EXACT_SUM_LIMBS; limb++)
        sum.limb[limb] = (int64_t)control->kinetic[limb];
    for (int word = 0; word <= EXACT_SUM_LIMBS; word++)
        control->kinetic[word] = 0;
    if (whole) {
        chain->kinetic = exact_sum_total(&sum, control->kinetic_scale);
    } else {
        control->broken_sums++;
        atomic_lower(&control->last_step, steps->step + 1);
        close_gate(gate_of_step(control, steps->step + 1));
    }
    return whole;
}

KERNEL_INLINE void step_chain(const struct md_chain_steps *steps, int32_t only)
{
    (void)only;
    struct md_control *control = steps->control;
    struct md_bath bath = steps->closes ? control->bath : steps->start;
    if (gate_is_closed(gate_of_step(control, steps->step)))
        return;
    const bool closes = steps->closes && take_kinetic(steps, &bath.chain);
    control->owed[0] = closes ? half_step(&bath, &steps->settings) : 1;
    control->owed[1] = steps->opens ? half_step(&bath, &steps->settings) : 1;
    control->bath = bath;

    /* The next sum takes one pass: this energy gives a bound that no atom of a sound run comes
     * near. */
    const double typical = bath.chain.kinetic / steps->atoms + steps->settings.thermal_energy;
    control->kinetic_scale = exact_sum_scale(0x1p16 * typical);
}

void md_step_chain(const struct md_chain_steps *steps)
{
    FOR_EACH(step_chain, steps, 1, STREAM_MAIN);
}

/* The Nose-Hoover thermostat's part of a step. */
#include "physics/md_bath.h"

DEFINE_SUM(sum_kinetic, add_kinetic, struct md_pairs, MD_KINETIC_WORDS)

void md_add_kinetic(const struct md_pairs *pairs, int64_t rows, enum stream stream)
{
    sum_kinetic(pairs, rows, stream);
}

KERNEL_INLINE void half_step(struct md_control *control, struct md_bath *bath, int half,
                             const struct chain_settings *settings)
{
    const double scale = chain_half_step(&bath->chain, settings), factor[3] = {scale, scale, scale};
    owe(control, bath, half, factor);
}

KERNEL_INLINE void step_chain(const struct md_chain_steps *steps, int32_t only)
{
    (void)only;
    struct md_control *control = steps->control;
    struct md_bath bath = steps->closes ? control->bath : steps->start;
    if (gate_is_closed(gate_of_step(control, steps->step)))
        return;
    owe_nothing(control);
    const double kinetic = take_sum(control, 0, control->sum_scale);
    if (steps->closes && sums_are_whole(control, MD_KINETIC_WORDS, steps->step)) {
        bath.chain.kinetic = kinetic;
        half_step(control, &bath, 0, &steps->closing);
    }
    if (steps->opens) {
        bath.supplied += chain_energy_change(&bath.chain, &steps->closing, &steps->opening);
        half_step(control, &bath, 1, &steps->opening);
    }
    control->bath = bath;
    expect_terms(control, bath.chain.kinetic / steps->atoms + steps->opening.thermal_energy);
}

void md_step_chain(const struct md_chain_steps *steps)
{
    FOR_EACH(step_chain, steps, 1, STREAM_MAIN);
}

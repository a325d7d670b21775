/* What the kernels of one thread share: the thermostat's, the barostat's and the minimiser's. */
#pragma once

#include "md_motion.h"

/* Empty one of the control block's sums. */
KERNEL_INLINE double take_sum(struct md_control *control, int index, double scale)
{
    struct exact_sum sum;
    for (int limb = 0; limb < EXACT_SUM_LIMBS; limb++) {
        sum.limb[limb] = (int64_t)control->sums[index * EXACT_SUM_LIMBS + limb];
        control->sums[index * EXACT_SUM_LIMBS + limb] = 0;
    }
    return exact_sum_total(&sum, scale);
}

KERNEL_INLINE void end_with(struct md_control *control, uint64_t step)
{
    atomic_lower(&control->last_step, step);
    close_gate(gate_of_step(control, step));
}

/* If sums of so many words have missed a term, the next step is the last, and its state shows the
 * cause. */
KERNEL_INLINE bool sums_are_whole(struct md_control *control, int words, uint64_t step)
{
    const bool whole = control->sums[words - 1] == 0;
    control->sums[words - 1] = 0;
    if (!whole) {
        control->broken_sums++;
        end_with(control, step + 1);
    }
    return whole;
}

/* The next sums take one pass: a typical term gives a bound that no atom of a sound run comes near.
 */
KERNEL_INLINE void expect_terms(struct md_control *control, double typical)
{
    control->sum_scale = exact_sum_scale(0x1p16 * typical);
}

/* Note the factors of the half step that closes (0) or opens (1) a step. */
KERNEL_INLINE void owe(struct md_control *control, struct md_bath *bath, int half,
                       const double factor[3])
{
    enum { LAST = 2 * MD_AUDIT_STEPS - 1 };
    for (int axis = 0; axis < 3; axis++) {
        bath->momentum[axis] *= factor[axis];
        for (int age = 0; age < LAST; age++)
            control->factors.velocity[age][axis] = control->factors.velocity[age + 1][axis];
        control->factors.velocity[LAST][axis] = control->owed[half][axis] = factor[axis];
    }
}

KERNEL_INLINE void owe_nothing(struct md_control *control)
{
    for (int axis = 0; axis < 3; axis++)
        control->owed[0][axis] = control->owed[1][axis] = 1;
}

KERNEL_INLINE double sum_of(const double along[3])
{
    return along[0] + along[1] + along[2];
}

KERNEL_INLINE double volume_of(const struct md_box *box)
{
    return box->length[0] * box->length[1] * box->length[2];
}

/* No pair can have come within the cutoff unlisted until an atom has moved half of what the most
 * compressed axis leaves of the skin. */
KERNEL_INLINE void set_stretch(struct md_control *control, const struct md_frame *frame,
                               const double swelling[3], uint64_t step)
{
    struct md_stretch *stretch = &control->stretch;
    for (int axis = 0; axis < 3; axis++) {
        stretch->of[axis] = control->box.length[axis] / frame->length[axis];
        stretch->per_middle[axis] = swelling[axis] / stretch->of[axis];
    }
    const double skin =
        frame->range - frame->cutoff / fmin(fmin(stretch->of[0], stretch->of[1]), stretch->of[2]);
    stretch->stale_squared = frame->watches ? fmax(0.25 * skin * skin, 1e-300) : 0;
    if (frame->watches && skin < 0)
        close_gate(gate_of_step(control, step));
}

KERNEL_INLINE void set_lengths(struct md_control *control, const struct md_frame *frame,
                               const double length[3], uint64_t step)
{
    const double no_swelling[3] = {1, 1, 1};
    for (int axis = 0; axis < 3; axis++)
        control->box.length[axis] = length[axis];
    set_stretch(control, frame, no_swelling, step);
}

KERNEL_INLINE void leave_unopened(struct md_control *control, uint64_t step)
{
    control->unopened = step;
    close_gate(gate_of_step(control, step - 1));
}

/* Leave a step unopened if it would shrink the box to lengths that are too short. After a broken
 * sum the run goes on to its failure. All ranks must decide alike. */
KERNEL_INLINE bool stops_cramped(struct md_control *control, const struct md_frame *frame,
                                 const double length[3], uint64_t step)
{
    bool cramped = false;
    for (int axis = 0; axis < 3; axis++) {
        control->cramped_length[axis] = length[axis];
        cramped = cramped || length[axis] < fmin(control->box.length[axis], frame->shortest[axis]);
    }
    control->cramped = cramped && control->broken_sums == 0;
    if (control->cramped)
        leave_unopened(control, step);
    return control->cramped;
}

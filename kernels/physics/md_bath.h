/* What the thermostat's and the barostat's kernels of one thread share. */
#pragma once

#include "md_motion.h"

/* Empty one of the control block's sums. */
KERNEL_INLINE double take_sum(struct md_control *control, int index)
{
    struct exact_sum sum;
    for (int limb = 0; limb < EXACT_SUM_LIMBS; limb++) {
        sum.limb[limb] = (int64_t)control->sums[index * EXACT_SUM_LIMBS + limb];
        control->sums[index * EXACT_SUM_LIMBS + limb] = 0;
    }
    return exact_sum_total(&sum, control->sum_scale);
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

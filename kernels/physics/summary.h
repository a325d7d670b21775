/* The range and the sum of a set of values, the same in any order. */
#pragma once

#include "exact_sum.h"

struct summary {
    double lowest, highest;
    struct exact_sum sum;
    int64_t not_finite;
};

SHARED_INLINE struct summary summary_empty(void)
{
    const struct summary empty = {HUGE_VAL, -HUGE_VAL, {{0, 0, 0}}, 0};
    return empty;
}

SHARED_INLINE void summary_widen(struct summary *summary, double lowest, double highest)
{
    summary->lowest = lowest < summary->lowest ? lowest : summary->lowest;
    summary->highest = highest > summary->highest ? highest : summary->highest;
}

SHARED_INLINE void summary_add(struct summary *summary, double value, double scale)
{
    summary_widen(summary, value, value);
    exact_sum_add(&summary->sum, value, scale);
    summary->not_finite += !(fabs(value) < INFINITY);
}

SHARED_INLINE void summary_merge(struct summary *summary, const struct summary *other)
{
    summary_widen(summary, other->lowest, other->highest);
    exact_sum_merge(&summary->sum, &other->sum);
    summary->not_finite += other->not_finite;
}

/* Whether the sum has every value. */
static inline bool summary_is_whole(const struct summary *summary, double scale)
{
    const double largest = fmax(fmax(-summary->lowest, summary->highest), 0);
    return summary->not_finite == 0 && exact_sum_takes(largest, scale);
}

/* NaN unless it is whole. */
static inline double summary_total(const struct summary *summary, double scale)
{
    return summary_is_whole(summary, scale) ? exact_sum_total(&summary->sum, scale) : NAN;
}

enum { SUMMARY_MAX_QUANTITIES = 24 };

/* For several summaries at once: exact_sum_scale() of each one's bound, or 0 if only its range is
 * wanted. */
struct summary_scales {
    int count;
    double scale[SUMMARY_MAX_QUANTITIES];
};

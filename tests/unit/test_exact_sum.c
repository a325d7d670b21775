#include "physics/summary.h"
#include "testing.h"

enum { TERMS = 1000 };

static void any_grouping_gives_the_same_accurate_mean(void **state)
{
    (void)state;
    for (int trial = 0; trial < 100; trial++) {
        const double bound = ldexp(1.0, (int)draw(-300, 1000)), scale = exact_sum_scale(bound);
        double terms[TERMS];
        long double plain = 0;
        struct exact_sum forward = {0}, groups[2] = {0};
        for (int index = 0; index < TERMS; index++) {
            terms[index] = (double)draw(-1000000007, 1000000007) / 1000000007 * bound;
            plain += terms[index];
            exact_sum_add(&forward, terms[index], scale);
        }
        for (int index = TERMS - 1; index >= 0; index--)
            exact_sum_add(&groups[draw(0, 1)], terms[index], scale);
        exact_sum_merge(&groups[0], &groups[1]);

        const double mean = exact_sum_mean(&forward, scale, TERMS);
        assert_true(mean == exact_sum_mean(&groups[0], scale, TERMS));
        assert_true(fabsl(mean - plain / TERMS) <= 1e-16 * bound);
    }
}

static void keeps_what_floating_point_would_cancel(void **state)
{
    (void)state;
    const double terms[] = {1, 0x1p-56, -1}, scale = exact_sum_scale(1);
    struct exact_sum sum = {0};
    for (int index = 0; index < 3; index++)
        exact_sum_add(&sum, terms[index], scale);
    assert_true(exact_sum_mean(&sum, scale, 1) == 0x1p-56);
}

static double total_with(double term, double bound)
{
    const double scale = exact_sum_scale(bound);
    struct summary mine = summary_empty(), other = summary_empty();
    summary_add(&mine, bound, scale);
    summary_add(&other, term, scale);
    summary_merge(&mine, &other);
    return summary_total(&mine, scale);
}

static void a_term_out_of_range_leaves_no_total(void **state)
{
    (void)state;
    for (int trial = 0; trial < 100; trial++) {
        const double bound = ldexp(1.0, (int)draw(-300, 900)), sign = draw(0, 1) ? 1 : -1;
        assert_true(total_with(sign * 4 * bound, bound) == bound + sign * 4 * bound);
        assert_true(isnan(total_with(sign * ldexp(bound, (int)draw(3, 100)), bound)));
        assert_true(isnan(total_with(sign * INFINITY, bound)));
        assert_true(isnan(total_with(NAN, bound)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_grouping_gives_the_same_accurate_mean),
        cmocka_unit_test(keeps_what_floating_point_would_cancel),
        cmocka_unit_test(a_term_out_of_range_leaves_no_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

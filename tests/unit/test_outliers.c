/* Which ranks count as slow. */
#include "base/memory.h"
#include "run/outliers.h"
#include "testing.h"

/* As bits, with rank 0 the lowest. */
static int slow_ranks(const double rates[], int count)
{
    int slow = 0;
    for (int rank = 0; rank < count; rank++)
        slow |= outliers_is_slow(rates[rank], outliers_typical(rates, count), OUTLIERS_TOLERANCE)
                << rank;
    return slow;
}

#define SLOW(...) slow_ranks((double[]){__VA_ARGS__}, LENGTH(((double[]){__VA_ARGS__})))

static void only_the_slow_stand_out(void **state)
{
    (void)state;
    assert_int_equal(SLOW(100), 0);
    assert_int_equal(SLOW(100, 97, 103, 92), 0);
    assert_int_equal(SLOW(100, 101, 88, 99), 1 << 2);
    assert_int_equal(SLOW(85, 100), 1 << 0);
    assert_int_equal(SLOW(100, 300, 100, 100), 0);
}

static void ranks_without_a_rate_do_not_count(void **state)
{
    (void)state;
    assert_int_equal(SLOW(0, 0), 0);
    assert_int_equal(SLOW(0, NAN, 0, 100, 50), 1 << 4);
}

static void one_bad_end_does_not_set_the_standard(void **state)
{
    (void)state;
    assert_true(outliers_sound((double[]){1, 100, 1}, 3) == 100);
    assert_true(outliers_sound((double[]){1, 1, 1, 90, 100, 400}, 6) == 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_slow_stand_out),
                                       cmocka_unit_test(ranks_without_a_rate_do_not_count),
                                       cmocka_unit_test(one_bad_end_does_not_set_the_standard)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

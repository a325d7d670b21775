#include "base/number.h"
#include "testing.h"

#include "base/memory.h"

static void reads_real_numbers(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"1.5", 1.5},   {".5", 0.5},      {"5.", 5},    {"+2", 2},
                 {"-1E3", -1e3}, {"1.0d-4", 1e-4}, {"2D+2", 200}};
    for (int index = 0; index < LENGTH(cases); index++) {
        double value;
        assert_null(number_parse_real(cases[index].text, &value));
        assert_true(value == cases[index].value);
    }
}

static void refuses_what_is_not_one_finite_number(void **state)
{
    (void)state;
    static const char *const cases[] = {"",  "nan", "inf", "1e999", "0x10",  "1,5", "1.5m",
                                        "e", "1e",  "--1", "1 2",   "1.2.3", "."};
    double value;
    for (int index = 0; index < LENGTH(cases); index++)
        assert_non_null(number_parse_real(cases[index], &value));
}

static void reads_counts_exactly_or_not_at_all(void **state)
{
    (void)state;
    int64_t value;
    assert_null(number_parse_integer("1e6", &value));
    assert_int_equal(value, 1000000);
    assert_null(number_parse_integer("010", &value));
    assert_int_equal(value, 10);
    assert_non_null(number_parse_integer("2.5", &value));
    assert_non_null(number_parse_integer("9007199254740993", &value));
}

static void reads_slurm_times(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double seconds;
    } cases[] = {
        {"90", 90}, {"0.5", 0.5}, {"15:00", 900}, {"01:02:03", 3723}, {"2-01:00:00", 176400}};
    static const char *const wrong[] = {"1:", ":1", "1:2:3:4", "1-2:3", "1h", "1:2e3", "-1:00"};
    double seconds;
    for (int index = 0; index < LENGTH(cases); index++) {
        assert_null(number_parse_duration(cases[index].text, &seconds));
        assert_true(seconds == cases[index].seconds);
    }
    for (int index = 0; index < LENGTH(wrong); index++)
        assert_non_null(number_parse_duration(wrong[index], &seconds));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_real_numbers),
        cmocka_unit_test(refuses_what_is_not_one_finite_number),
        cmocka_unit_test(reads_counts_exactly_or_not_at_all),
        cmocka_unit_test(reads_slurm_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

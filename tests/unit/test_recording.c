/* The spells, the rounds of a probe, and the meter, with stand-ins for NVML and AMD SMI. */
#include "run/meter.h"
#include "run/spells.h"
#include "run/survey.h"
#include "testing.h"

#include <string.h>

/* NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier, cert-dcl*) */
static bool is_installed = true;
static uint64_t counter;
static int the_gpu, shutdowns;

void *__real_dlopen(const char *name, int flags);

void *__wrap_dlopen(const char *name, int flags)
{
    (void)name;
    return is_installed ? __real_dlopen(NULL, flags) : NULL;
}

int nvmlInit_v2(void)
{
    return 0;
}

int nvmlShutdown(void)
{
    return !++shutdowns;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **gpu)
{
    *gpu = &the_gpu;
    return strcmp(address, "0001:C6:02.3") != 0;
}

int nvmlDeviceGetTotalEnergyConsumption(void *gpu, uint64_t *millijoules)
{
    *millijoules = counter;
    return gpu != &the_gpu;
}

int nvmlDeviceGetClockInfo(void *gpu, int clock, unsigned *megahertz)
{
    *megahertz = 1410;
    return gpu != &the_gpu || clock != 1;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *gpu, uint64_t *reasons)
{
    *reasons = 0x40;
    return gpu != &the_gpu;
}

int amdsmi_init(uint64_t flags)
{
    return flags != 2;
}

int amdsmi_get_processor_handle_from_bdf(uint64_t address, void **gpu)
{
    *gpu = &the_gpu;
    return address != 0x1c613;
}

int amdsmi_get_energy_count(void *gpu, uint64_t *ticks, float *microjoules, uint64_t *time)
{
    *ticks = *time = counter;
    *microjoules = 15.25F;
    return gpu != &the_gpu;
}
/* NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier, cert-dcl*) */

static struct metered metered(const char *backend, const char *address)
{
    struct meter meter;
    counter = 7000000;
    meter_start(&meter, backend, address);
    counter += 4000000;
    return meter_stop(&meter);
}

static void nvml_gives_what_it_knows(void **state)
{
    (void)state;
    const struct metered found = metered("nvidia", "0001:C6:02.3");
    assert_true(fabs(found.joules - 4000) < 1e-9 && found.megahertz == 1410);
    assert_true(found.throttled[THROTTLE_HEAT] == 1 && found.throttled[THROTTLE_POWER] == 0);
    assert_true(isnan(found.most_celsius));
    assert_int_equal(shutdowns, 1);
}

static void amd_counts_in_its_own_unit(void **state)
{
    (void)state;
    const struct metered found = metered("amd", "0001:c6:02.3");
    assert_true(fabs(found.joules - 61) < 1e-9 && isnan(found.throttled[THROTTLE_HEAT]));
}

static void without_a_counter_nothing_is_known(void **state)
{
    (void)state;
    assert_true(isnan(metered("cpu", "0001:c6:02.3").joules));
    assert_true(isnan(metered("nvidia", "0000:00:00.0").joules));
    is_installed = false;
    assert_true(isnan(metered("nvidia", "0001:C6:02.3").joules));
}

static void spells_lose_nothing_and_stay_even(void **state)
{
    (void)state;
    struct spells spells = {0};
    for (int batch = 0; batch < 10000; batch++)
        spells_add(&spells, (struct spell){3, 0.25, 0.125});
    int64_t steps = 0;
    for (const struct spell *spell = spells.spell; spell < spells.spell + spells.count; spell++) {
        steps += spell->steps;
        assert_true(12 * spell->seconds == (double)spell->steps);
        assert_true(spell->seconds == 2 * spell->compute && spell->steps <= 30000 / 12);
    }
    assert_int_equal(steps, 30000);
}

static void rounds_pair_ranks_once(void **state)
{
    (void)state;
    for (int ranks = 2; ranks < 300; ranks++)
        for (int rank = 0; rank < ranks; rank++) {
            bool met[300] = {false};
            int partners = 0;
            for (int round = 0; round < MOST_ROUNDS; round++) {
                const int partner = survey_partner(rank, ranks, round);
                if (partner < 0)
                    continue;
                assert_true(partner != rank && !met[partner]);
                assert_int_equal(survey_partner(partner, ranks, round), rank);
                met[partner] = true;
                partners++;
            }
            assert_true(ranks > 32 || partners == ranks - 1);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(nvml_gives_what_it_knows),
                                       cmocka_unit_test(amd_counts_in_its_own_unit),
                                       cmocka_unit_test(without_a_counter_nothing_is_known),
                                       cmocka_unit_test(spells_lose_nothing_and_stay_even),
                                       cmocka_unit_test(rounds_pair_ranks_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

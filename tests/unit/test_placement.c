/* Which GPU each of four ranks takes, on a pretended node. The linker's --wrap puts the functions
 * below in place of the back end's. */
#include "parallel/placement.h"
#include "parallel/ranks.h"
#include "testing.h"

#include <stdio.h>

/* The GPUs that this rank sees, as Slurm would set them: `visible` of them, from `first`. */
static int first, visible;

int __wrap_device_count(const char **cause)
{
    *cause = "";
    return visible;
}

void __wrap_device_open(int index, int cores, struct device_info *info)
{
    assert_in_range(index, 0, visible - 1);
    *info = (struct device_info){.threads = cores};
    snprintf(info->address, sizeof info->address, "%d", first + index);
}

void __wrap_device_close(void)
{
}

/* `wanted` has one digit per rank: its GPU. */
static void check_placement(const char *wanted, int devices)
{
    struct placement placement = placement_create();
    for (int rank = 0; rank < 4; rank++) {
        assert_int_equal(placement.bindings[rank].device.address[0], wanted[rank]);
        assert_int_equal(placement.bindings[rank].sharing, 4 / devices);
    }
    assert_int_equal(placement.devices, devices);
    assert_int_equal(placement.nodes, 1);
    placement_destroy(&placement);
}

static void gres_gives_each_rank_its_own(void **state)
{
    (void)state;
    first = 0;
    visible = 4;
    check_placement("0123", 4);
}

static void gpus_per_task_is_not_sharing(void **state)
{
    (void)state;
    first = 3 - ranks_self();
    visible = 1;
    check_placement("3210", 4);
}

static void too_few_gpus_are_shared_evenly(void **state)
{
    (void)state;
    first = 0;
    visible = 2;
    check_placement("0101", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gres_gives_each_rank_its_own),
        cmocka_unit_test(gpus_per_task_is_not_sharing),
        cmocka_unit_test(too_few_gpus_are_shared_evenly),
    };
    ranks_start();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ranks_finish();
    return failures;
}

/* Memory limits, in made-up trees of control groups. */
#include "testing.h"

#include "base/files.h"
#include "base/text.h"
#include "cgroup.h"

#include <stdio.h>
#include <stdlib.h>

/* In the working directory, which is the build's. */
#define TREE "made-up-cgroups"

static void put(const char *name, const char *text)
{
    char *path = text_format(TREE "/%s", name), *folder = file_folder(path);
    file_make_folder(folder);
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
    free(folder);
    free(path);
}

static int64_t limit_of(const char *membership)
{
    put("membership", membership);
    return cgroup_memory_limit(TREE "/membership", TREE);
}

static void version_2_takes_the_lowest_of_a_group_and_its_parents(void **unused)
{
    (void)unused;
    put("slurm/memory.max", "max\n");
    put("slurm/job/memory.max", "8589934592\n");
    put("slurm/job/step/memory.max", "17179869184\n");
    put("slurm/job/small/memory.max", "4096\n");
    assert_int_equal(limit_of("0::/slurm/job/step/task\n"), INT64_C(8589934592));
    assert_int_equal(limit_of("0::/slurm/job/small\n"), 4096);
    assert_int_equal(limit_of("0::/slurm\n"), INT64_MAX);
}

/* A container sees its own group as the root, under the name that the host has for it. */
static void version_1_has_a_hierarchy_for_memory(void **unused)
{
    (void)unused;
    put("memory/memory.limit_in_bytes", "3000000\n");
    put("memory/job/memory.limit_in_bytes", "2000000\n");
    assert_int_equal(limit_of("5:cpu,cpuacct:/other\n4:memory:/job\n0::/\n"), 2000000);
    assert_int_equal(limit_of("5:cpuset:/job\n4:memory:/docker/1f\n"), 3000000);
}

static void no_groups_set_no_limit(void **unused)
{
    (void)unused;
    assert_int_equal(limit_of("\n"), INT64_MAX);
    assert_int_equal(cgroup_memory_limit(TREE "/absent", TREE), INT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_lowest_of_a_group_and_its_parents),
        cmocka_unit_test(version_1_has_a_hierarchy_for_memory),
        cmocka_unit_test(no_groups_set_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

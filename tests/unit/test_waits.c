/* With peer links, the host only enqueues. MPI's profiling interface counts the calls that talk. */
#include "on_device.h"

#include "base/text.h"
#include "parallel/timers.h"
#include "parallel/waits.h"
#include "run/configure.h"
#include "workloads/md/state.h"
#include "workloads/sph/state.h"

#include <string.h>

static int64_t mpi_calls;

#define COUNTED(name, parameters, arguments)                                                       \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        mpi_calls++;                                                                               \
        return PMPI_##name arguments;                                                              \
    }

/* clang-format off */
COUNTED(Isend, (const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                MPI_Request *request), (data, count, type, rank, tag, comm, request))
COUNTED(Issend, (const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                 MPI_Request *request), (data, count, type, rank, tag, comm, request))
COUNTED(Irecv, (void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                MPI_Request *request), (data, count, type, rank, tag, comm, request))
COUNTED(Test, (MPI_Request *request, int *done, MPI_Status *status), (request, done, status))
COUNTED(Barrier, (MPI_Comm comm), (comm))
COUNTED(Bcast, (void *data, int count, MPI_Datatype type, int root, MPI_Comm comm),
        (data, count, type, root, comm))
COUNTED(Allreduce, (const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                    MPI_Comm comm), (from, to, count, type, op, comm))
COUNTED(Allgather, (const void *from, int sent, MPI_Datatype out, void *to, int got,
                    MPI_Datatype in, MPI_Comm comm), (from, sent, out, to, got, in, comm))
COUNTED(Alltoall, (const void *from, int sent, MPI_Datatype out, void *to, int got,
                   MPI_Datatype in, MPI_Comm comm), (from, sent, out, to, got, in, comm))
/* clang-format on */

enum { STEPS = 120 };

struct cost {
    int64_t waits, mpi_calls, rebuilds;
};

static int64_t rebuilds_of(const struct run *run)
{
    if (strcmp(run->workload->name, "md") == 0)
        return ((const struct md *)run->state)->list_builds;
    return strcmp(run->workload->name, "sph") == 0 ? ((const struct sph *)run->state)->list_builds
                                                   : 0;
}

/* Of some steps, after as many in which mailboxes and lists have found their sizes. */
static struct cost cost_of(const char *input, const char *const overrides[])
{
    char *path = text_format(INPUTS "/%s.ini", input);
    struct asked asked = {.file = settings_read(path)};
    for (const char *const *override = overrides; *override; override++)
        settings_override(&asked.command_line, *override);
    const struct checkpoint none = {0};
    struct run run = {.folder = "unused"};
    configure_run(&run, &asked, &none);
    run.workload->plan(run.state, ranks_count(), &none);
    transport_open(run.input, &placement);
    run.workload->start(run.state, &none);
    timers_enter(TIMER_COMPUTE);
    run.workload->advance(run.state, STEPS, INFINITY);

    const struct cost before = {waits_count(), mpi_calls, rebuilds_of(&run)};
    assert_int_equal(run.workload->advance(run.state, STEPS, INFINITY), STEPS);
    const struct cost cost = {waits_count() - before.waits, mpi_calls - before.mpi_calls,
                              rebuilds_of(&run) - before.rebuilds};
    if (ranks_is_root())
        printf("%s: %d waits and %d calls of MPI, with %d rebuilds\n", input, (int)cost.waits,
               (int)cost.mpi_calls, (int)cost.rebuilds);
    transport_close();
    configure_release(&run);
    settings_destroy(&asked.file);
    settings_destroy(&asked.command_line);
    free(path);
    return cost;
}

#define COST_OF(input, ...)                                                                        \
    cost_of(input, (const char *[]){"parallel.transport=peer", __VA_ARGS__, NULL})

static void assert_only_enqueues(struct cost cost)
{
    assert_int_equal(cost.waits, 0);
    assert_int_equal(cost.mpi_calls, 0);
}

static void steps_of_grids_never_wait(void **state)
{
    (void)state;
    assert_only_enqueues(COST_OF("heat2d", "heat.cells=64x64", "heat.steps_per_pass=1"));
    assert_only_enqueues(COST_OF("pipeline", "pipeline.cells=64x64"));
    assert_only_enqueues(COST_OF("sgemm", "sgemm.size=64", "sgemm.beta=0"));
}

/* The one more is at the end, to learn the step that has been reached. */
static void assert_waits_only_to_rebuild(struct cost cost)
{
    assert_in_range(cost.rebuilds, 2, STEPS / 4);
    assert_in_range(cost.waits, cost.rebuilds, 3 * cost.rebuilds + 1);
    assert_int_equal(cost.mpi_calls, 0);
}

static struct cost cost_of_melt(const char *override)
{
    return COST_OF("lj_melt", "md.lattice_cells=6", "md.balance=no", override);
}

static void steps_of_particles_wait_only_to_rebuild(void **state)
{
    (void)state;
    assert_waits_only_to_rebuild(cost_of_melt("md.thermostat=none"));
    assert_waits_only_to_rebuild(cost_of_melt("md.thermostat=langevin"));
    assert_waits_only_to_rebuild(cost_of_melt("md.thermostat=nose-hoover"));
    assert_waits_only_to_rebuild(cost_of_melt("md.rebuild_every=10"));
    assert_waits_only_to_rebuild(
        COST_OF("eam_copper", "md.lattice_cells=5", "md.skin=0.5", "md.balance=no"));
    assert_waits_only_to_rebuild(
        COST_OF("taylor_green", "sph.spacing=0.04", "sph.balance=no", "sph.integrator=verlet"));
    assert_waits_only_to_rebuild(
        COST_OF("taylor_green", "sph.spacing=0.04", "sph.balance=no", "sph.integrator=symplectic"));
}

static void steps_between_rebuilds_never_wait(void **state)
{
    (void)state;
    const struct cost cost = COST_OF("lj_melt", "md.lattice_cells=6", "md.temperature=0.01",
                                     "md.thermostat=nose-hoover", "md.rebuild_every=1000");
    assert_int_equal(cost.waits, 1);
    assert_int_equal(cost.mpi_calls, 0);
}

static void the_minimiser_never_waits(void **state)
{
    (void)state;
    const struct cost cost = COST_OF("copper_vacancy", "md.force_tolerance=1e-30", "md.skin=0.5",
                                     "md.barostat=iso", "md.rebuild_every=1000");
    assert_int_equal(cost.waits, 1);
    assert_int_equal(cost.mpi_calls, 0);
}

static void both_counts_see_mpi_links(void **state)
{
    (void)state;
    const struct cost cost =
        cost_of("heat2d", (const char *[]){"parallel.transport=mpi", "heat.cells=64x64",
                                           "heat.steps_per_pass=1", NULL});
    assert_true(cost.waits >= STEPS && cost.mpi_calls >= STEPS);
}

int main(void)
{
    device_tests_begin();
    timers_start();
    const struct CMUnitTest tests[] = {cmocka_unit_test(steps_of_grids_never_wait),
                                       cmocka_unit_test(steps_of_particles_wait_only_to_rebuild),
                                       cmocka_unit_test(steps_between_rebuilds_never_wait),
                                       cmocka_unit_test(the_minimiser_never_waits),
                                       cmocka_unit_test(both_counts_see_mpi_links)};
    return device_tests_end(cmocka_run_group_tests(tests, NULL, NULL));
}

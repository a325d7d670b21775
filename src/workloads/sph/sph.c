/* The life of an SPH run: layout and set-up. */
#include "workloads/sph/sph.h"

#include "parallel/overlap.h"
#include "parallel/ranks.h"
#include "particles/balance.h"
#include "particles/cells.h"
#include "workloads/sph/saved_scene.h"
#include "workloads/sph/state.h"
#include "workloads/variant.h"

#include <inttypes.h>
#include <stdlib.h>

static const double MAX_PARTICLES = 1e12;

static void *sph_configure(struct input *input, const struct checkpoint *restart)
{
    struct sph *sph = memory_alloc(1, sizeof *sph);
    sph->input = input;
    sph_config_read(&sph->config, input, restart);
    sph->kernels = sph->config.mixed ? sph_kernels_mixed() : sph_kernels_double();
    sph->solid_kernels = sph->config.mixed ? sph_solid_kernels_mixed() : sph_solid_kernels_double();
    const struct variant *variant = variant_choose(input, "sph");
    if (variant)
        sph->kernels.rates = variant->sph[sph->config.mixed];
    sph_loads_name(sph);
    sph_probes_read(sph, input, sph_is_observable);
    return sph;
}

static void lay_out_space(struct sph *sph)
{
    const struct scene *scene = &sph->config.scene;
    const struct box sites = scene_sites(scene);
    struct space *space = &sph->space;
    space->range = 2 * sph->config.physics.smoothing + sph->config.skin;
    for (int axis = 0; axis < 3; axis++) {
        space->lo[axis] = scene->lo[axis] + (double)sites.lo[axis] * scene->spacing[axis];
        space->length[axis] = (double)box_size(sites, axis) * scene->spacing[axis];
        space->periodic[axis] = scene->periodic[axis];
        if (space->periodic[axis] && space->length[axis] < space->range)
            input_refuse(sph->input, "tank.periodic",
                         "repeats the tank after %g in %c, less than the kernel and the skin, %g. "
                         "Widen the tank, or lower the spacing.",
                         space->length[axis], 'x' + axis, space->range);
    }
    cells_choose(space, scene->dims, sph->total);
    sph->ceiling = scene->open ? space->lo[scene->up] + space->length[scene->up] : INFINITY;
}

/* Without balancing, a rank's box may fill up with fluid. Of the walls, a part is wet. */
static void plan_memory(const struct sph *sph, int ranks, double fluid, struct plan *plan)
{
    const struct particle_setup setup = sph_particle_setup(sph);
    const struct box owned = decomposition_box(&sph->decomposition, ranks - 1);
    const double cells = (double)box_cells(cells_held(&sph->space, owned));
    const double with_ghosts = ranks > 1 ? cells / (double)box_cells(owned) : 1;
    const double room = (double)box_cells(box_of_shape(sph->config.scene.inner)) *
                        (double)sph->config.scene.copies / ranks;
    const double rows = setup.balances ? fluid / ranks : fmin(fluid, room);
    const double walls = ((double)sph->total - fluid) / ranks;
    plan->device_bytes =
        particles_device_bytes(&setup, cells, with_ghosts * (rows + walls), rows + walls / 3);
    plan->optional_bytes = particles_list_bytes(&setup, rows + walls / 3);
}

static void count_particles(struct sph *sph, int ranks)
{
    const struct site_counts *site_counts = &sph->config.site_counts;
    struct scene *scene = &sph->config.scene;
    const double in_one_copy = (double)site_counts_particles(site_counts, scene);
    if (input_is(sph->input, "run.scaling", "weak"))
        scene->copies = ranks;
    if (in_one_copy * (double)scene->copies > MAX_PARTICLES)
        input_refuse(sph->input, "sph.spacing",
                     "gives %g particles, and the limit is %g. Raise it.",
                     in_one_copy * (double)scene->copies, MAX_PARTICLES);
    sph->total = site_counts_particles(site_counts, scene);
    sph->fluid = site_counts->fluid * scene->copies;
}

static struct plan sph_plan(void *self, int ranks, const struct checkpoint *restart)
{
    struct sph *sph = self;
    struct sph_config *config = &sph->config;
    struct scene *scene = &config->scene;
    if (restart->store) {
        store_get_integers(restart->store, "copies", &scene->copies, 1);
        saved_scene_count(restart->store, &sph->total, &sph->fluid);
    } else {
        count_particles(sph, ranks);
    }
    lay_out_space(sph);

    /* Cuts run through the whole tank, so they balance best where none divides deep from shallow.
     */
    struct plan plan = {.dims = scene->dims, .step_group = 1, .audit_steps = 1};
    cells_choose_ranks(&sph->space, scene->dims, sph->input, "the kernel and the skin",
                       config->physics.free_surface ? scene->up : -1, ranks, plan.ranks);
    sph->decomposition = decomposition_create(scene->dims, sph->space.cells, plan.ranks);
    sph->decomposition.loopback = input_integer(sph->input, "parallel.loopback");

    const int64_t fluid = sph->fluid;
    for (int axis = 0; axis < 3; axis++)
        plan.shape[axis] = scene->inner[axis] * (axis == scene->wide ? scene->copies : 1);
    plan_memory(sph, ranks, (double)fluid, &plan);
    const int stages = config->symplectic ? 2 : 1;
    const int flow_bytes = config->mixed ? sizeof(struct sph_packed) : 4 * sizeof(double);
    plan.traffic =
        ghost_plan_traffic(&sph->space, &sph->decomposition, sph->total, 2 * stages,
                           stages * (particles_place_bytes(config->mixed) + 2 * flow_bytes));
    plan.work_per_step = 1e-6 * (double)fluid;

    /* In each stage a fluid particle reads its list and rewrites its position, velocity and
     * density. A listed pair costs 8 flops for its distance, and one within the kernel 65 more. */
    const double passes = (double)fluid * stages;
    const double ball = (scene->dims == 2 ? M_PI : 4 * M_PI / 3) / config->physics.volume;
    const double listed = ball * pow(sph->space.range, scene->dims);
    const double near = ball * pow(2 * config->physics.smoothing, scene->dims);
    plan.bytes_per_step =
        passes * (listed * sizeof(struct quad) / PACK + 2 * 7 * (double)sizeof(double));
    plan.flops_per_step = passes * (listed * 8 + near * 65);
    plan.single_precision = config->mixed;
    snprintf(plan.summary, sizeof plan.summary,
             "%d-D, %" PRId64 " fluid and %" PRId64 " wall particles, sound speed %.4g, %s, %s "
             "precision",
             scene->dims, fluid, sph->total - fluid, config->physics.sound_speed,
             input_get(sph->input, "sph.integrator")->text,
             input_get(sph->input, "sph.precision")->text);
    return plan;
}

static void sph_start(void *self, const struct checkpoint *restart)
{
    struct sph *sph = self;
    const struct particle_setup setup = sph_particle_setup(sph);
    const struct sph_control calm = {.halt = GATE_NO_HALT,
                                     .extremes.faulty = {UINT64_MAX, UINT64_MAX, UINT64_MAX}};
    sph->particles = particles_create(&sph->space, &sph->decomposition, &setup);
    sph->ahead = ahead_create(&calm, sizeof calm, 0);
    sph_probes_start(sph);
    sph_bodies_start(sph, restart);
    sph_loads_start(sph);
    if (restart->store)
        sph_load(sph, restart);
    else
        sph_initialize(sph);
}

static double sph_time(const void *self)
{
    return ((const struct sph *)self)->clock.time;
}

static double sph_share(const void *self)
{
    const struct sph *sph = self;
    return balance_mean_share(sph->particles);
}

static void compute_rates(void *self)
{
    sph_sweep(self, ROWS_ACTIVE, (struct gate){0});
}

/* Set-up has already rebuilt the list and swept the walls. */
static void sph_warm_up(void *self)
{
    overlap_tune(compute_rates, self);
    sph_warm_up_audit(self);
}

static struct label sph_method(const void *self)
{
    const struct sph *sph = self;
    int64_t searching = !sph->particles->list.quads;
    reduce_sum_each(&searching, 1);
    struct label method = {"neighbours from a list"};
    if (searching > 0)
        snprintf(method.text, sizeof method.text,
                 "neighbours by a search on %d of %d ranks, for want of memory for a list",
                 (int)searching, ranks_count());
    return method;
}

static double sph_imbalance(const void *self)
{
    const struct sph *sph = self;
    return balance_mean_imbalance(sph->particles);
}

static double sph_work_done(const void *self)
{
    const struct sph *sph = self;
    return (double)sph->job_fluid_steps / fmax((double)sph->fluid * (double)sph->job_steps, 1);
}

static void sph_destroy(void *self)
{
    struct sph *sph = self;
    if (sph->particles)
        particles_destroy(sph->particles);
    sph_probes_destroy(sph);
    sph_bodies_destroy(sph);
    sph_loads_destroy(sph);
    ahead_destroy(&sph->ahead);
    decomposition_destroy(&sph->decomposition);
    sph_config_destroy(&sph->config);
    free(sph);
}

const struct workload sph_workload = {
    .name = "sph",
    .description = "free-surface flow by smoothed particle hydrodynamics",
    .keys = sph_keys,
    .rate_unit = "Mparticle-steps/s",
    .default_steps = 1000,
    .configure = sph_configure,
    .vet_changes = sph_bodies_vet_changes,
    .plan = sph_plan,
    .start = sph_start,
    .warm_up = sph_warm_up,
    .advance = sph_advance,
    .audit = sph_audit,
    .time = sph_time,
    .measure = sph_measure,
    .digest = sph_digest,
    .method = sph_method,
    .imbalance = sph_imbalance,
    .share = sph_share,
    .work_done = sph_work_done,
    .save = sph_save,
    .snapshot = sph_snapshot,
    .destroy = sph_destroy,
};

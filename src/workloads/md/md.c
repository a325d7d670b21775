/* The life of an MD run: layout, set-up and files of its own. */
#include "workloads/md/md.h"

#include "base/text.h"
#include "parallel/overlap.h"
#include "parallel/ranks.h"
#include "particles/balance.h"
#include "particles/cells.h"
#include "workloads/md/periodic_table.h"
#include "workloads/md/state.h"

#include <inttypes.h>
#include <stdlib.h>

static void *md_configure(struct input *input, const struct checkpoint *restart)
{
    struct md *md = memory_alloc(1, sizeof *md);
    md->input = input;
    md_config_read(&md->config, input, restart);
    md->variant = variant_choose(input, "md");
    if (md->variant && md->config.potential->formula != MD_LENNARD_JONES)
        input_refuse(input, "run.kernels",
                     "is for Lennard-Jones forces, and these are %s. Use tuned.",
                     md->config.potential->title);
    for (int index = 0; index < md->config.stage_count && md->variant; index++)
        if (md_stage_changes_box(&md->config.stages[index]))
            input_refuse(input, "run.kernels", "is for a box that stays as it is. Use tuned.");
    md->stage = &md->config.stages[md->config.first_stage];
    md->stage_start = md->config.stage_start;
    for (int type = 0; type < md->config.source.types; type++) {
        snprintf(md->msd_names[type], sizeof md->msd_names[type], "msd_%d", type + 1);
        md->symbols[type] = element_symbol(element_with_name(md_type_name(&md->config, type)));
    }
    if (!input_is(input, "md.dump", "none") && input_integer(input, "output.snapshot_every") == 0)
        input_exclude(input, "md.dump", "output.snapshot_every",
                      "it comes with each snapshot, and [output] snapshot_every is 0");
    return md;
}

static void md_vet_changes(const void *self, const struct checkpoint *restart)
{
    const struct md *md = self;
    source_compare(&md->config.source, restart->store, md->input);
    md_vet_restart(&md->config, md->input);
}

static const char *size_key(const struct md *md)
{
    return md->config.from_file ? "md.data_file" : "md.lattice_cells";
}

/* Returns the space that the ranks must fit: the smallest that the next step can see. */
static struct space lay_out_space(struct md *md, const struct checkpoint *restart)
{
    const struct md_source *source = &md->config.source;
    const double atoms = (double)source->atoms * (double)md_copy_count(md);
    if (atoms > MD_MAX_ATOMS)
        input_refuse(md->input, size_key(md), "gives %g atoms, and the limit is %g. Lower it.",
                     atoms, MD_MAX_ATOMS);
    if ((double)source->highest_label * (double)md_copy_count(md) >= (double)INT64_MAX)
        input_refuse(md->input, size_key(md),
                     "has ids too high to repeat for so many ranks. Number the atoms from 1.");
    md->atoms = (int64_t)atoms;
    md->space.range = md->config.cutoff + md->config.skin;
    for (int axis = 0; axis < 3; axis++) {
        md->space.lo[axis] = source->lo[axis];
        md->box.length[axis] = md->space.length[axis] =
            source->length[axis] * (double)md->copies[axis];
        md->space.periodic[axis] = true;
    }
    struct space fitting = md->space;
    md_saved_box(md, restart, fitting.length);
    for (int axis = 0; axis < 3; axis++)
        if (fitting.length[axis] < md->space.range)
            input_refuse(
                md->input, size_key(md),
                "gives a box %g long in %c, less than the cutoff and the skin, %g. Enlarge "
                "the box, or shorten those.",
                fitting.length[axis], 'x' + axis, md->space.range);
    cells_choose(&md->space, 3, md->atoms);
    cells_choose(&fitting, 3, md->atoms);
    return fitting;
}

static unsigned own_files(const struct input *input)
{
    return (input_integer(input, "md.rdf_every") > 0 ? FILE_BIT(FILE_RDF) : 0) |
           (input_integer(input, "md.write_data") ? FILE_BIT(FILE_FINAL_DATA) : 0) |
           (input_is(input, "md.dump", "lammps") ? FILE_BIT(FILE_LAMMPS_DUMP) : 0) |
           (input_is(input, "md.dump", "extxyz") ? FILE_BIT(FILE_EXTXYZ) : 0) |
           (input_integer(input, "md.trajectory") ? FILE_BIT(FILE_TRAJECTORY) : 0);
}

/* An atom reads its list and rewrites its position and velocity. A listed pair costs 8 flops for
 * its distance, and one within the cutoff what the potential says. EAM has two passes. */
static void model_step(const struct md *md, struct plan *plan)
{
    const struct md_config *config = &md->config;
    const enum md_pattern pattern = config->potential->pattern;
    const int more_bytes[] = {[PATTERN_EMBEDDED] = config->mixed ? sizeof(float) : sizeof(double),
                              [PATTERN_BONDS] = 3 * sizeof(uint64_t)};
    plan->traffic = ghost_plan_traffic(&md->space, &md->decomposition, md->atoms,
                                       1 + (pattern != PATTERN_PAIRS),
                                       particles_place_bytes(config->mixed) + more_bytes[pattern]);

    const double *length = md->space.length, passes = pattern == PATTERN_EMBEDDED ? 2 : 1;
    const double ball = 4 * M_PI / 3 * (double)md->atoms / (length[0] * length[1] * length[2]);
    const double listed = ball * pow(md->space.range, 3), near = ball * pow(config->cutoff, 3);
    plan->bytes_per_step =
        (double)md->atoms * (passes * listed * sizeof(int32_t) + 2 * 6 * (double)sizeof(double));
    plan->flops_per_step =
        (double)md->atoms * (passes * listed * 8 + near * config->potential->flops);
}

static void summarize(const struct md *md, struct plan *plan)
{
    static const char *const THERMOSTATS[] = {"none", "langevin", "nose-hoover"};
    static const char *const BAROSTATS[] = {"", ", barostat iso", ", barostat aniso"};
    const struct md_config *config = &md->config;
    const struct md_stage *stage = md->stage;
    char *motion =
        *stage->name ? text_format("from stage %s of %d", stage->name, config->stage_count)
        : stage->minimizes
            ? text_format("minimised by FIRE%s", BAROSTATS[stage->barostat])
            : text_format("dt = %g, thermostat %s%s%s", stage->dt, THERMOSTATS[stage->thermostat],
                          BAROSTATS[stage->barostat], md_stage_strains(stage) ? ", strained" : "");
    char *elements = text_copy("");
    for (int type = 0; type < config->source.types && config->potential->file_key; type++)
        if (*md_type_name(config, type))
            text_append(&elements, "%s %s", *elements ? "" : " for", md_type_name(config, type));
    snprintf(plan->summary, sizeof plan->summary,
             "%" PRId64 " atoms, %s%.80s with cutoff %g, %s precision, %s", md->atoms,
             config->potential->title, elements, config->cutoff, config->mixed ? "mixed" : "double",
             motion);
    free(elements);
    free(motion);
}

static struct plan md_plan(void *self, int ranks, const struct checkpoint *restart)
{
    struct md *md = self;
    const struct md_config *config = &md->config;
    struct plan plan = {.dims = 3,
                        .step_group = 1,
                        .audit_steps = MD_AUDIT_STEPS,
                        .files = own_files(md->input),
                        .new_averages = md_rdf_begins_anew(md)};
    const bool per_rank = !restart->store && input_is(md->input, "run.scaling", "weak");
    md->copies[0] = md->copies[1] = md->copies[2] = 1;
    if (restart->store) {
        md_saved_copies(restart, md->copies);
    } else if (per_rank) {
        decomposition_choose_ranks(md->input, 3, (const int64_t[3]){1, 1, 1}, "boxes", true, ranks,
                                   md->copies);
    }
    const struct space fitting = lay_out_space(md, restart);
    cells_choose_ranks(&fitting, 3, md->input, "the cutoff and the skin", -1, ranks, plan.ranks);
    md->decomposition = decomposition_create(3, md->space.cells, plan.ranks);
    md->decomposition.loopback = input_integer(md->input, "parallel.loopback");

    for (int axis = 0; axis < 3; axis++)
        plan.shape[axis] = md->copies[axis] * (config->from_file ? 1 : config->lattice.cells[axis]);
    const struct particle_setup setup = md_particle_setup(md);
    const struct box owned = decomposition_box(&md->decomposition, ranks - 1);
    const double held = (double)box_cells(cells_held(&md->space, owned));
    const double per_cell = (double)md->atoms / (double)box_cells(box_of_shape(md->space.cells));
    plan.device_bytes =
        particles_device_bytes(&setup, held, held * per_cell, (double)box_cells(owned) * per_cell);
    plan.work_per_step = 1e-6 * (double)md->atoms;
    model_step(md, &plan);
    plan.single_precision = config->mixed;
    summarize(md, &plan);
    return plan;
}

static void md_start(void *self, const struct checkpoint *restart)
{
    struct md *md = self;
    const struct particle_setup setup = md_particle_setup(md);
    md->particles = particles_create(&md->space, &md->decomposition, &setup);
    md->tables = md_tables_create(&md->config);
    md_tables_set_species(&md->tables, &md->config, md->stage->dt);
    const struct md_control calm = {.halt = GATE_NO_HALT,
                                    .last_step = UINT64_MAX,
                                    .runaway = {UINT64_MAX, UINT64_MAX},
                                    .sum_scale = 1};
    md->ahead = ahead_create(&calm, sizeof calm, MD_CONTROL_AGREED_WORDS);
    md_put_box(md, md->box.length, GATE_NO_HALT);
    md_rdf_create(md);
    if (restart->store)
        md_load(md, restart);
    else
        md_initialize(md);
    free(md->config.file_atoms.items);
    md->config.file_atoms.items = NULL;
}

static double md_share(const void *self)
{
    const struct md *md = self;
    return balance_mean_share(md->particles);
}

static void compute_forces(void *self)
{
    md_compute_forces(self);
}

/* Set-up has already rebuilt the list and computed forces. */
static void md_warm_up(void *self)
{
    overlap_tune(compute_forces, self);
    md_warm_up_audit(self);
}

static double md_imbalance(const void *self)
{
    const struct md *md = self;
    return balance_mean_imbalance(md->particles);
}

static void md_write_files(void *self, const struct folder *folder, bool finished)
{
    struct md *md = self;
    md_rdf_write(md, folder);
    if (finished && input_integer(md->input, "md.write_data"))
        md_write_final_data(md, folder);
}

static struct frame_facts md_frame_facts(const void *self)
{
    const struct md *md = self;
    bool even = true;
    for (int index = 0; index < md->config.stage_count; index++)
        even = even && md->config.stages[index].dt == md->stage->dt;
    return (struct frame_facts){md->config.mass, md->symbols, md->config.source.types,
                                (even ? md->stage->dt : 0) *
                                    (double)input_integer(md->input, "output.snapshot_every")};
}

static void md_destroy(void *self)
{
    struct md *md = self;
    if (md->particles)
        particles_destroy(md->particles);
    md_tables_destroy(&md->tables);
    ahead_destroy(&md->ahead);
    md_rdf_destroy(&md->rdf);
    decomposition_destroy(&md->decomposition);
    md_config_destroy(&md->config);
    free(md);
}

const struct workload md_workload = {
    .name = "md",
    .description = "molecular dynamics with pair, EAM or three-body forces",
    .keys = md_keys,
    .rate_unit = "Matom-steps/s",
    .default_steps = 100,
    .reseeds = true,
    .configure = md_configure,
    .vet_changes = md_vet_changes,
    .plan = md_plan,
    .start = md_start,
    .warm_up = md_warm_up,
    .advance = md_advance,
    .audit = md_audit,
    .time = md_time,
    .milestone = md_milestone,
    .measure = md_measure,
    .digest = md_digest,
    .imbalance = md_imbalance,
    .share = md_share,
    .save = md_save,
    .snapshot = md_snapshot,
    .frame_facts = md_frame_facts,
    .write_files = md_write_files,
    .destroy = md_destroy,
};

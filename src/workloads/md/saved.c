/* The MD workload's part of checkpoints and snapshots. docs/output.md lists the names. */
#include "workloads/md/state.h"

#include "particles/particle_io.h"

static const struct particle_field SAVED_FIELDS[] = {
    {"id", ATOM_LABEL, 1, FIELD_INTEGERS},
    {"velocity", ATOM_VELOCITY, 3, FIELD_REALS},
    {"origin", ATOM_ORIGIN, 3, FIELD_REALS},
    {0},
};

static const struct particle_field SNAPSHOT_FIELDS[] = {
    {"position", PARTICLE_WRAPPED, 3, FIELD_REALS},
    {"image", PARTICLE_WRAPPED_IMAGE, 3, FIELD_INTEGERS},
    {"velocity", ATOM_VELOCITY, 3, FIELD_REALS},
    {"id", ATOM_LABEL, 1, FIELD_INTEGERS},
    {"type", PARTICLE_TYPE, 1, FIELD_FROM_ONE},
    {"potential_energy", ATOM_ENERGY, 1, FIELD_REALS},
    {0},
};

enum { CHAIN_REALS = sizeof(struct chain) / sizeof(double) };

/* What a restart needs to know of the physics before it. */
enum { MARK_DT, MARK_CUTOFF, MARK_SKIN, MARK_THERMOSTAT, MARK_ENERGY, MARKS };

static void take_marks(const struct md *md, double marks[MARKS])
{
    const struct md_config *config = &md->config;
    const struct md_totals totals = md_totals(md, MD_SUSPECT);
    marks[MARK_DT] = config->dt;
    marks[MARK_CUTOFF] = config->cutoff;
    marks[MARK_SKIN] = config->skin;
    marks[MARK_THERMOSTAT] = config->thermostat;
    marks[MARK_ENERGY] = md_conserved_energy(md, &totals);
}

void md_save(const void *self, struct store *checkpoint)
{
    const struct md *md = self;
    const struct md_reference *reference = &md->reference;
    double marks[MARKS];
    take_marks(md, marks);
    source_save(&md->config.source, checkpoint);
    store_put_integers(checkpoint, "copies", md->copies, 3);
    store_put_reals(checkpoint, "marks", marks, MARKS);
    store_put_integers(checkpoint, "list_builds", &md->list_builds, 1);
    store_put_integers(checkpoint, "clock_step", &md->clock_step, 1);
    store_put_reals(checkpoint, "clock_time", &md->clock_time, 1);
    store_put_reals(checkpoint, "chain", (const double *)&md->bath.chain, CHAIN_REALS);
    store_put_integers(checkpoint, "reference_step", &reference->step, 1);
    store_put_reals(checkpoint, "reference_energy", &reference->energy, 1);
    store_put_reals(checkpoint, "reference_kinetic", &reference->kinetic, 1);
    store_put_reals(checkpoint, "reference_momentum", md->bath.momentum, 3);
    md_rdf_save(md, checkpoint);
    particles_save(md->particles, checkpoint, SAVED_FIELDS, md->atoms);
}

void md_saved_copies(const struct checkpoint *checkpoint, int64_t copies[3])
{
    store_get_integers(checkpoint->store, "copies", copies, 3);
}

/* Another back end rounds otherwise. More than that is other physics behind the same keys, such as
 * another table where the checkpoint has no hash. */
static bool has_same_energy(const struct md *md, double saved, struct store *checkpoint)
{
    const double rounding = 1e-4;
    const struct md_totals totals = md_totals(md, MD_SUSPECT);
    const double energy = md_conserved_energy(md, &totals);
    if (fabs(energy - saved) > rounding * (fabs(totals.of[MD_POTENTIAL]) + totals.of[MD_KINETIC]))
        fail(STATUS_BAD_INPUT,
             "the atoms of %s had the energy %.8g, and now have %.8g, though no key has changed. "
             "Put back the potential that they ran with.",
             store_path(checkpoint), saved, energy);
    return energy == saved;
}

void md_load(struct md *md, const struct checkpoint *checkpoint)
{
    struct store *store = checkpoint->store;
    struct md_reference *reference = &md->reference;
    const bool changed = input_problem_changed(md->input);
    double before[MARKS];
    md->step = checkpoint->step;
    store_get_reals(store, "marks", before, MARKS);
    store_get_integers(store, "list_builds", &md->list_builds, 1);
    store_get_integers(store, "clock_step", &md->clock_step, 1);
    store_get_reals(store, "clock_time", &md->clock_time, 1);
    if (before[MARK_THERMOSTAT] == md->config.thermostat && !md->config.draws_velocities)
        store_get_reals(store, "chain", (double *)&md->bath.chain, CHAIN_REALS);
    store_get_integers(store, "reference_step", &reference->step, 1);
    store_get_reals(store, "reference_energy", &reference->energy, 1);
    store_get_reals(store, "reference_kinetic", &reference->kinetic, 1);
    store_get_reals(store, "reference_momentum", md->bath.momentum, 3);
    if (!md_rdf_begins_anew(md))
        md_rdf_load(md, store);
    md_refuse_crowding(md, particles_load(md->particles, store, SAVED_FIELDS, md->atoms));

    if (before[MARK_DT] != md->config.dt) {
        md->clock_step = md->step;
        store_get_reals(store, "time", &md->clock_time, 1);
    }
    if (before[MARK_CUTOFF] != md->config.cutoff || before[MARK_SKIN] != md->config.skin)
        md_rebuild(md);
    if (md->config.draws_velocities)
        md_thermalize(md);
    md_compute_forces(md);
    if (changed || !has_same_energy(md, before[MARK_ENERGY], store))
        md_set_reference(md);
}

struct snapshot_mesh md_snapshot(const void *self, struct store *snapshot)
{
    const struct md *md = self;
    particles_wrap_for_output(md->particles);
    store_put_text(snapshot, "units", md->config.units.name);
    store_put_reals(snapshot, "box_lo", md->space.lo, 3);
    store_put_reals(snapshot, "box_length", md->space.length, 3);
    particles_put(md->particles, snapshot, SNAPSHOT_FIELDS, md->atoms);
    return (struct snapshot_mesh){.particles = true};
}

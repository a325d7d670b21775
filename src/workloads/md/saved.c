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

enum {
    CHAIN_REALS = sizeof(struct chain) / sizeof(double),
    BOX_REALS = sizeof(struct md_box) / sizeof(double),
    FIRE_REALS = sizeof(struct md_fire) / sizeof(double)
};

/* What a restart needs to know of the physics before it. */
enum { MARK_DT, MARK_CUTOFF, MARK_SKIN, MARK_THERMOSTAT, MARK_ENERGY, MARKS };

static void take_marks(const struct md *md, double marks[MARKS])
{
    const struct md_config *config = &md->config;
    const struct md_totals totals = md_totals(md, MD_SUSPECT);
    marks[MARK_DT] = md->stage->dt;
    marks[MARK_CUTOFF] = config->cutoff;
    marks[MARK_SKIN] = config->skin;
    marks[MARK_THERMOSTAT] = md->stage->thermostat;
    marks[MARK_ENERGY] = md_conserved_energy(md, &totals);
}

/* What moves the box and the atoms. If a restart changes that, the stage's motion begins anew. */
enum { DRIVE_MINIMIZES, DRIVE_BAROSTAT, DRIVE_STRAIN_RATE, DRIVES = DRIVE_STRAIN_RATE + 3 };

static void take_drives(const struct md_stage *stage, double drives[DRIVES])
{
    drives[DRIVE_MINIMIZES] = stage->minimizes;
    drives[DRIVE_BAROSTAT] = stage->barostat;
    for (int axis = 0; axis < 3; axis++)
        drives[DRIVE_STRAIN_RATE + axis] = stage->strain_rate[axis];
}

static void save_stage(const struct md *md, struct store *checkpoint)
{
    double drives[DRIVES];
    take_drives(md->stage, drives);
    store_put_text(checkpoint, "stage", md->stage->name);
    store_put_integers(checkpoint, "stage_start", &md->stage_start, 1);
    store_put_reals(checkpoint, "drives", drives, DRIVES);
    store_put_reals(checkpoint, "supplied_energy", &md->bath.supplied, 1);
    store_put_reals(checkpoint, "frame_lo", md->space.lo, 3);
    store_put_reals(checkpoint, "frame_length", md->space.length, 3);
    store_put_reals(checkpoint, "box", (const double *)&md->box, BOX_REALS);
    store_put_reals(checkpoint, "fire", (const double *)&md->fire, FIRE_REALS);
    if (md->cramped)
        store_put_reals(checkpoint, "next_box_length", md->cramped_length, 3);
}

void md_saved_box(struct md *md, const struct checkpoint *checkpoint, double fitting[3])
{
    struct store *store = checkpoint->store;
    if (!store || !store_has_attribute(store, "box"))
        return;
    store_get_reals(store, "frame_lo", md->space.lo, 3);
    store_get_reals(store, "frame_length", md->space.length, 3);
    store_get_reals(store, "box", (double *)&md->box, BOX_REALS);
    double next[3] = {INFINITY, INFINITY, INFINITY};
    if (store_has_attribute(store, "next_box_length") && !input_problem_changed(md->input))
        store_get_reals(store, "next_box_length", next, 3);
    for (int axis = 0; axis < 3; axis++)
        fitting[axis] = fmin(fmin(md->space.length[axis], md->box.length[axis]), next[axis]);
}

/* Returns whether the stage's motion goes on as it was. */
static bool load_stage(struct md *md, struct store *checkpoint, bool *minimized)
{
    double before[DRIVES] = {0}, now[DRIVES];
    if (store_has_attribute(checkpoint, "drives")) {
        store_get_reals(checkpoint, "drives", before, DRIVES);
        store_get_reals(checkpoint, "supplied_energy", &md->bath.supplied, 1);
        store_get_reals(checkpoint, "fire", (double *)&md->fire, FIRE_REALS);
    }
    take_drives(md->stage, now);
    *minimized = before[DRIVE_MINIMIZES] != 0;
    bool same = !md->config.begins_stage;
    for (int drive = 0; drive < DRIVES; drive++)
        same = same && before[drive] == now[drive];
    return same;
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
    save_stage(md, checkpoint);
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
    return energy == saved || (isnan(energy) && isnan(saved));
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
    if (before[MARK_THERMOSTAT] == md->stage->thermostat)
        store_get_reals(store, "chain", (double *)&md->bath.chain, CHAIN_REALS);
    else
        md->box.chain = (struct chain){0};
    store_get_integers(store, "reference_step", &reference->step, 1);
    store_get_reals(store, "reference_energy", &reference->energy, 1);
    store_get_reals(store, "reference_kinetic", &reference->kinetic, 1);
    store_get_reals(store, "reference_momentum", md->bath.momentum, 3);
    md_rdf_load(md, store);
    md_refuse_crowding(md, particles_load(md->particles, store, SAVED_FIELDS, md->atoms));

    if (before[MARK_DT] != md->stage->dt) {
        md->clock_step = md->step;
        store_get_reals(store, "time", &md->clock_time, 1);
    }
    if (before[MARK_CUTOFF] != md->config.cutoff || before[MARK_SKIN] != md->config.skin)
        md_rebuild(md);
    bool minimized;
    if (!load_stage(md, store, &minimized) || md->config.draws_velocities) {
        md_enter_stage(md, md->config.draws_velocities || minimized ||
                               (md->config.begins_stage && md->stage->draws_velocities));
        return;
    }
    md_resume_stage(md);
    if (changed || !has_same_energy(md, before[MARK_ENERGY], store))
        md_set_reference(md);
}

struct snapshot_mesh md_snapshot(const void *self, struct store *snapshot)
{
    const struct md *md = self;
    double lo[3];
    md_wrap_for_output(md, lo);
    store_put_text(snapshot, "units", md->config.units.name);
    store_put_reals(snapshot, "box_lo", lo, 3);
    store_put_reals(snapshot, "box_length", md->box.length, 3);
    particles_put(md->particles, snapshot, SNAPSHOT_FIELDS, md->atoms);
    return (struct snapshot_mesh){.particles = true};
}

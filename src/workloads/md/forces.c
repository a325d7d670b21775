/* Passes over the neighbour list, each with the exchange of ghosts that it needs. */
#include "workloads/md/state.h"

#include "particles/ghosts.h"

struct pass {
    struct md_pairs pairs;
    enum md_pass pass;
    lj_variant *variant;
    md_bonds *bonds;
};

static struct pass pass_of(const struct md *md, enum md_pass pass, struct gate gate)
{
    const struct md_opening next = md_opening(md, gate.stage + 1);
    const bool adds_kinetic = gate.halt && md_has_chain(md) && !md_stage_changes_box(md->stage) &&
                              (pass == MD_PASS_FORCE || pass == MD_PASS_TALLY);
    return (struct pass){
        {.atoms = md_atoms(md),
         .potential = md->tables.potential,
         .tallies = pass == MD_PASS_TALLY || pass == MD_PASS_STRESS,
         .closes = gate.halt && !md->stage->minimizes,
         .sums = adds_kinetic ? next.control->sums : NULL,
         .gate = gate,
         .next = next,
         .histogram = md->rdf.histogram},
        pass,
        md->variant && pass != MD_PASS_HISTOGRAM ? md->variant->lj[md->config.mixed] : NULL,
        md->config.potential->bonds[md->config.mixed]};
}

static void run_rows(void *context, int64_t first_row, int64_t rows, enum stream stream)
{
    struct pass *pass = context;
    pass->pairs.first_row = (int32_t)first_row;
    if (pass->variant)
        pass->variant(&pass->pairs, rows, stream);
    else
        (pass->pairs.potential.mixed ? md_pairs_mixed : md_pairs_double)(&pass->pairs, pass->pass,
                                                                         rows, stream);
}

static void run_bonds(void *context, int64_t first_row, int64_t rows, enum stream stream)
{
    struct pass *pass = context;
    pass->pairs.first_row = (int32_t)first_row;
    pass->bonds(&pass->pairs, rows, stream);
}

/* Whether the list is stale travels with the positions, so those go on the word of the step before.
 */
static void sweep_positions(struct md *md, struct pass pass,
                            void (*update)(void *, int64_t, int64_t, enum stream))
{
    const struct gate gate = pass.pairs.gate;
    const bool watches = gate.halt && md->config.rebuild_every == 0;
    ghosts_sweep(
        md->particles,
        &(struct ghost_sweep){.columns = md->config.mixed ? COLUMNS(PARTICLE_POINT, 1)
                                                          : COLUMNS(PARTICLE_POSITION, 3),
                              .update = update,
                              .context = &pass,
                              .gate = {gate.halt, gate.stage - 1},
                              .along = watches ? ahead_agreement(&md->ahead, gate.stage) : NULL});
}

void md_sweep_forces(struct md *md, enum md_pass kind, struct gate gate)
{
    struct pass pass = pass_of(md, kind, gate);
    switch (md->config.potential->pattern) {
    case PATTERN_PAIRS:
        sweep_positions(md, pass, run_rows);
        break;
    case PATTERN_EMBEDDED:
        sweep_positions(
            md,
            pass_of(md,
                    md_stage_changes_box(md->stage) ? MD_PASS_STRETCHED_DENSITY : MD_PASS_DENSITY,
                    gate),
            run_rows);
        ghosts_sweep(md->particles, &(struct ghost_sweep){.columns = COLUMNS(ATOM_SLOPE, 1),
                                                          .update = run_rows,
                                                          .context = &pass,
                                                          .gate = gate});
        break;
    case PATTERN_BONDS:
        md_clear_force_sums(&pass.pairs.atoms);
        sweep_positions(md, pass, run_bonds);
        ghosts_return(md->particles, ATOM_FORCE_SUM, gate);
        md_take_force_sums(&pass.pairs, kind);
        break;
    }
}

enum md_pass md_storing_pass(const struct md *md, bool goes_on)
{
    return !goes_on                          ? MD_PASS_TALLY
           : md_stage_changes_box(md->stage) ? MD_PASS_STRESS
                                             : MD_PASS_FORCE;
}

void md_kick(const struct md *md, struct gate gate)
{
    const struct pass pass = pass_of(md, MD_PASS_FORCE, gate);
    md_close_step(&pass.pairs.atoms, gate);
    if (pass.pairs.sums)
        md_add_kinetic(&pass.pairs, md->particles->owned, STREAM_MAIN);
}

void md_compute_forces(struct md *md)
{
    md_sweep_forces(md, MD_PASS_TALLY, (struct gate){0});
}

void md_count_pairs(struct md *md, struct gate gate)
{
    struct pass pass = pass_of(md, MD_PASS_HISTOGRAM, gate);
    run_rows(&pass, 0, md->particles->owned, STREAM_MAIN);
    md->rdf.samples++;
}

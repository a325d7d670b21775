/* Passes over the neighbour list, one thread per atom. Every pair is computed from both ends, so no
 * thread writes to another's atom, and each sum has one fixed order. */
#include "md_row.h"
#include "row_reader.h"

#ifdef EACH_HAS_LANES
#include "eam_runs.h"
#else
/* What apply_force() reads then comes from memory while the pairs are summed. */
KERNEL_INLINE void announce_step(const struct md_pairs *job, struct pass_kind kind, int32_t i)
{
    const struct md_atoms *atoms = &job->atoms;
    const bool moves = kind.pass == MD_PASS_CONTINUE;
    for (int axis = 0; axis < 3 && !is_density(kind); axis++) {
        read_soon(atoms->velocity[axis] + i);
        if (moves && sizeof(real) < sizeof(double))
            read_soon(atoms->view.position[axis] + i);
        if (moves && job->next.stale_squared > 0)
            read_soon(atoms->view.anchor[axis] + i);
    }
}

KERNEL_INLINE void add_row(const struct md_pairs *job, struct pass_kind kind, int32_t row,
                           const struct row_atom *centre, bool by_texture, struct atom_sums *sums)
{
    for (struct row_reader reader = row_open(&job->atoms.list, row); reader.left > 0;) {
        const struct quad quad = row_next(&reader);
        add_quad(job, kind, centre, &quad, by_texture, sums);
    }
}
#endif

#ifdef EACH_HAS_TEAMS
#include "md_teams.h"
#else
#define RAN_IN_TEAMS(...) false
#endif

KERNEL_INLINE void visit_row(const struct md_pairs *job, int32_t item, struct pass_kind kind)
{
    const int32_t row = job->first_row + item;
    const struct row_atom centre = atom_of_row(job, kind, row);
    struct atom_sums sums = no_sums();
    if (gate_is_closed(job->gate))
        return;
#ifdef EACH_HAS_LANES
    if (kind.eam)
        add_eam_row(job, kind, row, &centre, &sums);
    else
        add_row_in_lanes(job, kind, row, &centre.at, &centre.stretch, &sums);
#else
    announce_step(job, kind, centre.i);
    /* In mixed precision a neighbour is one load, which a texture only slows. */
    if (sizeof(real) == sizeof(double) && sites_have_texture(&job->atoms.view))
        add_row(job, kind, row, &centre, true, &sums);
    else
        add_row(job, kind, row, &centre, false, &sums);
#endif
    finish_row(job, kind, &centre, &sums);
}

KERNEL_INLINE void count_pairs(const struct md_pairs *job, int32_t item)
{
    const struct neighbours *list = &job->atoms.list;
    const struct md_histogram *histogram = &job->histogram;
    const int32_t row = job->first_row + item, i = list->owned[row];
    const int types = histogram->types;
    const site centre = site_of(&job->atoms.view, i, true);
    const int of_centre = row % MD_COUNTER_COPIES * types + (types > 1 ? centre.type : 0);
    const struct stretch stretch = stretch_of(job, true);
    const real per_length = (real)(histogram->bins / histogram->range);
    if (gate_is_closed(job->gate))
        return;

    for (int k = 0; k < neighbour_count(list, row); k++) {
        const int32_t j = neighbour_at(list, row, k);
        const site other = site_of(&job->atoms.view, j, true);
        real apart[3];
        const real bin =
            real_sqrt(separate_truly(&job->atoms.view, &stretch, &centre, &other, apart)) *
            per_length;
        const int pair = of_centre * types + (types > 1 ? other.type : 0);
        if (j != i && bin < (real)histogram->bins)
            atomic_add(&histogram->counts[pair * histogram->bins + (int)bin], 1);
    }
}

/* A kernel for one type, with the `blocks` that were fastest on an H200, and one for several. */
#define DEFINE_PASS(name, pass, eam, blocks)                                                       \
    KERNEL_INLINE void name##_one_type(const struct md_pairs *job, int32_t item)                   \
    {                                                                                              \
        const struct pass_kind kind = {pass, eam, false};                                          \
        visit_row(job, item, kind);                                                                \
    }                                                                                              \
    KERNEL_INLINE void name##_typed(const struct md_pairs *job, int32_t item)                      \
    {                                                                                              \
        const struct pass_kind kind = {pass, eam, true};                                           \
        visit_row(job, item, kind);                                                                \
    }                                                                                              \
    static void name(const struct md_pairs *job, int64_t rows, enum stream stream)                 \
    {                                                                                              \
        const bool typed = job->potential.types > 1;                                               \
        if ((typed && RAN_IN_TEAMS(pass, eam, true, job, rows, stream)) ||                         \
            (!typed && RAN_IN_TEAMS(pass, eam, false, job, rows, stream)))                         \
            return;                                                                                \
        if (typed)                                                                                 \
            FOR_EACH(name##_typed, job, rows, stream);                                             \
        else                                                                                       \
            FOR_EACH_TUNED(blocks, name##_one_type, job, rows, stream);                            \
        if (job->sums)                                                                             \
            md_add_kinetic(job, rows, stream);                                                     \
    }

DEFINE_PASS(lj_force, MD_PASS_FORCE, false, 7)
DEFINE_PASS(lj_tally, MD_PASS_TALLY, false, 0)
DEFINE_PASS(lj_continue, MD_PASS_CONTINUE, false, 7)
DEFINE_PASS(lj_stress, MD_PASS_STRESS, false, 0)
DEFINE_PASS(eam_densities, MD_PASS_DENSITY, true, 0)
DEFINE_PASS(eam_force, MD_PASS_FORCE, true, 1)
DEFINE_PASS(eam_tally, MD_PASS_TALLY, true, 0)
DEFINE_PASS(eam_continue, MD_PASS_CONTINUE, true, 1)
DEFINE_PASS(eam_stretched_densities, MD_PASS_STRETCHED_DENSITY, true, 0)
DEFINE_PASS(eam_stress, MD_PASS_STRESS, true, 0)

/* These forces are so cheap that a second pass over the velocities would show. */
KERNEL_INLINE void lj_force_and_kinetic(const struct md_pairs *job, int32_t item, uint64_t sums[])
{
    lj_force_one_type(job, item);
    add_kinetic(job, item, sums);
}

DEFINE_SUM_TUNED(7, lj_force_with_sum, lj_force_and_kinetic, struct md_pairs, MD_KINETIC_WORDS)

void IN_PRECISION(md_pairs)(const struct md_pairs *job, enum md_pass pass, int64_t rows,
                            enum stream stream)
{
    const bool lj = job->potential.formula == MD_LENNARD_JONES;
    switch (pass) {
    case MD_PASS_DENSITY:
        eam_densities(job, rows, stream);
        break;
    case MD_PASS_FORCE:
        if (!lj || !job->sums || job->potential.types > 1)
            (lj ? lj_force : eam_force)(job, rows, stream);
        else if (!RAN_IN_TEAMS(MD_PASS_FORCE, false, false, job, rows, stream))
            lj_force_with_sum(job, rows, stream);
        break;
    case MD_PASS_TALLY:
        (lj ? lj_tally : eam_tally)(job, rows, stream);
        break;
    case MD_PASS_CONTINUE:
        (lj ? lj_continue : eam_continue)(job, rows, stream);
        break;
    case MD_PASS_STRETCHED_DENSITY:
        eam_stretched_densities(job, rows, stream);
        break;
    case MD_PASS_STRESS:
        (lj ? lj_stress : eam_stress)(job, rows, stream);
        break;
    case MD_PASS_HISTOGRAM:
        FOR_EACH(count_pairs, job, rows, stream);
        break;
    }
}

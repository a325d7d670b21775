/* An MD run, as the parts of this workload share it. */
#pragma once

#include "parallel/ahead.h"
#include "particles/totals.h"
#include "workloads/md/tables.h"
#include "workloads/variant.h"
#include "workloads/workload.h"

/* The members of struct md_atoms. */
enum {
    ATOM_LABEL = PARTICLE_FIRST_FREE,
    ATOM_VELOCITY,
    ATOM_ORIGIN = ATOM_VELOCITY + 3,
    ATOM_FORCE = ATOM_ORIGIN + 3,
    ATOM_ENERGY = ATOM_FORCE + 3,
    ATOM_VIRIAL,
    /* It borrows the shear virials' columns, which are read only after a batch's last step. */
    ATOM_NEXT_POSITION = ATOM_VIRIAL + 3,
    ATOM_NEXT_POINT = ATOM_VIRIAL + TENSOR,
    ATOM_CUT_ENERGY,
    ATOM_SLOPE,
    ATOM_FORCE_SUM
};

/* What should stay as it is. It is of the start of the stage, or of the latest restart that changed
 * the physics. */
struct md_reference {
    int64_t step;
    double energy, kinetic;
};

/* The radial distribution function's samples. */
struct md_rdf {
    struct md_histogram histogram;
    struct buffer counts;
    int64_t every, start, samples;
    int earlier_count;
    struct earlier_rdf {
        char name[MD_STAGE_NAME_BYTES];
        double *g;
    } earlier[MD_MAX_STAGES]; /* of the stages that are over, the latest last */
};

struct md {
    const struct input *input;
    struct md_config config;
    int64_t copies[3]; /* of the source; more than one under weak scaling */
    int64_t atoms;
    struct space space; /* the frame: see struct md_stretch */
    struct decomposition decomposition;

    struct particles *particles;
    struct md_tables tables;
    const struct variant *variant;
    struct ahead ahead; /* with a struct md_control */

    int64_t step, list_builds;
    int64_t clock_step; /* from which dt has been what it is */
    double clock_time;
    const struct md_stage *stage;
    int64_t stage_start;
    struct md_bath bath;
    struct md_box box;
    bool cramped; /* the next step would make the box too small, with these lengths */
    double cramped_length[3];
    struct md_fire fire;
    struct md_reference reference;
    struct md_rdf rdf;
    const char *symbols[MD_MAX_TYPES]; /* chemical ones; may be empty */
    char msd_names[MD_MAX_TYPES][16];
};

/* atoms.c */
struct particle_setup md_particle_setup(const struct md *md);
struct md_atoms md_atoms(const struct md *md);
struct md_opening md_opening(const struct md *md, uint64_t step);
double md_longest_move(const struct md *md);

/* End the run if a rebuild has returned an index. */
void md_refuse_crowding(const struct md *md, int64_t crowded);

/* initial.c: make the atoms of step 0, and list their neighbours. */
void md_initialize(struct md *md);

/* stages.c. Each makes ready for the steps of md->stage. */
void md_enter_stage(struct md *md, bool draws_velocities);
void md_enter_next_stage_if_due(struct md *md);
void md_resume_stage(struct md *md);

int64_t md_advance(void *self, int64_t steps, double end_time);
double md_time(const void *self);
enum milestone md_milestone(const void *self);

/* box.c. A new frame must be followed by a rebuild, as in md_rebuild(). */
void md_take_frame(struct md *md, const double length[3]);
void md_rebuild(struct md *md);
void md_put_box(const struct md *md, const double length[3], uint64_t step);
struct md_frame md_frame(const struct md *md);
bool md_is_stretched(const struct md *md);
struct md_tail md_tail_of_box(const struct md *md);
double md_tail_times_volume(const struct md *md); /* its virial */
void md_note_cramped(struct md *md, const double length[3]);

/* Fill the wrapped columns with the true positions, and give the true box's corner. */
void md_wrap_for_output(const struct md *md, double lo[3]);

static inline double md_volume(const struct md *md)
{
    return md->box.length[0] * md->box.length[1] * md->box.length[2];
}

static inline bool md_barostat_holds(const struct md_stage *stage, int axis)
{
    return stage->barostat != BAROSTAT_NONE && stage->strain_rate[axis] == 0;
}

/* forces.c. A pass with a gate closes that step, and one without is part of none. */
void md_sweep_forces(struct md *md, enum md_pass kind, struct gate gate);
enum md_pass md_storing_pass(const struct md *md, bool goes_on); /* the last gives energies too */
void md_kick(const struct md *md, struct gate gate); /* which only the tuned passes do themselves */
void md_compute_forces(struct md *md);               /* and the energies, without taking a step */
void md_count_pairs(struct md *md, struct gate gate);

/* bursts.c. A step starts with its forces, since the move before them decides whether the list is
 * stale. If it goes on, it ends with the next step's move. The caller makes the first move. */
typedef void md_step_function(struct md *md, struct gate gate, bool goes_on);
void md_run_steps(struct md *md, md_step_function *take, int64_t last);

/* step.c and fire.c: the two methods. Each takes steps up to `last`, or fewer. */
void md_integrate(struct md *md, int64_t last);
void md_minimize(struct md *md, int64_t last);
void md_resume_minimizer(struct md *md); /* from md->fire and the stored forces */
bool md_has_minimized(const struct md *md);

/* baths.c */
double md_freedoms(const struct md *md);
double md_temperature_in(const struct md *md, int64_t step); /* the thermostat's */
struct md_thermostat_action md_thermostat_action(const struct md *md, int64_t step);
struct chain_settings md_chain_settings(const struct md *md, int64_t step);
struct md_barostat md_barostat(const struct md *md, int64_t step);
void md_begin_baths(struct md *md);
void md_step_baths(struct md *md, uint64_t step, bool opens_next);
void md_end_baths(struct md *md);

static inline bool md_has_chain(const struct md *md)
{
    return md->stage->thermostat == THERMOSTAT_NOSE_HOOVER;
}

/* Whether a chain or the box scales the velocities between two steps. */
static inline bool md_has_baths(const struct md *md)
{
    return md_has_chain(md) || (md_stage_changes_box(md->stage) && !md->stage->minimizes);
}

static inline bool md_samples_pairs(const struct md *md, int64_t step)
{
    return md->rdf.every > 0 && step % md->rdf.every == 0 && step >= md->rdf.start &&
           !md->stage->minimizes;
}

/* As of the latest step. */
static inline const struct md_control *md_control(const struct md *md)
{
    return md->ahead.host.data;
}

static inline void md_fetch_control(struct md *md)
{
    buffer_download(md->ahead.host.data, &md->ahead.device);
}

/* sums.c. All are collective. */
struct md_totals {
    double of[MD_QUANTITIES];
    double max_force;
    int64_t not_finite;
};

/* The first `quantities`, exactly. */
struct md_totals md_totals(const struct md *md, int quantities);

/* The box, with the virial and twice the kinetic energy along each axis summed afresh. */
struct md_box md_box_with_stresses(const struct md *md);

/* Of the squares, as seen from the displacement `centre`. */
void md_displacements_by_type(const struct md *md, const double centre[3], double sums[]);

/* The label of the fastest atom, or else of the first that is not finite. */
double md_suspect(const struct md *md, bool all_finite);

/* NaN under the Langevin thermostat, which conserves none. The minimiser lowers it. */
double md_conserved_energy(const struct md *md, const struct md_totals *totals);

double md_total_mass(const struct md *md); /* of the atoms that are not frozen */
void md_set_reference(struct md *md);

/* measure.c and checks.c */
void md_measure(const void *self, struct measurement *measurement);
uint64_t md_digest(const void *self);
void md_check(const struct md *md, const struct md_totals *totals, int64_t atoms,
              struct measurement *measurement);

/* audit.c */
void md_warm_up_audit(struct md *md);
int64_t md_audit(void *self, int64_t steps, double end_time, struct audit *audit);

/* audit_box.c. Both are collective, and for a whole step. */
struct md_baths_state {
    int64_t step;
    struct chain chain;
    struct md_box box;
    double size; /* of the terms of its sums, all together */
};

struct md_baths_state md_baths_state(const struct md *md);
void md_audit_box(const struct md *md, const struct md_baths_state *before, struct audit *audit);

/* rdf.c */
void md_rdf_create(struct md *md);
void md_rdf_destroy(struct md_rdf *rdf);
void md_rdf_end_stage(struct md *md);
void md_rdf_save(const struct md *md, struct store *checkpoint);
bool md_rdf_begins_anew(const struct md *md); /* at a restart */
void md_rdf_load(struct md *md, struct store *checkpoint);
void md_rdf_write(struct md *md, const struct folder *folder);

/* saved.c */
void md_save(const void *self, struct store *checkpoint);
void md_load(struct md *md, const struct checkpoint *checkpoint);
void md_saved_copies(const struct checkpoint *checkpoint, int64_t copies[3]);

/* Set the frame and the box, if the checkpoint has them, and the lengths that must fit the ranks.
 */
void md_saved_box(struct md *md, const struct checkpoint *checkpoint, double fitting[3]);
struct snapshot_mesh md_snapshot(const void *self, struct store *snapshot);

/* final_data.c */
void md_write_final_data(struct md *md, const struct folder *folder);

static inline int64_t md_copy_count(const struct md *md)
{
    return box_cells(box_of_shape(md->copies));
}

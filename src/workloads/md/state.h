/* An MD run, as the parts of this workload share it. */
#pragma once

#include "parallel/ahead.h"
#include "particles/particles.h"
#include "workloads/md/tables.h"
#include "workloads/variant.h"
#include "workloads/workload.h"

/* The members of struct md_atoms. */
enum {
    ATOM_LABEL = PARTICLE_FIRST_FREE,
    ATOM_VELOCITY,
    ATOM_ORIGIN = ATOM_VELOCITY + 3,
    ATOM_FORCE = ATOM_ORIGIN + 3,
    ATOM_NEXT_POSITION = ATOM_FORCE + 3,
    ATOM_NEXT_POINT = ATOM_NEXT_POSITION + 3,
    ATOM_ENERGY,
    ATOM_VIRIAL,
    ATOM_CUT_ENERGY = ATOM_VIRIAL + TENSOR,
    ATOM_SLOPE,
    ATOM_FORCE_SUM
};

/* What should stay as it is. It is of step 0, or of the latest restart that changed the physics. */
struct md_reference {
    int64_t step;
    double energy, kinetic;
};

/* The radial distribution function's samples. */
struct md_rdf {
    struct md_histogram histogram;
    struct buffer counts;
    int64_t every, start, samples;
};

struct md {
    const struct input *input;
    struct md_config config;
    int64_t copies[3]; /* of the source; more than one under weak scaling */
    int64_t atoms;
    struct space space;
    struct decomposition decomposition;

    struct particles *particles;
    struct md_tables tables;
    const struct variant *variant;
    struct ahead ahead; /* with a struct md_control */

    int64_t step, list_builds;
    int64_t clock_step; /* from which dt has been what it is */
    double clock_time;
    struct md_bath bath;
    struct md_reference reference;
    struct md_rdf rdf;
};

/* atoms.c */
struct particle_setup md_particle_setup(const struct md *md);
struct md_atoms md_atoms(const struct md *md);

/* End the run if a rebuild has returned an index. */
void md_refuse_crowding(const struct md *md, int64_t crowded);

/* initial.c: make the atoms of step 0, and list their neighbours. */
void md_initialize(struct md *md);

/* Draw velocities with no net momentum, and exactly at the temperature. */
void md_thermalize(struct md *md);

/* forces.c. A pass with a gate closes that step, and one without is part of none. */
void md_sweep_forces(struct md *md, enum md_pass kind, struct gate gate);
void md_kick(const struct md *md, struct gate gate); /* which only the tuned passes do themselves */
void md_compute_forces(struct md *md);               /* and the energies, without taking a step */
void md_count_pairs(struct md *md, struct gate gate);

/* motion.c */
struct md_opening md_opening(const struct md *md, uint64_t step);
void md_kick_and_drift(struct md *md, uint64_t step);
void md_take_next_positions(struct md *md);
double md_freedoms(const struct md *md);
struct chain_settings md_chain_settings(const struct md *md);
void md_begin_thermostat(struct md *md);
void md_thermostat(struct md *md, uint64_t step, bool opens_next);
void md_end_thermostat(struct md *md);
double md_longest_move(const struct md *md);

/* step.c */
void md_rebuild(struct md *md);
int64_t md_advance(void *self, int64_t steps, double end_time);
double md_time(const void *self);

static inline bool md_has_chain(const struct md *md)
{
    return md->config.thermostat == THERMOSTAT_NOSE_HOOVER;
}

/* As of the latest step. */
static inline const struct md_control *md_control(const struct md *md)
{
    return md->ahead.host.data;
}

/* measure.c. All are collective. */
struct md_totals {
    double of[MD_QUANTITIES];
    double max_force;
    int64_t not_finite;
};

/* The first `quantities`, exactly. */
struct md_totals md_totals(const struct md *md, int quantities);

/* NaN under the Langevin thermostat, which conserves none. */
double md_conserved_energy(const struct md *md, const struct md_totals *totals);

double md_total_mass(const struct md *md);
void md_set_reference(struct md *md);
void md_measure(const void *self, struct measurement *measurement);
uint64_t md_digest(const void *self);

/* audit.c */
void md_warm_up_audit(struct md *md);
int64_t md_audit(void *self, int64_t steps, double end_time, struct audit *audit);

/* rdf.c */
void md_rdf_create(struct md *md);
void md_rdf_save(const struct md *md, struct store *checkpoint);
bool md_rdf_begins_anew(const struct md *md); /* at a restart */
void md_rdf_load(struct md *md, struct store *checkpoint);
void md_rdf_write(struct md *md, const struct folder *folder);

/* saved.c */
void md_save(const void *self, struct store *checkpoint);
void md_load(struct md *md, const struct checkpoint *checkpoint);
void md_saved_copies(const struct checkpoint *checkpoint, int64_t copies[3]);
struct snapshot_mesh md_snapshot(const void *self, struct store *snapshot);

/* final_data.c */
void md_write_final_data(struct md *md, const struct folder *folder);

static inline int64_t md_copy_count(const struct md *md)
{
    return box_cells(box_of_shape(md->copies));
}

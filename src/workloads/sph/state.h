/* An SPH run, as the parts of this workload share it. Functions are collective. */
#pragma once

#include "parallel/ahead.h"
#include "particles/particles.h"
#include "workloads/sph/config.h"
#include "workloads/workload.h"

/* The members of struct sph_particles, and of struct sph_display. */
enum {
    FLOW_VELOCITY = PARTICLE_FIRST_FREE,
    FLOW_DENSITY = FLOW_VELOCITY + 3,
    FLOW_PACKED,
    FLOW_RATE,
    FLOW_EARLIER_RATE = FLOW_RATE + SPH_RATES,
    FLOW_SHIFT = FLOW_EARLIER_RATE + SPH_RATES,
    FLOW_PRESSURE = FLOW_SHIFT + 3,
    FLOW_KIND,
    FLOW_RANK
};

enum { SPH_MAX_PROBES = 200 };

struct probe {
    char *name;
    struct sph_probe place;
    struct buffer factors; /* of the place */
    bool is_elevation;     /* a height, less that at rest */
    double at_rest;
};

/* The solids in device memory. The last table is the tank's. */
struct bodies {
    struct sph_solids view;
    struct buffer solids, sums, runs[SCENE_MAX_SHAPES + 1], tables[SCENE_MAX_SHAPES + 1];
};

enum { OBSTACLE_COLUMNS = 2 * SPH_FREEDOMS };

struct loads {
    char *names[SCENE_MAX_SHAPES][OBSTACLE_COLUMNS]; /* NULL for a column that is not there */
    struct buffer tally;                             /* zeros, unless a step is being weighed */
    bool weighs;                                     /* the step under way */
    int64_t balances, unbalanced;                    /* steps of this job */
};

struct sph {
    const struct input *input;
    struct sph_config config;
    struct probe probes[SPH_MAX_PROBES];
    int probe_count;
    int64_t total, fluid; /* particles at step 0, over all copies */
    struct space space;
    struct decomposition decomposition;
    double ceiling; /* the top of the space over an open tank; infinite for a closed one */

    struct particles *particles;
    struct sph_kernels kernels;
    struct sph_solid_kernels solid_kernels;
    struct sph_forcing forcing; /* with its table in device memory */
    struct bodies bodies;
    struct loads loads;
    struct ahead ahead; /* with a struct sph_control */
    uint64_t stages;    /* of this job; the gates count them from 1 */

    int64_t step, list_builds;
    struct sph_clock clock;
    bool faulty;

    int64_t job_steps;
    int64_t job_fluid_steps; /* the fluid particles that those steps moved, over all ranks */
};

/* columns.c. These are not collective. */
struct particle_setup sph_particle_setup(const struct sph *sph);
struct sph_particles sph_particles(const struct sph *sph);
struct sph_pass sph_pass(const struct sph *sph, struct gate gate);
column_set sph_flow_columns(const struct sph *sph); /* what neighbours read, besides the place */

/* initial.c: make the particles of step 0. */
void sph_initialize(struct sph *sph);

/* ceiling.c: make the space reach at least this high. A rebuild must follow. */
void sph_raise_ceiling(struct sph *sph, double ceiling);

/* stage.c: the parts of a stage. */
void sph_sweep(struct sph *sph, enum row_role rows, struct gate gate);
void sph_drive(struct sph *sph, struct gate gate);
void sph_move_particles(struct sph *sph, enum sph_stage stage, struct gate gate);
struct sph_timing sph_timing(const struct sph *sph);

/* step.c. After a rebuild that returned `crowded`: get the particles ready for a step. */
void sph_settle(struct sph *sph, int64_t crowded);
void sph_rebuild(struct sph *sph);
int64_t sph_advance(void *self, int64_t steps, double end_time);
double sph_next_dt(const struct sph *sph);
struct sph_extremes sph_read_extremes(const struct sph *sph); /* this rank's, now */

/* bodies.c. Fetching gives the obstacles as they are now, which the caller frees. */
void sph_bodies_vet_changes(const void *self, const struct checkpoint *restart);
void sph_bodies_start(struct sph *sph, const struct checkpoint *restart);
void sph_bodies_destroy(struct sph *sph);
void sph_bodies_label(struct sph *sph, bool at_start);
void sph_bodies_meet_fluid(struct sph *sph, struct gate gate);
void sph_bodies_move(struct sph *sph, const struct sph_move *move);
struct sph_solid *sph_bodies_fetch(const struct sph *sph);
void sph_bodies_save(const struct sph *sph, struct store *checkpoint);

/* loads.c. A step whose stages have been weighed must then be balanced. */
void sph_loads_name(struct sph *sph);
bool sph_loads_have_column(const struct sph *sph, const char *name);
void sph_loads_start(struct sph *sph);
void sph_loads_destroy(struct sph *sph);
void sph_loads_observe(const struct sph *sph, struct measurement *measurement);
void sph_loads_weigh_stage(struct sph *sph, struct gate gate);
void sph_loads_balance(struct sph *sph);
void sph_loads_check(const struct sph *sph, struct measurement *measurement);

/* audit.c */
void sph_warm_up_audit(struct sph *sph);
int64_t sph_audit(void *self, int64_t steps, double end_time, struct audit *audit);

/* measure.c */
void sph_measure(const void *self, struct measurement *measurement);
uint64_t sph_digest(const void *self);
bool sph_is_observable(const char *name);

/* probes.c */
void sph_probes_read(struct sph *sph, struct input *input, bool (*is_taken)(const char *name));
void sph_probes_start(struct sph *sph);
void sph_probes_destroy(struct sph *sph);
void sph_probes_observe(const struct sph *sph, struct measurement *measurement);

/* saved.c */
void sph_save(const void *self, struct store *checkpoint);
void sph_load(struct sph *sph, const struct checkpoint *checkpoint);
struct snapshot_mesh sph_snapshot(const void *self, struct store *snapshot);

/* The input of an MD run, checked and with its defaults worked out. */
#pragma once

#include "base/input_changes.h"
#include "io/checkpoint.h"
#include "workloads/md/data_file.h"
#include "workloads/md/eam_file.h"
#include "workloads/md/potential.h"
#include "workloads/md/triplet_file.h"

extern const struct key md_keys[];

struct md_units {
    const char *name;
    double boltzmann;
    double mass_to_energy; /* mass * velocity^2 in the unit of energy */
    double to_pressure;    /* energy / volume in the unit of pressure */
};

enum thermostat { THERMOSTAT_NONE, THERMOSTAT_LANGEVIN, THERMOSTAT_NOSE_HOOVER };

enum barostat { BAROSTAT_NONE, BAROSTAT_ISO, BAROSTAT_ANISO };

enum { MD_MAX_STAGES = 100, MD_STAGE_NAME_BYTES = 41 };

/* What steers the atoms for some steps. A run without [stage.NAME] is one nameless stage. */
struct md_stage {
    char name[MD_STAGE_NAME_BYTES];
    int64_t steps;      /* INT64_MAX for the nameless one */
    int64_t ramp_steps; /* 0 without a ramp */
    double dt;
    bool draws_velocities;
    enum thermostat thermostat;
    double temperature, temperature_end, damping;
    enum barostat barostat;
    double pressure, pressure_damping, strain_rate[3];
    bool minimizes;
    double force_tolerance;
};

static inline bool md_stage_strains(const struct md_stage *stage)
{
    return stage->strain_rate[0] != 0 || stage->strain_rate[1] != 0 || stage->strain_rate[2] != 0;
}

static inline bool md_stage_changes_box(const struct md_stage *stage)
{
    return stage->barostat != BAROSTAT_NONE || md_stage_strains(stage);
}

struct md_config {
    struct md_units units;
    bool mixed;

    struct md_source source;
    bool from_file;
    struct data_atoms file_atoms; /* until they are on the device */
    struct md_lattice lattice;    /* without its part */
    double mass[MD_MAX_TYPES];
    bool frozen[MD_MAX_TYPES];
    int64_t frozen_atoms; /* in the source */

    const struct md_model *potential;
    struct md_elements elements; /* of its file */
    int element[MD_MAX_TYPES];
    struct eam_file eam;
    struct triplet_file triplets;
    void (*derive_triplet)(const struct triplet_file *file, const int element[3], double numbers[]);
    struct lj_pair pair[MD_MAX_TYPES][MD_MAX_TYPES];
    bool shift, tail_correction;
    double cutoff; /* the longest */

    double skin;
    int64_t rebuild_every;
    bool draws_velocities; /* as this job starts */
    uint32_t seed;

    struct md_stage stages[MD_MAX_STAGES];
    int stage_count;
    int first_stage;     /* of this job */
    int64_t stage_start; /* the step before that stage's first */
    bool begins_stage;   /* the checkpoint was in another, or there is none */
};

/* Collective. */
void md_config_read(struct md_config *config, struct input *input,
                    const struct checkpoint *restart);
void md_config_destroy(struct md_config *config);

/* The key's value. One that the user left out is resolved to `fallback`; with NaN it is refused,
 * for a lack of `needed_for`. */
double md_real_or(struct input *input, const char *key, double fallback, const char *needed_for);

/* To six digits, as LAMMPS writes them. */
bool md_agree(double a, double b);

/* Whether the user gave the key, and gave it this value. */
bool md_key_is(const struct input *input, const char *key, double value);

/* The key that a stage's section sets, or else [md]'s of that name. */
const char *md_stage_key(const struct input *input, const char *section, const char *name);

/* Each md_*_exclude() is for a run without that part. It applies input_exclude() to the part's
 * keys, except those that agree with what runs. */

/* lattice.c: how many types the input names, and the source that the lattice keys describe. */
int md_lattice_types(const struct input *input);
void md_lattice_read(struct md_config *config, struct input *input);
void md_lattice_exclude(const struct md_config *config, struct input *input);

/* lennard_jones.c: the coefficients of all pairs, and the cutoff. */
void md_lennard_jones_read(struct md_config *config, struct input *input,
                           const struct checkpoint *restart);
void md_lennard_jones_exclude(const struct md_config *config, struct input *input);

/* The energy and the virial from beyond the cutoff, for `copies` of the source in one box. */
struct md_tail {
    double energy, virial;
};

struct md_tail md_lennard_jones_tail(const struct md_config *config, double copies, double volume);

/* eam.c: the table, its cutoff, and each type's element. */
void md_eam_read(struct md_config *config, struct input *input, const struct checkpoint *restart);
void md_eam_exclude(const struct md_config *config, struct input *input);

/* three_body.c: the file, each type's element, and the cutoff among those. */
void md_stillinger_weber_read(struct md_config *config, struct input *input,
                              const struct checkpoint *restart);
void md_tersoff_read(struct md_config *config, struct input *input,
                     const struct checkpoint *restart);
void md_triplets_exclude(const struct md_config *config, struct input *input);

/* elements.c: a type's element, and then its mass in an EAM table. Each refuses a data file that
 * says otherwise. */
int md_element_of(const struct md_config *config, const struct input *input, int type);
double md_eam_mass(const struct md_config *config, const struct input *input, int type);

/* For the other potentials: its mass in the data file, or NaN. Where its element has a known
 * weight, neither a placeholder counts, nor the mass of an element that it replaces. */
double md_mass_of_source(const struct md_config *config, int type);

/* Its element's name, or else the one in the data file. May be empty. */
const char *md_type_name(const struct md_config *config, int type);

/* Runs of format 1 chose by neither a data file's masses nor names that the table lacks. Drop those
 * from the source, so that such a run keeps its elements in all later jobs. */
void md_eam_forget_unused(struct md_config *config);

/* stage_keys.c: the stages, and where among them this job starts. */
void md_stages_read(struct md_config *config, struct input *input,
                    const struct checkpoint *restart);

/* dynamics.c: those, what is frozen, and whether velocities are drawn. Collective. */
void md_dynamics_read(struct md_config *config, struct input *input,
                      const struct checkpoint *restart);

/* idle_keys.c: keys of the stages that can take no effect. The first needs only the stages, and the
 * others also whether velocities are drawn. */
void md_exclude_idle_keys(const struct md_config *config, struct input *input);
bool md_uses_temperature(const struct md_config *config, int index);
void md_vet_new_run(const struct md_config *config, struct input *input);
void md_vet_restart(const struct md_config *config, const struct input *input);

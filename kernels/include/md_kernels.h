/* Kernels of molecular dynamics. All pointers are to device memory, and work goes to the main
 * stream unless a stream is named. Masses are in energy * time^2 / length^2. */
#pragma once

#include "md_potential_tables.h"
#include "particle_kernels.h"
#include "physics/nose_hoover.h"
#include "physics/summary.h"

struct md_species {
    double mass;
    double half_kick; /* dt / (2 mass); 0 for a type that is frozen */
    int32_t element;  /* in the potential's tables */
};

/* A symmetric tensor has the components xx, yy, zz, xy, xz and yz. */
enum { TENSOR = 6 };

SHARED_INLINE int tensor_row(int component)
{
    return component < 3 ? component : component / 5;
}

SHARED_INLINE int tensor_column(int component)
{
    return component < 3 ? component : 1 + component / 4;
}

struct md_atoms {
    struct particle_view view;
    struct neighbours list;
    int64_t owned;
    const struct md_species *species; /* per type */

    int64_t *label; /* the id that the user knows */
    double *velocity[3], *force[3];
    double *origin[3]; /* the unwrapped position at step 0 */

    /* A step moves the atoms while others still read where they are. So what the forces read, the
     * points in mixed precision and else the positions, has a second copy. The other `next` is the
     * position itself, or NULL. */
    double *next_position[3];
    struct point *next_point;

    /* Half of each pair's share. `cut_energy` is what a shift would still take off the energy. */
    double *energy, *virial[TENSOR];
    float *cut_energy;
    void *slope;            /* of the embedding function, in the precision of the forces */
    uint64_t slope_texture; /* in double precision */

    /* Three-body forces as integers, which the atoms around add to in any order. */
    uint64_t *force_sum[3];
};

/* ---- Set-up ---- */

enum { MD_MAX_TYPES = 64, LATTICE_MAX_BASIS = 8 };

struct md_lattice {
    int64_t cells[3];
    struct box part; /* of the unit cells */
    int basis_count;
    double basis[LATTICE_MAX_BASIS][3];
    double edge[3]; /* of a unit cell */
    uint32_t seed;
    int64_t type_start[MD_MAX_TYPES]; /* in a seeded shuffle of all atoms */
    int types;
};

/* Fill the first atoms with the part's ids, labels, types and positions. */
C_LINKAGE void md_place_lattice(const struct md_atoms *atoms, const struct md_lattice *lattice);

C_LINKAGE void md_set_origins(const struct md_atoms *atoms);

/* From the Maxwell distribution at k T = 1. Each stage draws other ones. */
C_LINKAGE void md_draw_velocities(const struct md_atoms *atoms, uint32_t seed, int stage);

/* v = (v - drift) * scale, or 0 for a frozen atom. */
C_LINKAGE void md_adjust_velocities(const struct md_atoms *atoms, const double drift[3],
                                    const double scale[3]);

/* ---- Time steps: velocity Verlet. A step opens with a half kick and a move, and closes with the
 * forces and another half kick. ---- */

/* The first step in which an atom of this rank would have moved too far, and the lowest label of
 * such an atom in it. Both start with all bits set. */
struct md_runaway {
    uint64_t step, label;
};

/* The kernels of the last step of a batch differ from those of the others. */
enum { MD_AUDIT_STEPS = 2 };

struct md_bath {
    struct chain chain;
    double momentum[3]; /* as expected; it is scaled with the velocities */
    double supplied;    /* the energy that ramps and straining have brought in */
};

/* A box that changes. All doubles, so that a checkpoint can hold it as one array. */
struct md_box {
    double length[3];
    double rate[3];       /* of the logarithm of a length that the barostat holds */
    struct chain chain;   /* the barostat's own thermostat */
    double unstrained[3]; /* the lengths that a strain rate refers to */
    double swelling[3];   /* the factor for the lengths in each half of the latest step */
    double twice_kinetic[3], virial[3];
    double most_energy; /* that its walls have had, or have been supplied with */
    double per_volume;  /* summed over the samples of g(r) */
};

/* Positions, cells and ghosts stay in the box of the latest rebuild, the frame. Only the kernels
 * that need true distances stretch them. */
struct md_stretch {
    double of[3];         /* the box's lengths over the frame's */
    double per_middle[3]; /* the inverse of that, halfway through the step */
    double stale_squared; /* in place of the opening's */
};

/* For audits: what the latest steps did to velocities and lengths, the oldest first. */
struct md_factors {
    double velocity[2 * MD_AUDIT_STEPS][3], swelling[MD_AUDIT_STEPS][3];
};

/* Exact sums, and how many terms they could not take: of the kinetic energy, or for a box that
 * changes, of twice that and the virial along each axis. */
enum { MD_KINETIC_WORDS = EXACT_SUM_LIMBS + 1, MD_BOX_WORDS = 6 * EXACT_SUM_LIMBS + 1 };

/* The minimiser's state. All doubles, so that a checkpoint can hold it as one array. */
struct md_fire {
    double dt, mixing;
    double downhill; /* steps since the latest halt */
    double steps;
    double box_velocity[3];
};

/* What it knows of the latest step. The box's coordinates count as an atom's do. */
struct md_slope {
    double power, speed_squared, force_squared;
    double fastest, strongest; /* of the atoms */
    double box_force[3];
    double residual; /* not finite if a force is not */
};

/* The new velocity is keep * velocity + push * force. */
struct md_steering {
    double keep, push;
};

#define MD_FIRST_MIXING 0.25

/* The slope takes the peaks of speed, force and virial, and six sums. */
enum { MD_PEAKS = 3, MD_SLOPE_WORDS = 6 * EXACT_SUM_LIMBS };

/* What the steps decide as they go. Their gates count steps. */
struct md_control {
    uint64_t halt;      /* a step that needs a new neighbour list */
    uint64_t last_step; /* of a run that is bound to fail its checks */
    struct md_runaway runaway;

    uint64_t sums[MD_BOX_WORDS];
    double sum_scale;
    uint64_t broken_sums;
    struct md_bath bath;
    double owed[2][3]; /* factors for the velocities, one after the other */
    struct md_factors factors;

    struct md_box box;
    struct md_stretch stretch;

    uint64_t peaks[MD_PEAKS];
    struct md_slope slope;
    struct md_fire fire;
    struct md_steering steering;

    /* The latest step that was not opened. The halt was then at the one before, which has been
     * taken. The minimiser was over, or the box would have been cramped, with these lengths. */
    uint64_t unopened, cramped;
    double cramped_length[3];
};

enum { MD_CONTROL_AGREED_WORDS = 2 };

struct md_opening {
    uint64_t step; /* that it opens, unless the step before is halted */
    double dt;
    double longest_move_squared; /* an atom that would go further stays, as a runaway */
    double stale_squared;        /* a distance from the anchor; 0 not to look */
    struct md_control *control;
};

struct md_thermostat_action {
    bool chained; /* the velocities get what they are owed, before the half kick */
    bool stretched;
    bool langevin; /* in the middle of the move, v = keep * v + noise * normal / sqrt(mass) */
    double keep, noise;
    uint32_t seed;
};

/* The chain's half steps between two steps: the one that closes `step`, from the kinetic energy of
 * all ranks, and the one that opens the next. Where it does not close, it starts from `start`. */
struct md_chain_steps {
    struct md_control *control;
    struct chain_settings closing, opening; /* they differ on a ramp */
    double atoms;
    uint64_t step;
    bool closes, opens;
    struct md_bath start;
};

C_LINKAGE void md_step_chain(const struct md_chain_steps *steps);

struct md_frame {
    double length[3], shortest[3]; /* the latter is what the ranks need */
    double cutoff, range;
    bool watches; /* for a stale list */
};

struct md_barostat {
    bool holds[3], couples; /* axes; whether they all change alike */
    double pressure;        /* as energy per volume */
    double inertia;
    bool has_chain;
    struct chain_settings chain; /* but for the temperature, which is the thermostat's */
};

/* The same half steps for a box that changes, with or without the atoms' chain. */
struct md_box_steps {
    struct md_chain_steps chain;
    bool has_chain, samples;
    struct md_barostat barostat;
    double strain_rate[3];
    double tail; /* the virial from beyond the cutoff, times the volume */
    struct md_frame frame;
    struct md_box start;
};

/* Add to the control block's sums. */
C_LINKAGE void md_add_stresses(const struct md_atoms *atoms, struct md_control *control,
                               uint64_t step);
C_LINKAGE void md_step_box(const struct md_box_steps *steps);

/* Give the box these lengths for a step. */
C_LINKAGE void md_set_box(struct md_control *control, const double length[3],
                          const struct md_frame *frame, uint64_t step);

/* Stretch the first `count` values of three columns: x = to + stretch * (x - from). */
struct md_stretching {
    double *column[3];
    double from[3], to[3], stretch[3];
};

C_LINKAGE void md_stretch_columns(const struct md_stretching *stretching, int64_t count);

/* Both from the stored forces. */
C_LINKAGE void md_close_step(const struct md_atoms *atoms, struct gate gate);
C_LINKAGE void md_open_step(const struct md_atoms *atoms, const struct md_opening *opening,
                            const struct md_thermostat_action *thermostat);

/* The three normal numbers that the Langevin thermostat draws for each id in a step. */
C_LINKAGE void md_draw_noise(const int64_t *ids, int64_t count, uint32_t seed, uint64_t step,
                             double *normals);

/* The minimiser between two steps: it closes `step` by taking the slope, and opens the next. */
struct md_fire_step {
    struct md_control *control;
    uint64_t step;
    bool closes, opens;
    double dt, inertia, tolerance, atoms;
    bool relaxes_box, couples;
    double pressure, tail; /* as for the barostat */
    struct md_frame frame;
};

/* In this order. The ranks reduce the control block's peaks after the first, and its sums after the
 * second. */
C_LINKAGE void md_fire_raise_peaks(const struct md_atoms *atoms, const struct md_fire_step *step);
C_LINKAGE void md_fire_add_slope(const struct md_atoms *atoms, const struct md_fire_step *step);
C_LINKAGE void md_fire_turn(const struct md_fire_step *step);
C_LINKAGE void md_fire_descend(const struct md_atoms *atoms, const struct md_opening *opening);

/* It has converged, or has met a force that is not finite. */
SHARED_INLINE bool md_fire_is_over(const struct md_control *control, double tolerance)
{
    const double residual = control->slope.residual;
    return !(residual < HUGE_VAL) || (control->fire.steps > 0 && residual <= tolerance);
}

/* ---- Forces ---- */

/* Each row's counters are in one of several copies, so that atomic additions seldom meet. */
enum { MD_COUNTER_COPIES = 64 };

struct md_histogram {
    uint64_t *counts; /* [copy][type][type][bin] */
    int bins, types;  /* with 1 type, all count as the same */
    double range;
};

enum md_pass {
    MD_PASS_DENSITY,  /* EAM: set the slopes, and the energies to that of embedding */
    MD_PASS_FORCE,    /* store the forces */
    MD_PASS_TALLY,    /* the same, with energies and virials */
    MD_PASS_CONTINUE, /* open the next step at once, without a thermostat or storing anything */
    MD_PASS_STRETCHED_DENSITY, /* in a box that changes: as MD_PASS_DENSITY */
    MD_PASS_STRESS,            /* and as MD_PASS_FORCE, with the virial along each axis */
    MD_PASS_HISTOGRAM          /* count the pairs by distance, each from both ends */
};

/* A pass over the neighbours of some rows of the list. */
struct md_pairs {
    struct md_atoms atoms;
    struct md_potential potential;
    int32_t first_row;
    bool tallies;   /* the bonds also give energies and virials */
    bool closes;    /* the forces give a half kick */
    uint64_t *sums; /* unless NULL, these get the kinetic energy after that */
    struct gate gate;
    struct md_opening next;
    struct md_histogram histogram;
};

/* Add the kinetic energy of those rows to pairs->sums. */
C_LINKAGE void md_add_kinetic(const struct md_pairs *pairs, int64_t rows, enum stream stream);

C_LINKAGE void md_pairs_double(const struct md_pairs *pairs, enum md_pass pass, int64_t rows,
                               enum stream stream);
C_LINKAGE void md_pairs_mixed(const struct md_pairs *pairs, enum md_pass pass, int64_t rows,
                              enum stream stream);

/* Three-body forces: clear the sums, hand out the bonds' forces, return the ghosts' sums to their
 * owners, and take the sums as the pass takes forces. A sum may wrap around on the way. */
#define MD_FORCE_QUANTUM 0x1p-44

typedef void md_bonds(const struct md_pairs *pairs, int64_t rows, enum stream stream);

C_LINKAGE void md_clear_force_sums(const struct md_atoms *atoms);
C_LINKAGE md_bonds md_stillinger_weber_double;
C_LINKAGE md_bonds md_stillinger_weber_mixed;
C_LINKAGE md_bonds md_tersoff_double;
C_LINKAGE md_bonds md_tersoff_mixed;
C_LINKAGE void md_take_force_sums(const struct md_pairs *pairs, enum md_pass pass);

/* ---- Measuring. These wait for their results. ---- */

enum md_quantity {
    MD_KINETIC,
    MD_MOMENTUM, /* and the next two */
    MD_POTENTIAL = MD_MOMENTUM + 3,
    MD_CUT_ENERGY,
    MD_VIRIAL,        /* the trace */
    MD_FORCE_SQUARED, /* 0 for a frozen atom */
    MD_STRESS,        /* the virial's tensor, with the momentum that the atoms carry */
    MD_DISPLACEMENT_SQUARED = MD_STRESS + TENSOR,
    MD_DISPLACEMENT, /* and the next two */
    MD_MASS_DISPLACEMENT = MD_DISPLACEMENT + 3,

    /* The label of an atom that is not finite or has `suspect_kinetic`; else infinity. */
    MD_SUSPECT = MD_MASS_DISPLACEMENT + 3,
    MD_QUANTITIES,

    MD_AXIS_VIRIAL = MD_QUANTITIES,
    MD_AXIS_TWICE_KINETIC = MD_AXIS_VIRIAL + 3,

    /* For each type, the squared displacement less the centre's. */
    MD_TYPE_DISPLACEMENT = MD_AXIS_TWICE_KINETIC + 3
};

struct md_survey {
    int first; /* quantity */
    double stretch[3], centre[3];
    double suspect_kinetic;
    bool at_rest; /* the velocities are the minimiser's, and carry no energy or momentum */
};

/* Of scales->count quantities, over the owned atoms. */
C_LINKAGE void md_summarize(const struct md_atoms *atoms, const struct md_survey *survey,
                            const struct summary_scales *scales, struct summary summaries[]);

/* Kernels of weakly compressible SPH. All pointers are to device memory, and work goes to the main
 * stream unless a stream is named. In 2-D the third component of every vector is 0. */
#pragma once

#include "particle_kernels.h"
#include "physics/sph_motion.h"
#include "physics/summary.h"

enum { SPH_MAX_OBSTACLES = 100 };

/* Particle types, and so their roles. Spilled fluid stays where it left the tank. Each obstacle
 * adds its number to SPH_OBSTACLE, or if it moves to SPH_BODY. */
enum {
    SPH_SPILLED = -1,
    SPH_FLUID = PARTICLE_ACTIVE,
    SPH_WALL,
    SPH_SLIDING_WALL,
    SPH_OBSTACLE,
    SPH_BODY = SPH_OBSTACLE + SPH_MAX_OBSTACLES
};

/* What stops a lone drop at a solid. It starts at a solid share, and its stiffness is over the
 * sound speed squared. */
struct sph_barrier {
    double start, stiffness;
};

/* What stays the same through a run. */
struct sph_physics {
    int dims;
    double spacing[3]; /* of the lattice */
    double volume;     /* of a particle at rest */
    double smoothing;  /* h; the kernel ends at 2h */
    double density, per_density, sound_speed;
    double gravity[3];   /* with the body force; the pressure bears none along periodic axes */
    double viscosity;    /* kinematic */
    double alpha, delta; /* artificial viscosity, and density diffusion */
    double relaxation;   /* the time by which the density leads, for the bulk viscosity */
    double sliding[3];   /* the velocity of the sliding wall */
    struct sph_barrier barrier;
    bool no_slip, shifts; /* shifting */
    bool free_surface, has_bodies;
};

/* What a neighbour needs to know besides the position, for one 16-byte load in mixed precision. */
struct sph_packed {
    alignas(16) float velocity[3];
    float excess; /* density / rest density - 1 */
};

/* The rates of change, as floats or doubles. */
enum { SPH_DENSITY_RATE = 3, SPH_RATES };

struct sph_particles {
    struct particle_view view;
    struct neighbours list;
    struct search_sizes search; /* for a rank without the list */
    struct sph_physics physics;
    double *velocity[3], *density; /* of a wall particle: what it shows to the fluid */
    struct sph_packed *packed;     /* only in mixed precision */
    void *rate[SPH_RATES], *earlier_rate[SPH_RATES];
    void *shift[3]; /* a velocity; only with shifting */
};

/* In the order in which they are reported. */
enum sph_fault { SPH_NOT_FINITE, SPH_THROUGH_WALL, SPH_DENSITY_OUT_OF_BOUNDS, SPH_FAULTS };

/* The maxima of a stage. */
enum {
    SPH_SPEED_SQUARED,
    SPH_ACCELERATION_SQUARED,
    SPH_STRAIN_RATE,
    SPH_LIST_IS_STALE,
    SPH_ABOVE_CEILING,
    SPH_MAXIMA
};

/* What the ranks reduce after each stage. */
struct sph_extremes {
    uint64_t faulty[SPH_FAULTS];  /* the lowest id with each fault; all bits are set for none */
    uint64_t highest[SPH_MAXIMA]; /* floats' bits, which for those from 0 on order as they do */
};

SHARED_INLINE bool sph_is_faulty(const struct sph_extremes *extremes)
{
    bool faulty = false;
    for (int fault = 0; fault < SPH_FAULTS; fault++)
        faulty = faulty || extremes->faulty[fault] != UINT64_MAX;
    return faulty;
}

struct sph_clock {
    double time;
    double highest[SPH_MAXIMA]; /* over all ranks, in the latest stage; they set the next dt */
    double earlier_dt;          /* of the latest step, if that was a Verlet step */
    double shifting_speed;      /* the highest, as the latest rates took it */
};

/* What the stages decide as they go. A stage halts the next for a new list, a fault or the end. */
struct sph_control {
    uint64_t halt;
    alignas(
        128) struct sph_extremes extremes; /* alone in its cache line, where copies grow stale */
    alignas(128) struct sph_clock clock;
    double began, dt; /* of the step under way */
    struct sph_frame frame;
    double pull[3]; /* its acceleration over the speed of sound squared */
};

struct sph_pass {
    struct sph_particles particles;
    struct sph_control *control;
    struct gate gate;
    int32_t first_row;
};

/* Verlet takes a whole step. The symplectic scheme predicts half of one, and then corrects. */
enum sph_stage { SPH_VERLET, SPH_PREDICT, SPH_CORRECT };

SHARED_INLINE double sph_time_after(const struct sph_control *control, enum sph_stage stage)
{
    return control->began + (stage == SPH_PREDICT ? control->dt / 2 : control->dt);
}

struct sph_move {
    struct sph_particles particles;
    enum sph_stage stage;
    double stale_squared; /* how far a particle may go from its anchor */
    double density_tolerance;

    /* Outside the tank's inner faces and above `rim`, fluid has spilled. Above `ceiling` it needs
     * more cells. Both are infinite for a closed tank. */
    double inner_lo[3], inner_hi[3], rim, ceiling;
    struct sph_control *control;
    struct gate gate;
};

SHARED_INLINE double sph_time_step(const struct sph_physics *physics, double cfl,
                                   const struct sph_clock *clock)
{
    const double h = physics->smoothing;
    const double signal = fmax(physics->sound_speed, 10 * sqrt(clock->highest[SPH_SPEED_SQUARED])) +
                          h * clock->highest[SPH_STRAIN_RATE];
    const double forcing = sqrt(sqrt(clock->highest[SPH_ACCELERATION_SQUARED]) / h);
    return cfl / fmax(fmax(signal / h, forcing), 2 * physics->viscosity / (h * h));
}

struct sph_timing {
    struct sph_control *control;
    struct sph_physics physics;
    struct sph_forcing forcing;
    double cfl;
};

/* Get ready for a step. */
C_LINKAGE void sph_set_clock(const struct sph_timing *timing, const struct sph_clock *clock);

/* End a stage whose extremes have been reduced. A step that reaches `end_time` halts the next. */
C_LINKAGE void sph_advance_clock(const struct sph_timing *timing, enum sph_stage stage,
                                 double end_time, struct gate gate);

struct sph_kernels {
    /* Put the members that are fixed walls at rest, and fill `packed`. */
    void (*prepare)(const struct sph_particles *particles, const int32_t *members, int64_t count);

    /* Give rows of walls their density and velocity, from the fluid's. */
    void (*walls)(const struct sph_pass *pass, int64_t rows, enum stream stream);

    /* The rates of rows of fluid. */
    void (*rates)(const struct sph_pass *pass, int64_t rows, enum stream stream);

    /* Advance the first rows, which are the fluid's. */
    void (*move)(const struct sph_move *move, int64_t rows);
};

C_LINKAGE struct sph_kernels sph_kernels_double(void);
C_LINKAGE struct sph_kernels sph_kernels_mixed(void);

/* ---- Measuring. Summaries wait for their result. ---- */

/* Over the members. Those that are not fluid give the terms of fluid at rest at height 0. */
enum { SPH_IS_FLUID, SPH_IS_SPILLED, SPH_SPEED2, SPH_POTENTIAL, SPH_DENSITY, SPH_QUANTITIES };

C_LINKAGE void sph_summarize(const struct sph_particles *particles, const int32_t *members,
                             int64_t count, const struct summary_scales *scales,
                             struct summary summaries[]);

/* Of the particle with an id: its three coordinates, and the size of its excess of density. The
 * terms of all others are 0. */
enum { SPH_DENSITY_ERROR = 3, SPH_PARTICULARS };

C_LINKAGE void sph_summarize_particle(const struct sph_particles *particles, int64_t id,
                                      const struct summary_scales *scales,
                                      struct summary summaries[]);

enum sph_probe_kind { SPH_PROBE_PRESSURE, SPH_PROBE_VELOCITY, SPH_PROBE_HEIGHT, SPH_PROBE_FRONT };

struct sph_probe {
    enum sph_probe_kind kind;
    double at[3];
    double direction[3]; /* a unit vector, or zeros */

    /* Not for a front: a particle's weight is times the factor of the nearest of these cells of the
     * lattice, which starts at `corner`. */
    struct box sites;
    double corner[3];
    const double *factors;
};

/* Over the first rows. Quantity 0 is a particle's weight, and those after it are the weighted
 * pressure or velocity. For a front, quantity 0 is the distance along its direction, counted
 * on through periodic sides. A pressure is of the fluid, and also has the weight of bodies. */
enum { SPH_PROBED_BODIES = 2 };

C_LINKAGE void sph_summarize_probe(const struct sph_particles *particles, int64_t rows,
                                   const struct sph_probe *probe, const double acceleration[3],
                                   const struct summary_scales *scales, struct summary summaries[]);

/* A height probe's weight for a horizontal distance. */
C_LINKAGE double sph_gauge_weight(const struct sph_physics *physics, double distance);

/* The columns that only snapshots have. */
enum { SPH_SHOWN_FLUID, SPH_SHOWN_WALL, SPH_SHOWN_SPILLED, SPH_SHOWN_BODY };

struct sph_display {
    struct sph_particles particles;
    double *pressure;
    int32_t *kind, *rank;
    int32_t own_rank;
};

C_LINKAGE void sph_fill_display(const struct sph_display *display);

SHARED_INLINE double sph_excess(const struct sph_physics *physics, double density)
{
    return (density - physics->density) * physics->per_density;
}

/* The inverse of tait_head() in physics/sph.h. */
SHARED_INLINE double tait_excess(double head)
{
    return expm1(log1p(7 * head) / 7);
}

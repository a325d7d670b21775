/* A heat run, as the parts of this workload share it. */
#pragma once

#include "grid/halo.h"
#include "workloads/heat/balance.h"
#include "workloads/heat/probes.h"
#include "workloads/workload.h"

/* What theory says of the field at one step. */
struct heat_theory {
    int64_t step;
    double time;
    double lowest, highest; /* no cell lies outside */
    double mean;            /* if no face is fixed */
    double added;           /* by the source to every cell, since step 0 */
    double amplitude;      /* of the sine mode in the scheme; NaN once the field is not that mode */
    double true_amplitude; /* and in the heat equation */
};

/* What differs between one material in explicit steps and finite volumes. workload.h has the
 * contracts. */
struct heat_operations {
    void (*start)(struct heat *heat, const struct checkpoint *restart);
    void (*warm_up)(struct heat *heat);
    int64_t (*advance)(struct heat *heat, int64_t steps, double end_time);
    int64_t (*audit)(struct heat *heat, int64_t steps, double end_time, struct audit *audit);
    void (*measure)(const struct heat *heat, struct measurement *measurement);
    void (*save)(const struct heat *heat, struct store *checkpoint);
    void (*snapshot)(const struct heat *heat, struct store *snapshot);
};

struct heat {
    const struct heat_operations *operations;
    const struct input *input;
    struct heat_config config;
    struct decomposition decomposition;
    struct grid grid;
    struct heat_problem problem;

    int64_t step;
    struct field now, next;
    struct halo *halo;
    struct sine sine;
    struct heat_probes probes;
    struct volumes *volumes; /* NULL for a uniform problem */

    /* At step 0, or at the latest restart that changed the rates. Theory for later steps is always
     * worked out from here, so it does not depend on where a run was stopped. Finite volumes use
     * only its step and time. */
    struct heat_theory origin;
    struct heat_balance balance; /* unless the field is the sine mode, which is known in full */
    struct box liveliest;        /* the patch that the audits always look at */
};

/* uniform.c */
extern const struct heat_operations heat_uniform;

/* initial.c: make the field of step 0 and its fixed faces. */
void heat_initialize(struct heat *heat);
void heat_fill_initial(struct heat *heat); /* without theory */
void heat_set_fixed_face(struct heat *heat, int axis, int side);

/* theory.c */
struct heat_theory heat_theory_at_start(const struct heat *heat);
void heat_theory_admit(struct heat_theory *theory, double temperature);
struct heat_theory heat_theory_at(const struct heat *heat, const struct heat_rates *rates,
                                  int64_t step);
double heat_theory_size(const struct heat_theory *theory); /* of the largest temperature */
double heat_time_at(const struct heat *heat, int64_t step);
bool heat_starts_as_mode(const struct heat_config *config);
bool heat_follows_mode(const struct heat *heat);

/* measure.c */
void heat_measure(const struct heat *heat, struct measurement *measurement);

/* step.c */
void heat_warm_up_passes(struct heat *heat);
double heat_time(const void *self);
int64_t heat_take_steps(struct heat *heat, int64_t steps, double end_time);

/* audit.c. Choose the liveliest patch once the ghost cells of `now` are fresh. */
void heat_choose_patch(struct heat *heat);
int64_t heat_audit(struct heat *heat, int64_t steps, double end_time, struct audit *audit);

/* saved.c */
void heat_save(const struct heat *heat, struct store *checkpoint);
void heat_load(struct heat *heat, const struct checkpoint *checkpoint);
void heat_save_field(const struct heat *heat, struct store *checkpoint); /* with its fixed faces */
void heat_load_field(struct heat *heat, struct store *store);
void heat_saved_shape(const struct checkpoint *checkpoint, int64_t shape[3]);
void heat_save_temperature(const struct heat *heat, struct store *store);

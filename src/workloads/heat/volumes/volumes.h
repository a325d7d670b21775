/* Heat by finite volumes: any materials and faces, by any method. One material between plain faces,
 * in explicit steps, has the faster kernels of ../step.c instead.
 *
 * Between steps the ghost cells of `now` are fresh, the model is that of the present time, and the
 * owned cells of `next` are free for any use. */
#pragma once

#include "volume_kernels.h"
#include "workloads/heat/state.h"
#include "workloads/heat/volumes/solver.h"

/* The heat that the solids hold changes by what enters them. Heat is per volume of a cell. */
struct volume_balance {
    int64_t step; /* that it begins at; the next two are of then */
    double heat, hottest;
    double unsolved;      /* the most that the solves' residuals can have lost */
    struct buffer gained; /* this rank's tally of what has come through surfaces */
};

struct volumes {
    struct volume_model model, earlier; /* the second is a step behind, in an implicit method */
    struct buffer map, materials, links[2];
    uint64_t map_digest;
    int64_t *cells; /* of each material, over all ranks */

    /* This rank's faces between a solid and anything else. Those with material m begin at first[m].
     */
    struct buffer surface;
    int64_t *first, surface_faces; /* the last over all ranks */

    struct solver *solver; /* NULL for the explicit method */
    struct solve_outcome latest;
    int64_t solves, iterations; /* of this job */
    struct volume_balance balance;
    struct buffer tallies; /* one for each material, for measuring */
};

/* map.c: find what each cell is made of, and the surfaces. Refuses a map that makes no sense. */
void volumes_create_map(struct heat *heat);
void volumes_destroy_map(struct volumes *volumes);

/* model.c */
void volumes_create(struct heat *heat);
void volumes_destroy(struct volumes *volumes);

/* Bring a model's links to a time: all of them, or those that change. */
void volumes_set_time(const struct heat *heat, const struct volume_model *model, double time,
                      bool all);

/* An upper bound on the sum of a solid cell's conductances. */
double volumes_stiffness(const struct heat *heat, int material);

/* pieces.c: in a steady problem, refuse a heated piece of solid that voids cut off, and make void
 * of the owned cells of unheated ones. Returns whether any rank has such. Collective. */
bool volumes_drop_cut_off(const struct heat *heat, uint8_t *map);

/* life.c */
void volumes_plan(const struct heat *heat, const struct grid *largest, const struct grid *middle,
                  struct plan *plan);
void volumes_revise_plan(const struct volumes *volumes, struct plan *plan);
extern const struct heat_operations heat_volumes;

/* step.c */
void volumes_refresh(const struct heat *heat, const struct field *field);
void volumes_warm_up(struct heat *heat);
int64_t volumes_take_steps(struct heat *heat, int64_t steps, double end_time);

/* measure.c */
void volumes_begin_balance(struct heat *heat);
struct tally volumes_gained(const struct volumes *volumes); /* over all ranks */
void volumes_measure(const struct heat *heat, struct measurement *measurement);

/* audit.c */
int64_t volumes_audit(struct heat *heat, int64_t steps, double end_time, struct audit *audit);

/* saved.c */
void volumes_save(const struct heat *heat, struct store *checkpoint);
void volumes_load(struct heat *heat, const struct checkpoint *checkpoint);
void volumes_snapshot(const struct heat *heat, struct store *snapshot);

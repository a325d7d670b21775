/* The heat workload's part of checkpoints and snapshots. docs/output.md lists the names. */
#include "workloads/heat/scheme.h"
#include "workloads/heat/state.h"

#include <string.h>

/* The real numbers of a checkpoint, each an attribute. */
struct saved_reals {
    struct heat_theory origin;
    struct heat_rates rates;
};

static const struct {
    const char *name;
    size_t offset;
} REALS[] = {
    {"origin_time", offsetof(struct saved_reals, origin.time)},
    {"origin_lowest", offsetof(struct saved_reals, origin.lowest)},
    {"origin_highest", offsetof(struct saved_reals, origin.highest)},
    {"origin_mean", offsetof(struct saved_reals, origin.mean)},
    {"origin_added", offsetof(struct saved_reals, origin.added)},
    {"origin_amplitude", offsetof(struct saved_reals, origin.amplitude)},
    {"origin_true_amplitude", offsetof(struct saved_reals, origin.true_amplitude)},
    {"dt", offsetof(struct saved_reals, rates.dt)},
    {"diffusivity", offsetof(struct saved_reals, rates.diffusivity)},
    {"source", offsetof(struct saved_reals, rates.source)},
};

static double *real_in(struct saved_reals *reals, int index)
{
    return (double *)((char *)reals + REALS[index].offset);
}

/* The dataset of a fixed face is named as its key. */
static const char *face_dataset(int axis, int side)
{
    return strchr(heat_face_key(axis, side), '.') + 1;
}

void heat_save_temperature(const struct heat *heat, struct store *store)
{
    const struct grid_layout *layout = &heat->grid.layout;
    field_save(&heat->now, box_of_shape(layout->shape), layout->owned, store, HEAT_DATASET);
}

void heat_save(const struct heat *heat, struct store *checkpoint)
{
    struct saved_reals reals = {heat->origin, heat->config.rates};
    store_put_integers(checkpoint, "origin_step", &heat->origin.step, 1);
    for (int index = 0; index < LENGTH(REALS); index++)
        store_put_reals(checkpoint, REALS[index].name, real_in(&reals, index), 1);
    if (!heat_follows_mode(heat)) {
        store_put_integers(checkpoint, "balance_mode", heat->balance.mode, 3);
        store_put_integers(checkpoint, "balance_step", &heat->balance.step, 1);
        store_put_reals(checkpoint, "balance_first", &heat->balance.first, 1);
    }
    heat_save_field(heat, checkpoint);
}

void heat_save_field(const struct heat *heat, struct store *checkpoint)
{
    store_put_integers(checkpoint, "cells", heat->grid.layout.shape, 3);
    heat_save_temperature(heat, checkpoint);
    for (int axis = 0; axis < 3; axis++)
        for (int side = 0; side < 2; side++)
            if (heat_face_is_fixed(&heat->config, axis, side))
                field_save(&heat->now, grid_rim(&heat->grid, axis, side),
                           grid_own_rim(&heat->grid, axis, side), checkpoint,
                           face_dataset(axis, side));
}

void heat_saved_shape(const struct checkpoint *checkpoint, int64_t shape[3])
{
    store_get_integers(checkpoint->store, "cells", shape, 3);
}

static void load_balance(struct heat *heat, struct store *store, bool changed)
{
    const struct heat_theory theory = heat_theory_at(heat, &heat->config.rates, heat->step);
    if (changed || !store_has_attribute(store, "balance_mode")) {
        heat_balance_begin(heat, heat_theory_size(&theory));
        return;
    }
    store_get_integers(store, "balance_mode", heat->balance.mode, 3);
    store_get_integers(store, "balance_step", &heat->balance.step, 1);
    store_get_reals(store, "balance_first", &heat->balance.first, 1);
    heat_balance_resume(heat, heat_theory_size(&heat->origin));
}

static void load_face(struct heat *heat, struct store *store, int axis, int side)
{
    if (!input_changed(heat->input, heat_face_key(axis, side))) {
        field_load(&heat->now, grid_rim(&heat->grid, axis, side),
                   grid_own_rim(&heat->grid, axis, side), store, face_dataset(axis, side));
        return;
    }
    heat_set_fixed_face(heat, axis, side);
    heat_theory_admit(&heat->origin,
                      heat_rounded(&heat->config, heat->config.fixed_at[axis][side]));
    heat->origin.amplitude = heat->origin.true_amplitude = NAN;
}

void heat_load_field(struct heat *heat, struct store *store)
{
    const struct grid_layout *layout = &heat->grid.layout;
    field_load(&heat->now, box_of_shape(layout->shape), layout->owned, store, HEAT_DATASET);
    for (int axis = 0; axis < 3; axis++)
        for (int side = 0; side < 2; side++)
            if (heat_face_is_fixed(&heat->config, axis, side))
                load_face(heat, store, axis, side);
}

void heat_load(struct heat *heat, const struct checkpoint *checkpoint)
{
    struct store *store = checkpoint->store;
    struct saved_reals reals;
    store_get_integers(store, "origin_step", &reals.origin.step, 1);
    for (int index = 0; index < LENGTH(REALS); index++)
        store_get_reals(store, REALS[index].name, real_in(&reals, index), 1);
    heat->step = checkpoint->step;
    heat->origin = reals.origin;
    const bool changed = input_problem_changed(heat->input);
    if (changed)
        heat->origin = heat_theory_at(heat, &reals.rates, heat->step);
    heat_load_field(heat, store);
    if (!heat_follows_mode(heat))
        load_balance(heat, store, changed);
}

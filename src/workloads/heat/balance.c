#include "workloads/heat/balance.h"

#include "workloads/heat/scheme.h"
#include "workloads/heat/state.h"

#include <string.h>

/* In radians: no symmetry of a periodic field is likely to match it. */
static const double PERIODIC_SHIFT = 1;

struct grid_weights heat_balance_weights(const struct heat_balance *balance)
{
    const struct buffer *profile = balance->weights.profile;
    return (struct grid_weights){{profile[0].data, profile[1].data, profile[2].data}};
}

/* A fixed cell counts with the weight of the cell beside it. */
static double weigh_face(const struct heat *heat, int axis, int side, double bound)
{
    struct grid_weights weights = heat_balance_weights(&heat->balance);
    weights.factor[axis] += side * (box_size(heat->grid.layout.owned, axis) - 1);
    return field_weigh(&heat->now, grid_own_rim(&heat->grid, axis, side), weights, bound)
        .weighted_mean;
}

void heat_balance_resume(struct heat *heat, double bound)
{
    const struct heat_config *config = &heat->config;
    struct heat_balance *balance = &heat->balance;
    sine_destroy(&balance->weights);
    balance->weights = sine_create(config, &heat->grid.layout, balance->mode, PERIODIC_SHIFT);
    balance->from_source = config->rates.source * config->rates.dt * balance->weights.mean;
    balance->loss = balance->from_faces = 0;
    for (int axis = 0; axis < config->dims; axis++) {
        const double fourier = heat_checked_fourier(config, axis);
        balance->loss += 4 * fourier * pow(sin(balance->weights.wave_number[axis] / 2), 2);
        for (int side = 0; side < 2; side++)
            if (heat_face_is_fixed(config, axis, side))
                balance->from_faces += fourier * weigh_face(heat, axis, side, bound);
    }
}

/* Returns how much the first step will change the weighted mean. */
static double begin_with(struct heat *heat, const int64_t mode[3], double bound)
{
    struct heat_balance *balance = &heat->balance;
    memcpy(balance->mode, mode, sizeof balance->mode);
    heat_balance_resume(heat, bound);
    balance->step = heat->step;
    balance->first =
        field_weigh(&heat->now, heat->grid.layout.owned, heat_balance_weights(balance), bound)
            .weighted_mean;
    return fabs(balance->loss * balance->first);
}

/* With a fixed face, the slowest mode is positive everywhere, and misses no cell. Without one that
 * mode is flat, and says only that heat is conserved: take a long one that the field has much of.
 */
void heat_balance_begin(struct heat *heat, double bound)
{
    const struct heat_config *config = &heat->config;
    int64_t best[3] = {0};
    double most = -1;
    for (int axis = 0; axis < config->dims; axis++)
        best[axis] = heat_face_is_fixed(config, axis, 0) || heat_face_is_fixed(config, axis, 1);
    for (int trial = 0; trial < 2 * config->dims && !heat_has_fixed_face(config); trial++) {
        int64_t mode[3] = {0};
        mode[trial / 2] = 1 + trial % 2;
        const double change = begin_with(heat, mode, bound);
        if (change > most) {
            most = change;
            memcpy(best, mode, sizeof best);
        }
    }
    begin_with(heat, best, bound);
}

struct heat_change heat_balance_change(const struct heat_balance *balance, int64_t step)
{
    /* What a step adds fades as all else does, so the steps count as a geometric series. */
    const double steps = (double)(step - balance->step), loss = balance->loss;
    const double lost = loss < 0.5 ? -expm1(steps * log1p(-loss)) : 1 - pow(1 - loss, steps);
    const double series = loss > 0 ? lost / loss : steps;
    return (struct heat_change){(balance->from_faces + balance->from_source) * series -
                                    lost * balance->first,
                                balance->from_source * series};
}

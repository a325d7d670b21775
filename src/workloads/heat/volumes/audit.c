/* Takes a step, and holds a few patches of cells to the method's equation. The flows come from the
 * input's materials, as thermal resistances in series, and not from the kernels' table. */
#include "workloads/heat/volumes/volumes.h"

#include "grid/ghost_check.h"
#include "parallel/timers.h"
#include "physics/hash.h"

#include <float.h>
#include <inttypes.h>

enum { SIDE = 4, HELD_CELLS = (SIDE + 2) * (SIDE + 2) * (SIDE + 2) };

/* Some cells and their neighbours, on the host. */
struct patch {
    struct box held;
    uint8_t material[HELD_CELLS];
    double u[2][HELD_CELLS]; /* before the step, and after it */
};

static void download(const struct heat *heat, struct patch *patch)
{
    const struct grid_layout *layout = &heat->grid.layout;
    const struct box box = patch->held;
    const int64_t row = box_size(box, 0), rows = box_size(box, 1);
    for (int64_t z = box.lo[2]; z < box.hi[2]; z++)
        device_copy_rows(patch->material + (z - box.lo[2]) * row * rows, row,
                         heat->volumes->model.map + grid_offset(layout, box.lo[0], box.lo[1], z),
                         layout->stride[1], row, rows, STREAM_MAIN);
    field_download(&heat->next, box, patch->u[0]);
    field_download(&heat->now, box, patch->u[1]);
}

/* A sum, and the size that its rounding goes with. */
struct terms {
    double sum, size;
};

/* Into a cell at u, per area. */
static struct terms plain_flux(const struct heat *heat, const struct material *own,
                               const struct material *other, double spacing, double u, double v)
{
    const double half_cell = spacing / 2 / own->conductivity;
    double resistance = 2 * half_cell;
    if (other->kind == MATERIAL_FLUX ||
        (other->kind == MATERIAL_CONVECTIVE && other->transfer == 0))
        return (struct terms){other->flux, fabs(other->flux)};
    if (other->kind == MATERIAL_SOLID) {
        resistance = heat->config.materials.arithmetic
                         ? 2 * spacing / (own->conductivity + other->conductivity)
                         : half_cell + spacing / 2 / other->conductivity;
    } else if (other->kind != MATERIAL_RIM) {
        resistance = half_cell + (other->kind == MATERIAL_CONVECTIVE ? 1 / other->transfer : 0);
        v = other->temperature;
    }
    const double size = fmax(fmax(fabs(u), fabs(v)), heat->volumes->latest.hottest);
    return (struct terms){(v - u) / resistance, size / resistance};
}

/* `when` is 0 before the step, and 1 after it. */
static struct terms plain_heating(const struct heat *heat, const struct patch *patch, int64_t at,
                                  int when)
{
    const struct heat_config *config = &heat->config;
    const struct material *own = &config->materials.items[patch->material[at]].constant;
    const double time = heat_time_at(heat, heat->step - 1 + when);
    struct terms heating = {own->power, fabs(own->power)};
    int64_t stride = 1;
    for (int axis = 0; axis < config->dims; stride *= box_size(patch->held, axis++))
        for (int64_t there = at - stride; there <= at + stride; there += 2 * stride) {
            const struct material other =
                heat_material_at(&config->materials.items[patch->material[there]], time);
            const struct terms flux = plain_flux(heat, own, &other, config->spacing[axis],
                                                 patch->u[when][at], patch->u[when][there]);
            heating.sum += flux.sum / config->spacing[axis];
            heating.size += flux.size / config->spacing[axis];
        }
    return heating;
}

static void replay(const struct heat *heat, const struct patch *patch, const int64_t cell[3],
                   struct audit *audit)
{
    const struct solve_outcome *latest = &heat->volumes->latest;
    const int64_t at = box_cell_number(patch->held, cell[0], cell[1], cell[2]);
    const struct material *own = &heat->config.materials.items[patch->material[at]].constant;
    if (own->kind != MATERIAL_SOLID)
        return;
    const double theta = heat->config.theta, inertia = own->capacity / heat->config.rates.dt;
    const double u = patch->u[0][at], next = patch->u[1][at];
    const struct terms before = plain_heating(heat, patch, at, 0);
    const struct terms after = plain_heating(heat, patch, at, 1);
    const double heating = theta * after.sum + (1 - theta) * before.sum;
    const double size = before.size + after.size +
                        inertia * fmax(fmax(fabs(u) + fabs(next), latest->hottest), DBL_MIN);
    const double allowed = 2 * (solve_rounding(latest->iterations) * size + SOLVE_NEGLIGIBLE) +
                           solve_true_limit(latest) * latest->right_side;
    audit->replayed += next != u;
    if (!(fabs(inertia * (next - u) - heating) <= allowed))
        audit_note_wrong(audit,
                         "cell (%" PRId64 ", %" PRId64 ", %" PRId64
                         ") stores %.12g W/m^3, where a plain loop gives it %.12g",
                         cell[0], cell[1], cell[2], inertia * (next - u), heating);
}

static void audit_around(const struct heat *heat, const int64_t centre[3], struct audit *audit)
{
    const struct box owned = heat->grid.layout.owned;
    struct box box;
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] = min64(max64(centre[axis], owned.lo[axis]), owned.hi[axis] - 1) - SIDE / 2;
        box.hi[axis] = box.lo[axis] + SIDE;
    }
    box = box_intersect(box, owned);
    struct patch patch = {.held = box_grow(box, heat->config.dims, 1)};
    download(heat, &patch);
    for (int64_t index = 0; index < box_cells(box); index++)
        replay(heat, &patch, box_tile(box, (const int64_t[3]){1, 1, 1}, index).lo, audit);
}

/* At both ends of the rank's box, anywhere in it, and as near as can be to a region's corners. */
int64_t volumes_audit(struct heat *heat, int64_t steps, double end_time, struct audit *audit)
{
    steps = volumes_take_steps(heat, min64(steps, 1), end_time);
    device_wait(STREAM_MAIN);
    timers_enter(TIMER_REDUCE);
    audit->ghosts = field_check_ghosts(steps > 0 ? &heat->next : &heat->now);
    if (steps == 0 || !solve_is_sound(&heat->volumes->latest))
        return steps;

    const struct box owned = heat->grid.layout.owned;
    const struct heat_regions *regions = &heat->config.regions;
    const uint64_t draw = hash_entry((uint64_t)heat->step, 0);
    const int64_t anywhere = (int64_t)(draw % (uint64_t)box_cells(owned));
    audit_around(heat, owned.lo, audit);
    audit_around(heat, owned.hi, audit);
    audit_around(heat, box_tile(owned, (const int64_t[3]){1, 1, 1}, anywhere).lo, audit);
    if (regions->count > 0) {
        const struct box box = heat_region_cells(regions, (int)(draw % (uint64_t)regions->count));
        audit_around(heat, box.lo, audit);
        audit_around(heat, box.hi, audit);
    }
    return steps;
}

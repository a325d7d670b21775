/* The parts of a stage: passes over the neighbour list with their exchanges, and the move. */
#include "workloads/sph/state.h"

#include "particles/ghosts.h"

struct sweep {
    struct sph_pass pass;
    void (*kernel)(const struct sph_pass *pass, int64_t rows, enum stream stream);
};

static void run_rows(void *context, int64_t first_row, int64_t rows, enum stream stream)
{
    struct sweep *sweep = context;
    sweep->pass.first_row = (int32_t)first_row;
    sweep->kernel(&sweep->pass, rows, stream);
}

/* The walls come first, and bring the ghosts' positions. The fluid then needs the ghosts again,
 * for the pressures that walls have got on other ranks. */
void sph_sweep(struct sph *sph, enum row_role rows, struct gate gate)
{
    const bool walls = rows == ROWS_PASSIVE, mixed = sph->config.mixed;
    const column_set place = mixed ? COLUMNS(PARTICLE_POINT, 1) : COLUMNS(PARTICLE_POSITION, 3);
    const column_set flow = sph_flow_columns(sph);
    struct sweep sweep = {sph_pass(sph, gate), walls ? sph->kernels.walls : sph->kernels.rates};
    ghosts_sweep(sph->particles, &(struct ghost_sweep){walls ? place | flow : flow, rows, run_rows,
                                                       &sweep, gate, NULL});
}

void sph_drive(struct sph *sph, struct gate gate)
{
    if (sph->config.zones.count == 0 && !sph->config.tank_turns)
        return;
    const struct sph_pass pass = sph_pass(sph, gate);
    sph->solid_kernels.drive(&pass, sph->particles->groups[ROWS_ACTIVE].count, &sph->config.zones);
}

/* No pair can have come within the kernel unlisted until a particle has moved half the skin. */
void sph_move_particles(struct sph *sph, enum sph_stage stage, struct gate gate)
{
    const struct scene *scene = &sph->config.scene;
    const int up = scene->up;
    struct sph_move move = {.particles = sph_particles(sph),
                            .stage = stage,
                            .stale_squared = sph->config.skin * sph->config.skin / 4,
                            .density_tolerance = input_real(sph->input, "sph.density_tolerance"),
                            .rim = scene->open ? scene_inner_hi(scene, up) - scene->spacing[up]
                                               : INFINITY,
                            .ceiling = sph->ceiling,
                            .control = sph->ahead.device.data,
                            .gate = gate};
    for (int axis = 0; axis < 3; axis++) {
        const bool walled = axis < up && !scene->periodic[axis];
        move.inner_lo[axis] = walled ? scene->lo[axis] : -INFINITY;
        move.inner_hi[axis] = walled ? scene_inner_hi(scene, axis) : INFINITY;
    }
    sph->kernels.move(&move, sph->particles->groups[ROWS_ACTIVE].count);
    sph_bodies_move(sph, &move);
}

struct sph_timing sph_timing(const struct sph *sph)
{
    return (struct sph_timing){sph->ahead.device.data, sph->config.physics, sph->forcing,
                               sph->config.cfl};
}

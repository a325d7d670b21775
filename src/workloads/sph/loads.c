/* The fluid's load on each obstacle: its columns of series.csv, and the check of momentum. */
#include "workloads/sph/state.h"

#include "base/text.h"
#include "particles/ghosts.h"
#include "physics/sph_solid.h"

#include <stdlib.h>
#include <string.h>

/* An obstacle's columns: its force and torque, and for a body its displacement and angle. */
static const char *const ENDINGS[2][OBSTACLE_COLUMNS] = {
    {"force_x", "force_y", NULL, NULL, NULL, "torque", "x", "y", NULL, NULL, NULL, "angle"},
    {"force_x", "force_y", "force_z", "torque_x", "torque_y", "torque_z", "x", "y", "z", "angle_x",
     "angle_y", "angle_z"}};

bool sph_loads_have_column(const struct sph *sph, const char *name)
{
    for (int index = 0; index < sph->config.scene.obstacle_count; index++)
        for (int column = 0; column < OBSTACLE_COLUMNS; column++)
            if (sph->loads.names[index][column] &&
                strcasecmp(name, sph->loads.names[index][column]) == 0)
                return true;
    return false;
}

void sph_loads_name(struct sph *sph)
{
    const struct scene *scene = &sph->config.scene;
    for (int index = 0; index < scene->obstacle_count; index++) {
        const struct obstacle *obstacle = &scene->obstacles[index];
        char *name = input_section_name(sph->input, obstacle->section);
        for (char *mark; (mark = strpbrk(name, ",\""));)
            *mark = '_';
        for (int column = 0; column < (obstacle->moves ? OBSTACLE_COLUMNS : SPH_FREEDOMS);
             column++) {
            const char *ending = ENDINGS[scene->dims - 2][column];
            char *whole = ending ? text_format("%s_%s", name, ending) : NULL;
            if (whole && sph_loads_have_column(sph, whole))
                input_refuse_section(sph->input, obstacle->section,
                                     "would share the column %s with another obstacle. Rename it.",
                                     whole);
            sph->loads.names[index][column] = whole;
        }
        free(name);
    }
}

/* The load on each obstacle and on the tank, and then the fluid's gain. */
static int tally_words(const struct sph *sph)
{
    return (sph->config.solids.count + 1) * SPH_FREEDOMS + SPH_GAIN_WORDS;
}

void sph_loads_start(struct sph *sph)
{
    sph->loads.tally = buffer_create(MEMORY_DEVICE, tally_words(sph) * (int64_t)sizeof(uint64_t));
}

void sph_loads_destroy(struct sph *sph)
{
    for (int index = 0; index < sph->config.scene.obstacle_count; index++)
        for (int column = 0; column < OBSTACLE_COLUMNS; column++)
            free(sph->loads.names[index][column]);
    buffer_destroy(&sph->loads.tally);
}

static void add_loads(const struct sph *sph, int solids, struct gate gate)
{
    const struct sph_pass pass = sph_pass(sph, gate);
    for (int64_t index = 0; index < solids; index++)
        sph->solid_kernels.load(&pass, sph->particles->groups[ROWS_ACTIVE].count, &sph->bodies.view,
                                (int)index, false,
                                (uint64_t *)sph->loads.tally.data + index * SPH_FREEDOMS);
}

/* No particle of fluid feels these, so the check of momentum leaves them out. */
static void add_films(const struct sph *sph)
{
    const struct sph_pass pass = sph_pass(sph, (struct gate){0});
    if (sph->config.solids.floaters > 0)
        sph->solid_kernels.films(&pass, &sph->bodies.view, sph->particles->members,
                                 sph->particles->owned, sph->loads.tally.data);
}

/* Of all ranks. It leaves zeros on the device. The caller frees it. */
static uint64_t *take_tally(const struct sph *sph)
{
    const struct buffer *tally = &sph->loads.tally;
    uint64_t *words = memory_alloc(tally_words(sph), sizeof *words);
    buffer_download(words, tally);
    device_fill(tally->data, 0, tally->bytes, STREAM_MAIN);
    reduce_sum_each((int64_t *)words, tally_words(sph));
    return words;
}

/* A floater in 3-D has turned about one axis in all, by up to a whole turn. */
static void find_angles(const struct sph_solid *body, int dims, double degrees[3])
{
    const struct rotation *turn = &body->pose.turn;
    const double sine = sqrt(length_squared(turn->v));
    const bool tumbles = dims == 3 && body->floater >= 0 && sine > 0;
    for (int axis = 0; axis < 3; axis++)
        degrees[axis] =
            (tumbles ? 2 * atan2(sine, turn->w) * turn->v[axis] / sine : body->pose.angle[axis]) /
            DEGREE;
}

void sph_loads_observe(const struct sph *sph, struct measurement *measurement)
{
    const struct sph_config *config = &sph->config;
    if (config->solids.count == 0)
        return;
    ghosts_refresh(sph->particles, sph_flow_columns(sph));
    add_loads(sph, config->solids.count, (struct gate){0});
    add_films(sph);
    uint64_t *words = take_tally(sph);
    struct sph_solid *solids = sph_bodies_fetch(sph);
    const double unit = sph_load_unit(&config->physics) / (double)config->scene.copies;
    for (int64_t index = 0; index < config->solids.count; index++) {
        const struct sph_solid *solid = &solids[index];
        double values[OBSTACLE_COLUMNS];
        for (int part = 0; part < SPH_FREEDOMS; part++)
            values[part] = unit * load_part(solid, words + index * SPH_FREEDOMS, part);
        for (int axis = 0; axis < 3; axis++)
            values[SPH_FREEDOMS + axis] = solid->pose.centre[axis] - solid->pivot[axis];
        find_angles(solid, config->scene.dims, &values[SPH_FREEDOMS + SPH_ABOUT]);
        for (int column = 0; column < OBSTACLE_COLUMNS; column++)
            if (sph->loads.names[index][column])
                measurement_observe(measurement, sph->loads.names[index][column], values[column]);
    }
    free(solids);
    free(words);
}

/* ---- What the fluid loses, the solids must get ---- */

void sph_loads_weigh_stage(struct sph *sph, struct gate gate)
{
    const int64_t solids = sph->config.solids.count + 1;
    const struct sph_pass pass = sph_pass(sph, gate);
    add_loads(sph, (int)solids, gate);
    sph->solid_kernels.gain(&pass, sph->particles->groups[ROWS_ACTIVE].count,
                            (uint64_t *)sph->loads.tally.data + solids * SPH_FREEDOMS);
}

/* Each word that a particle adds is also cut short by up to 1. */
void sph_loads_balance(struct sph *sph)
{
    const int64_t solids = sph->config.solids.count + 1;
    uint64_t *words = take_tally(sph);
    const double doubt =
        sph_rounding(&sph->config) * (double)words[solids * SPH_FREEDOMS + SPH_GAIN_SIZE] +
        8 * (double)sph->fluid;
    bool balanced = true;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t left = 0;
        for (int64_t index = 0; index <= solids; index++)
            left += words[index * SPH_FREEDOMS + axis];
        balanced = balanced && fabs((double)(int64_t)left) <= doubt;
    }
    sph->loads.balances += !sph->faulty;
    sph->loads.unbalanced += !sph->faulty && !balanced;
    free(words);
}

void sph_loads_check(const struct sph *sph, struct measurement *measurement)
{
    if (sph->config.solids.count == 0)
        return;
    measurement_check(measurement, "momentum", (double)sph->loads.unbalanced, 0);
    measurement_count(measurement, sph->loads.balances);
    if (sph->loads.unbalanced > 0)
        measurement_explain(measurement,
                            "The obstacles and walls did not get the momentum that the "
                            "fluid lost. " MEASUREMENT_BLAME_MACHINE);
}

/* The solids on the device: their set-up, their part of a stage, and their saved state. */
#include "workloads/sph/state.h"

#include "base/text.h"
#include "parallel/allreduce.h"
#include "workloads/sph/saved_scene.h"

#include <stdlib.h>

enum { POSE_NUMBERS = sizeof(struct sph_pose) / sizeof(double) };

/* In spacings. */
static const double SAME_PLACE = 1e-6;

static struct label pose_name(int number)
{
    struct label name;
    snprintf(name.text, sizeof name.text, "obstacle_pose_%d", number + 1);
    return name;
}

static struct sph_solid *solids_of_config(const struct sph *sph)
{
    return solids_at_start(&sph->config.solids, &sph->config.scene, sph_config_dt(&sph->config));
}

static struct sph_pose saved_pose(const struct sph *sph, struct store *store, int index)
{
    struct sph_pose pose;
    const int number = saved_scene_number(store, sph->config.scene.obstacles[index].section);
    store_get_reals(store, pose_name(number).text, (double *)&pose, POSE_NUMBERS);
    return pose;
}

/* Its displacement, and the axis of its rotation times the angle. */
static void find_tank(const struct sph *sph, double time, double place[SPH_FREEDOMS])
{
    const struct sph_motion *law = &sph->config.forcing.tank;
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = motion_at(law, axis, time);
        place[SPH_ABOUT + axis] = motion_at(law, MOTION_ANGLE, time) * law->axis[axis];
    }
}

static void refuse_if_elsewhere(const struct sph *sph, const char *key, const char *what,
                                double distance, struct store *store, double time)
{
    if (distance > SAME_PLACE * sph->config.scene.spacing[0])
        input_refuse(sph->input, key,
                     "puts the %s elsewhere than %s has it, at t = %g. Change only later rows, or "
                     "start a new run.",
                     what, store_path(store), time);
}

static void vet_tank(const struct sph *sph, struct store *store, double time)
{
    const char *key =
        input_changed(sph->input, "tank.motion_file") ? "tank.motion_file" : "tank.axis";
    double saved[SPH_FREEDOMS] = {0}, place[SPH_FREEDOMS];
    if (!input_changed(sph->input, key))
        return;
    if (store_has_attribute(store, "tank_place"))
        store_get_reals(store, "tank_place", saved, SPH_FREEDOMS);
    find_tank(sph, time, place);
    for (int part = 0; part < SPH_FREEDOMS; part++)
        refuse_if_elsewhere(sph, key, "tank",
                            fabs(place[part] - saved[part]) *
                                (part < SPH_ABOUT ? 1 : sph->config.tank_reach),
                            store, time);
}

/* A table may change after the checkpoint's time. */
void sph_bodies_vet_changes(const void *self, const struct checkpoint *restart)
{
    const struct sph *sph = self;
    const struct scene *scene = &sph->config.scene;
    struct sph_solid *solids = solids_of_config(sph);
    double time;
    store_get_reals(restart->store, "time", &time, 1);
    vet_tank(sph, restart->store, time);
    for (int index = 0; index < scene->obstacle_count; index++) {
        const char *key = input_key_in(sph->input, scene->obstacles[index].section, "motion_file");
        const bool has_table = input_given(sph->input, key);
        if (has_table != (input_before(sph->input, key)->text != NULL))
            input_refuse_change(sph->input, key);
        if (!has_table)
            continue;
        struct sph_solid *solid = &solids[index];
        const struct sph_pose saved = saved_pose(sph, restart->store, index);
        sph_prescribe(solid, time);
        for (int axis = 0; axis < 3; axis++)
            refuse_if_elsewhere(sph, key, "obstacle",
                                fabs(solid->pose.centre[axis] - saved.centre[axis]) +
                                    fabs(solid->pose.angle[axis] - saved.angle[axis]) *
                                        solid->reach,
                                restart->store, time);
    }
    free(solids);
}

void sph_bodies_start(struct sph *sph, const struct checkpoint *restart)
{
    const struct sph_config *config = &sph->config;
    struct bodies *bodies = &sph->bodies;
    const int count = config->solids.count;
    struct sph_solid *solids = solids_of_config(sph);
    for (int index = 0; index < count; index++) {
        struct sph_solid *solid = &solids[index];
        if (restart->store && solid->type >= SPH_BODY)
            solid->pose = saved_pose(sph, restart->store, index);
        solid->motion = motion_upload(&solid->motion, &bodies->tables[index]);
        if (solid->shape.runs)
            bodies->runs[index] = buffer_upload(
                solid->shape.runs, solid->shape.run_count * (int64_t)sizeof(struct solid_run));
        solid->shape.runs = bodies->runs[index].data;
    }
    /* A released checkpoint does not say which sites its obstacles took. It has no floaters. */
    solids[count].has_strays = restart->store && config->solids.floaters == 0;
    bodies->solids = buffer_upload(solids, (count + 1) * (int64_t)sizeof *solids);
    free(solids);

    /* A contact lasts some thirty steps. */
    bodies->view = (struct sph_solids){.of = bodies->solids.data,
                                       .obstacles = count,
                                       .floaters = config->solids.floaters,
                                       .contact_frequency = 0.1 / sph_config_dt(config)};
    bodies->sums = buffer_create(MEMORY_DEVICE, (sph_solid_words(&bodies->view) + SPH_FREEDOMS) *
                                                    (int64_t)sizeof(uint64_t));
    bodies->view.sums = bodies->sums.data;
    sph->forcing = config->forcing;
    sph->forcing.tank = motion_upload(&config->forcing.tank, &bodies->tables[count]);
}

void sph_bodies_destroy(struct sph *sph)
{
    struct bodies *bodies = &sph->bodies;
    for (int index = 0; index < LENGTH(bodies->tables); index++) {
        buffer_destroy(&bodies->tables[index]);
        buffer_destroy(&bodies->runs[index]);
    }
    buffer_destroy(&bodies->solids);
    buffer_destroy(&bodies->sums);
}

void sph_bodies_label(struct sph *sph, bool at_start)
{
    const struct sph_particles particles = sph_particles(sph);
    if (sph->bodies.view.obstacles > 0)
        sph->solid_kernels.label(&particles, &sph->bodies.view, at_start);
}

struct sph_solid *sph_bodies_fetch(const struct sph *sph)
{
    struct sph_solid *solids = memory_alloc(sph->bodies.solids.bytes, 1);
    buffer_download(solids, &sph->bodies.solids);
    return solids;
}

void sph_bodies_save(const struct sph *sph, struct store *checkpoint)
{
    struct sph_solid *solids = sph_bodies_fetch(sph);
    for (int index = 0; index < sph->bodies.view.obstacles; index++)
        if (solids[index].type >= SPH_BODY)
            store_put_reals(checkpoint, pose_name(index).text, (const double *)&solids[index].pose,
                            POSE_NUMBERS);
    free(solids);
    double place[SPH_FREEDOMS];
    find_tank(sph, sph->clock.time, place);
    if (sph->config.forcing.tank_moves)
        store_put_reals(checkpoint, "tank_place", place, SPH_FREEDOMS);
}

/* The load on a body whose motion is prescribed goes to the spare words after the sums. */
void sph_bodies_meet_fluid(struct sph *sph, struct gate gate)
{
    const struct solids *solids = &sph->config.solids;
    const struct sph_solids *view = &sph->bodies.view;
    if (solids->bodies == 0)
        return;
    const struct sph_pass pass = sph_pass(sph, gate);
    for (int index = 0; index < solids->count; index++) {
        const int floater = solids->of[index].floater;
        const int word = floater < 0 ? sph_solid_words(view) : floater * SPH_FREEDOMS;
        if (solids->of[index].type >= SPH_BODY)
            sph->solid_kernels.load(&pass, sph->particles->groups[ROWS_ACTIVE].count, view, index,
                                    true, view->sums + word);
    }
    if (view->floaters > 0)
        sph->solid_kernels.films(&pass, view, sph->particles->members, sph->particles->owned, NULL);
}

void sph_bodies_move(struct sph *sph, const struct sph_move *move)
{
    const struct sph_solids *view = &sph->bodies.view;
    const struct particles *particles = sph->particles;
    if (sph->config.solids.bodies == 0)
        return;
    const struct sph_pass pass = sph_pass(sph, move->gate);
    if (view->floaters > 0)
        sph_sum_contacts(&pass, view, particles->members, particles->owned);
    for (int done = 0; done < sph_solid_words(view); done += REDUCTION_MAX_WORDS)
        allreduce(&(struct reduction){
            .words = view->sums + done,
            .sums = (int)min64(sph_solid_words(view) - done, REDUCTION_MAX_WORDS)});
    sph_advance_bodies(&pass, view, move->stage);
    sph->solid_kernels.carry(move, view, particles->members, particles->owned);
}

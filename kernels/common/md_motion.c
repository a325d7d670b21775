/* Kernels that change velocities and move atoms, apart from the forces. */
#include "physics/md_motion.h"
#include "philox.h"

struct opening_job {
    struct md_atoms atoms;
    struct md_opening opening;
    struct md_thermostat_action thermostat;
};

KERNEL_INLINE void langevin_normals(uint32_t seed, int64_t id, uint64_t step, double normal[3])
{
    random_normals(random_draw(seed, RANDOM_MD_LANGEVIN, (uint64_t)id, step), normal);
}

KERNEL_INLINE void open_step(const struct opening_job *job, int32_t row, bool langevin)
{
    const struct md_atoms *atoms = &job->atoms;
    const struct md_thermostat_action *thermostat = &job->thermostat;
    const int32_t i = atoms->list.owned[row], type = atoms->view.type[i];
    double v[3], force[3];
    vector_load(v, atoms->velocity, i);
    vector_load(force, atoms->force, i);
    struct md_control *control = job->opening.control;
    if (gate_is_closed(gate_of_step(control, job->opening.step - 1)))
        return;
    for (int axis = 0; axis < 3 && thermostat->chained; axis++)
        v[axis] = v[axis] * control->owed[0][axis] * control->owed[1][axis];
    half_kick(v, force, &atoms->species[type]);

    /* BAOAB (Leimkuhler and Matthews): half the move is before the random kick, and half after. */
    double mean[3] = {v[0], v[1], v[2]};
    if (langevin) {
        double normal[3];
        langevin_normals(thermostat->seed, atoms->view.id[i], job->opening.step, normal);
        const double noise =
            is_frozen(atoms, i) ? 0 : thermostat->noise / sqrt(atoms->species[type].mass);
        for (int axis = 0; axis < 3; axis++) {
            v[axis] = fma(thermostat->keep, v[axis], noise * normal[axis]);
            mean[axis] = 0.5 * (mean[axis] + v[axis]);
        }
    }
    if (thermostat->stretched)
        move_in_frame(atoms, &job->opening, i, type, mean);
    else
        move_atom(atoms, &job->opening, i, type, mean);
    vector_store(atoms->velocity, i, v);
}

KERNEL_INLINE void open_without_noise(const struct opening_job *job, int32_t row)
{
    open_step(job, row, false);
}

KERNEL_INLINE void open_langevin(const struct opening_job *job, int32_t row)
{
    open_step(job, row, true);
}

void md_open_step(const struct md_atoms *atoms, const struct md_opening *opening,
                  const struct md_thermostat_action *thermostat)
{
    const struct opening_job job = {*atoms, *opening, *thermostat};
    if (thermostat->langevin)
        FOR_EACH(open_langevin, &job, atoms->owned, STREAM_MAIN);
    else
        FOR_EACH(open_without_noise, &job, atoms->owned, STREAM_MAIN);
}

struct closing_job {
    struct md_atoms atoms;
    struct gate gate;
};

KERNEL_INLINE void close_step(const struct closing_job *job, int32_t row)
{
    if (gate_is_closed(job->gate))
        return;
    const struct md_atoms *atoms = &job->atoms;
    const int32_t i = atoms->list.owned[row];
    double v[3], force[3];
    vector_load(v, atoms->velocity, i);
    vector_load(force, atoms->force, i);
    half_kick(v, force, &atoms->species[atoms->view.type[i]]);
    vector_store(atoms->velocity, i, v);
}

void md_close_step(const struct md_atoms *atoms, struct gate gate)
{
    const struct closing_job job = {*atoms, gate};
    FOR_EACH(close_step, &job, atoms->owned, STREAM_MAIN);
}

struct noise_job {
    const int64_t *ids;
    uint32_t seed;
    uint64_t step;
    double *normals;
};

KERNEL_INLINE void draw_noise(const struct noise_job *job, int32_t item)
{
    langevin_normals(job->seed, job->ids[item], job->step, job->normals + 3 * (int64_t)item);
}

void md_draw_noise(const int64_t *ids, int64_t count, uint32_t seed, uint64_t step, double *normals)
{
    const struct noise_job job = {ids, seed, step, normals};
    FOR_EACH(draw_noise, &job, count, STREAM_MAIN);
}

struct drawing_job {
    struct md_atoms atoms;
    uint32_t seed;
    uint64_t stage;
};

KERNEL_INLINE void draw_velocity(const struct drawing_job *job, int32_t row)
{
    const struct md_atoms *atoms = &job->atoms;
    const int32_t i = atoms->list.owned[row];
    double normal[3];
    random_normals(
        random_draw(job->seed, RANDOM_MD_VELOCITY, (uint64_t)atoms->view.id[i], job->stage),
        normal);
    for (int axis = 0; axis < 3; axis++)
        atoms->velocity[axis][i] = is_frozen(atoms, i) ? 0 : normal[axis] / sqrt(mass_of(atoms, i));
}

void md_draw_velocities(const struct md_atoms *atoms, uint32_t seed, int stage)
{
    const struct drawing_job job = {*atoms, seed, (uint64_t)stage};
    FOR_EACH(draw_velocity, &job, atoms->owned, STREAM_MAIN);
}

struct adjusting_job {
    struct md_atoms atoms;
    double drift[3], scale[3];
};

KERNEL_INLINE void adjust_velocity(const struct adjusting_job *job, int32_t row)
{
    const int32_t i = job->atoms.list.owned[row];
    for (int axis = 0; axis < 3; axis++)
        job->atoms.velocity[axis][i] =
            is_frozen(&job->atoms, i)
                ? 0
                : (job->atoms.velocity[axis][i] - job->drift[axis]) * job->scale[axis];
}

void md_adjust_velocities(const struct md_atoms *atoms, const double drift[3],
                          const double scale[3])
{
    const struct adjusting_job job = {
        *atoms, {drift[0], drift[1], drift[2]}, {scale[0], scale[1], scale[2]}};
    FOR_EACH(adjust_velocity, &job, atoms->owned, STREAM_MAIN);
}

/* The last state as a LAMMPS data file. The root fetches and writes one batch of atoms at a time.
 */
#include "workloads/md/state.h"

#include "parallel/ranks.h"
#include "particles/particle_io.h"
#include "particles/route.h"

#include <inttypes.h>
#include <stdlib.h>

static void write_pair_coefficients(FILE *file, const struct md_config *config)
{
    fprintf(file, "\nPairIJ Coeffs # lj/cut\n\n");
    for (int a = 0; a < config->source.types; a++)
        for (int b = a; b < config->source.types; b++)
            fprintf(file, "%d %d %.17g %.17g %.17g\n", a + 1, b + 1, config->pair[a][b].epsilon,
                    config->pair[a][b].sigma, config->pair[a][b].cutoff);
}

static void write_header(FILE *file, const struct md *md)
{
    const struct md_config *config = &md->config;
    fprintf(file, "LAMMPS data file from miniapp, timestep = %" PRId64 ", units = %s\n\n", md->step,
            config->units.name);
    fprintf(file, "%" PRId64 " atoms\n%d atom types\n\n", md->atoms, config->source.types);
    for (int axis = 0; axis < 3; axis++)
        fprintf(file, "%.17g %.17g %clo %chi\n", md->space.lo[axis],
                md->space.lo[axis] + md->space.length[axis], 'x' + axis, 'x' + axis);
    fprintf(file, "\nMasses\n\n");
    for (int type = 0; type < config->source.types; type++) {
        const char *name = config->is_eam ? config->eam.element[config->element[type]].name : "";
        name = *name ? name : config->source.name[type];
        fprintf(file, "%d %.17g%s%s\n", type + 1, config->mass[type], *name ? " # " : "", name);
    }
    if (!config->is_eam)
        write_pair_coefficients(file, config);
}

/* The caller frees the rows. */
static void *fetch(const struct md *md, int column, int width, int64_t first, int64_t count)
{
    void *rows = memory_alloc(count * width, md->particles->bytes[column]);
    route_fetch(md->particles->route, column, width, first, count, rows);
    return rows;
}

static void write_atoms(FILE *file, const struct md *md, int64_t first, int64_t count)
{
    int64_t *label = fetch(md, ATOM_LABEL, 1, first, count);
    int32_t *type = fetch(md, PARTICLE_TYPE, 1, first, count);
    double(*x)[3] = fetch(md, PARTICLE_WRAPPED, 3, first, count);
    int32_t(*image)[3] = fetch(md, PARTICLE_WRAPPED_IMAGE, 3, first, count);
    for (int64_t i = 0; i < count; i++)
        fprintf(file, "%" PRId64 " %d %.17g %.17g %.17g %d %d %d\n", label[i], type[i] + 1, x[i][0],
                x[i][1], x[i][2], image[i][0], image[i][1], image[i][2]);
    free(image);
    free(x);
    free(type);
    free(label);
}

static void write_velocities(FILE *file, const struct md *md, int64_t first, int64_t count)
{
    int64_t *label = fetch(md, ATOM_LABEL, 1, first, count);
    double(*v)[3] = fetch(md, ATOM_VELOCITY, 3, first, count);
    for (int64_t i = 0; i < count; i++)
        fprintf(file, "%" PRId64 " %.17g %.17g %.17g\n", label[i], v[i][0], v[i][1], v[i][2]);
    free(v);
    free(label);
}

static void write_section(FILE *file, const struct md *md, const char *heading,
                          void (*write)(FILE *, const struct md *, int64_t, int64_t))
{
    if (file)
        fprintf(file, "\n%s\n\n", heading);
    for (int64_t first = 0; first < md->atoms; first += PARTICLE_BATCH)
        write(file, md, first, file ? min64(md->atoms - first, PARTICLE_BATCH) : 0);
}

void md_write_final_data(struct md *md, const struct folder *folder)
{
    FILE *file = ranks_is_root() ? folder_begin_text(folder, FILE_FINAL_DATA) : NULL;
    particles_wrap_for_output(md->particles);
    if (file)
        write_header(file, md);
    write_section(file, md, "Atoms # atomic", write_atoms);
    write_section(file, md, "Velocities", write_velocities);
    if (file)
        folder_commit_text(folder, FILE_FINAL_DATA, file);
}

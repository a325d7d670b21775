/* The last state as a LAMMPS data file. The root fetches and writes one window of atoms at a time.
 */
#include "workloads/md/state.h"

#include "parallel/ranks.h"
#include "particles/rows.h"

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

static void write_header(FILE *file, const struct md *md, const double lo[3])
{
    const struct md_config *config = &md->config;
    fprintf(file, "LAMMPS data file from miniapp, timestep = %" PRId64 ", units = %s\n\n", md->step,
            config->units.name);
    fprintf(file, "%" PRId64 " atoms\n%d atom types\n\n", md->atoms, config->source.types);
    for (int axis = 0; axis < 3; axis++)
        fprintf(file, "%.17g %.17g %clo %chi\n", lo[axis], lo[axis] + md->box.length[axis],
                'x' + axis, 'x' + axis);
    fprintf(file, "\nMasses\n\n");
    for (int type = 0; type < config->source.types; type++) {
        const char *name = md_type_name(config, type);
        fprintf(file, "%d %.17g%s%s\n", type + 1, config->mass[type], *name ? " # " : "", name);
    }
    if (config->potential->formula == MD_LENNARD_JONES)
        write_pair_coefficients(file, config);
}

enum { LABEL, VECTOR, TYPE, IMAGE, FIELDS };

/* One line for each atom, once a window's last field has come. */
struct section {
    struct sink sink;
    FILE *file;
    int last_field, field;
    int64_t rows;
    void *values[FIELDS];
};

static void *room_for_field(struct sink *sink, int field, int64_t first, int64_t count)
{
    (void)first;
    struct section *section = (struct section *)sink;
    section->field = field;
    section->rows = field == LABEL ? count : section->rows;
    return section->values[field] = memory_resize(section->values[field], count, sizeof(double));
}

static void write_lines(struct sink *sink)
{
    const struct section *section = (struct section *)sink;
    const int64_t *label = section->values[LABEL];
    const double *x = section->values[VECTOR];
    const int32_t *type = section->values[TYPE], *image = section->values[IMAGE];
    for (int64_t i = 0; i < section->rows && section->field == section->last_field; i++, x += 3)
        if (section->last_field == VECTOR)
            fprintf(section->file, "%" PRId64 " %.17g %.17g %.17g\n", label[i], x[0], x[1], x[2]);
        else
            fprintf(section->file, "%" PRId64 " %d %.17g %.17g %.17g %d %d %d\n", label[i], type[i],
                    x[0], x[1], x[2], image[3 * i], image[3 * i + 1], image[3 * i + 2]);
}

static void write_section(FILE *file, const struct md *md, const char *heading, int vector,
                          int last_field)
{
    struct rows_request request = {md->particles,
                                   {[LABEL] = {"id", ATOM_LABEL, 1, FIELD_INTEGERS},
                                    [VECTOR] = {"vector", vector, 3, FIELD_REALS},
                                    [TYPE] = {"type", PARTICLE_TYPE, 1, FIELD_FROM_ONE},
                                    [IMAGE] = {"image", PARTICLE_WRAPPED_IMAGE, 3, FIELD_INTEGERS}},
                                   md->atoms,
                                   md->atoms};
    request.fields[last_field + 1].name = NULL;
    struct section section = {{room_for_field, write_lines}, file, .last_field = last_field};
    if (file)
        fprintf(file, "\n%s\n\n", heading);
    rows_fetch(&request, &section.sink);
    for (int field = 0; field < FIELDS; field++)
        free(section.values[field]);
}

void md_write_final_data(struct md *md, const struct folder *folder)
{
    FILE *file = ranks_is_root() ? folder_begin_text(folder, FILE_FINAL_DATA) : NULL;
    double lo[3];
    md_wrap_for_output(md, lo);
    if (file)
        write_header(file, md, lo);
    write_section(file, md, "Atoms # atomic", PARTICLE_WRAPPED, IMAGE);
    write_section(file, md, "Velocities", ATOM_VELOCITY, VECTOR);
    if (file)
        folder_commit_text(folder, FILE_FINAL_DATA, file);
}

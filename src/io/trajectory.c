/* H5MD 1.1, in the form that MDAnalysis reads: the group is called "trajectory", the box is a time
 * series of matrices, and units are variable-length strings. */
#include "io/trajectory.h"

#include "base/memory.h"
#include "base/text.h"
#include "build_info.h"
#include "io/store_private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INTERVAL "/observables/dt/value"

struct segment {
    struct store out; /* only its path and file */
    hid_t group;
    hsize_t frames, atoms;
    struct trajectory_facts facts;
};

static void put_texts(const struct segment *segment, const char *path, const char *name,
                      const char *text, int count)
{
    const struct store *out = &segment->out;
    const hid_t object = H5_CHECK(out, H5Oopen(out->file, path, H5P_DEFAULT));
    const hid_t type = H5_CHECK(out, H5Tcopy(H5T_C_S1));
    H5_CHECK(out, H5Tset_size(type, H5T_VARIABLE));
    attribute_put(out, object, name, type, (const char *[3]){text, text, text}, count);
    H5_CHECK(out, H5Tclose(type));
    H5_CHECK(out, H5Oclose(object));
}

/* With one attribute of integers, if `name` is not NULL. */
static void add_group(const struct segment *segment, const char *path, const char *name,
                      const int *values, int count)
{
    const struct store *out = &segment->out;
    const hid_t group =
        H5_CHECK(out, H5Gcreate2(out->file, path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    if (name)
        attribute_put(out, group, name, H5T_NATIVE_INT, values, count);
    H5_CHECK(out, H5Gclose(group));
}

static void add_dataset(const struct segment *segment, const char *name, hid_t type, int dims,
                        const hsize_t shape[], const char *unit)
{
    const struct store *out = &segment->out;
    const hid_t space = H5_CHECK(out, H5Screate_simple(dims, shape, NULL));
    H5_CHECK(out, H5Dclose(H5_CHECK(out, H5Dcreate2(segment->group, name, type, space, H5P_DEFAULT,
                                                    H5P_DEFAULT, H5P_DEFAULT))));
    H5_CHECK(out, H5Sclose(space));
    char *path = text_format("particles/trajectory/%s", name);
    if (unit)
        put_texts(segment, path, "unit", unit, 1);
    free(path);
}

/* All series share the step and the time of the positions, which come first. */
static void share_clock(const struct segment *segment, const char *series)
{
    for (int index = 0; index < 2; index++) {
        const char *shared = index == 0 ? "position/step" : "position/time";
        char *own = text_format("%s%s", series, strchr(shared, '/'));
        H5_CHECK(&segment->out, H5Lcreate_hard(segment->group, shared, segment->group, own,
                                               H5P_DEFAULT, H5P_DEFAULT));
        free(own);
    }
}

static void add_series(const struct segment *segment, const char *name, hid_t type, hsize_t rows,
                       const char *unit)
{
    char *group = text_format("particles/trajectory/%s", name),
         *value = text_format("%s/value", name);
    add_group(segment, group, NULL, NULL, 0);
    add_dataset(segment, value, type, 3, (const hsize_t[]){segment->frames, rows, 3}, unit);
    if (strcmp(name, "position") == 0) {
        add_dataset(segment, "position/step", H5T_NATIVE_INT64, 1, &segment->frames, NULL);
        add_dataset(segment, "position/time", H5T_NATIVE_DOUBLE, 1, &segment->frames, "ps");
    } else {
        share_clock(segment, name);
    }
    free(value);
    free(group);
}

/* MDAnalysis takes the time between frames from this observable, and else makes it 1. */
static void add_interval(const struct segment *segment)
{
    add_group(segment, "observables", NULL, NULL, 0);
    add_group(segment, "observables/dt", NULL, NULL, 0);
    add_dataset(segment, INTERVAL, H5T_NATIVE_DOUBLE, 1, &segment->frames, NULL);
    share_clock(segment, "/observables/dt");
}

/* MDAnalysis refuses units that it does not know, so reduced ones get the labels of metal units. */
static void lay_out(struct segment *segment, struct store *first)
{
    struct array positions = {.name = "position"};
    if (!store_describe_array(first, &positions))
        fail(STATUS_FAILED, "%s has no positions for the trajectory.", store_path(first));
    segment->atoms = (hsize_t)positions.shape[1];

    add_group(segment, "h5md", "version", (const int[]){1, 1}, 2);
    add_group(segment, "h5md/author", NULL, NULL, 0);
    add_group(segment, "h5md/creator", NULL, NULL, 0);
    add_group(segment, "parameters", NULL, NULL, 0);
    add_group(segment, "particles", NULL, NULL, 0);
    add_group(segment, "particles/trajectory", NULL, NULL, 0);
    add_group(segment, "particles/trajectory/box", "dimension", (const int[]){3}, 1);
    put_texts(segment, "h5md/author", "name", "unknown", 1);
    put_texts(segment, "h5md/creator", "name", "miniapp", 1);
    put_texts(segment, "h5md/creator", "version", BUILD_VERSION, 1);
    put_texts(segment, "particles/trajectory/box", "boundary", "periodic", 3);
    char *units = store_get_text(first, "units");
    put_texts(segment, "parameters", "units", units, 1);
    free(units);

    segment->group =
        H5_CHECK(&segment->out, H5Gopen2(segment->out.file, "particles/trajectory", H5P_DEFAULT));
    add_series(segment, "position", H5T_NATIVE_DOUBLE, segment->atoms, "Angstrom");
    add_series(segment, "velocity", H5T_NATIVE_DOUBLE, segment->atoms, "Angstrom ps-1");
    add_series(segment, "image", H5T_NATIVE_INT32, segment->atoms, NULL);
    add_series(segment, "box/edges", H5T_NATIVE_DOUBLE, 3, "Angstrom");
    add_dataset(segment, "id", H5T_NATIVE_INT64, 1, &segment->atoms, NULL);
    add_dataset(segment, "species", H5T_NATIVE_INT32, 1, &segment->atoms, NULL);
    add_dataset(segment, "mass", H5T_NATIVE_DOUBLE, 1, &segment->atoms, NULL);
    if (segment->facts.interval > 0)
        add_interval(segment);
}

/* A dataset with one axis takes only `start[0]` and `count[0]`. */
static void write_block(const struct segment *segment, const char *name, hid_t type,
                        const hsize_t start[3], const hsize_t count[3], const void *values)
{
    const struct store *out = &segment->out;
    const hid_t dataset = H5_CHECK(out, H5Dopen2(segment->group, name, H5P_DEFAULT));
    const hid_t in_file = H5_CHECK(out, H5Dget_space(dataset));
    const hid_t in_memory =
        H5_CHECK(out, H5Screate_simple(H5Sget_simple_extent_ndims(in_file), count, NULL));
    H5_CHECK(out, H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL));
    H5_CHECK(out, H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, values));
    H5_CHECK(out, H5Sclose(in_memory));
    H5_CHECK(out, H5Sclose(in_file));
    H5_CHECK(out, H5Dclose(dataset));
}

struct copying {
    const struct segment *segment;
    const char *to;
    hsize_t frame;
    struct array array;
};

static void write_rows(void *owner, struct box chunk, void *host, bool to_host)
{
    (void)to_host;
    const struct copying *copying = owner;
    const int along = copying->array.dims - 1;
    const hsize_t first = (hsize_t)chunk.lo[along], rows = (hsize_t)box_size(chunk, along);
    const hsize_t start[2][3] = {{first}, {copying->frame, first, 0}},
                  count[2][3] = {{rows}, {1, rows, 3}};
    write_block(copying->segment, copying->to, array_type(&copying->array), start[along],
                count[along], host);
}

static void write_masses(void *owner, struct box chunk, void *host, bool to_host)
{
    (void)to_host;
    const struct copying *copying = owner;
    const struct segment *segment = copying->segment;
    const hsize_t start[3] = {(hsize_t)chunk.lo[0]}, count[3] = {(hsize_t)box_size(chunk, 0)};
    const int32_t *type = host;
    double *masses = memory_alloc((int64_t)count[0], sizeof *masses);
    for (hsize_t row = 0; row < count[0]; row++)
        masses[row] = 1 <= type[row] && type[row] <= segment->facts.types
                          ? segment->facts.masses[type[row] - 1]
                          : NAN;
    write_block(segment, copying->to, H5T_NATIVE_DOUBLE, start, count, masses);
    free(masses);
}

static void copy_array(const struct segment *segment, struct store *snapshot, const char *from,
                       const char *to, hsize_t frame)
{
    struct copying copying = {segment, to, frame, {.name = from, .owner = &copying}};
    copying.array.copy = strcmp(to, "mass") == 0 ? write_masses : write_rows;
    store_describe_array(snapshot, &copying.array);
    copying.array.part = box_of_shape(copying.array.shape);
    store_get_array(snapshot, &copying.array);
}

static void copy_frame(const struct segment *segment, struct store *snapshot, hsize_t frame)
{
    const hsize_t start[3] = {frame}, count[3] = {1, 3, 3};
    int64_t step;
    double time, length[3];
    store_get_integers(snapshot, "step", &step, 1);
    store_get_reals(snapshot, "time", &time, 1);
    store_get_reals(snapshot, "box_length", length, 3);
    const double edges[3][3] = {{length[0], 0, 0}, {0, length[1], 0}, {0, 0, length[2]}};
    write_block(segment, "position/step", H5T_NATIVE_INT64, start, count, &step);
    write_block(segment, "position/time", H5T_NATIVE_DOUBLE, start, count, &time);
    write_block(segment, "box/edges/value", H5T_NATIVE_DOUBLE, start, count, edges);
    if (segment->facts.interval > 0)
        write_block(segment, INTERVAL, H5T_NATIVE_DOUBLE, start, count, &segment->facts.interval);
    copy_array(segment, snapshot, "position", "position/value", frame);
    copy_array(segment, snapshot, "velocity", "velocity/value", frame);
    copy_array(segment, snapshot, "image", "image/value", frame);
    if (frame == 0) {
        copy_array(segment, snapshot, "id", "id", 0);
        copy_array(segment, snapshot, "type", "species", 0);
        copy_array(segment, snapshot, "type", "mass", 0);
    }
}

static void write_segment(const struct folder *folder, struct segment segment,
                          const int64_t steps[])
{
    const struct file file = {.kind = FILE_TRAJECTORY, .step = steps[segment.frames - 1]};
    const struct store *out = &segment.out;
    char *unfinished = catalog_path(folder_path(folder), (struct file){file.kind, file.step, true});
    folder_begin(folder, file);
    segment.out.path = catalog_path(folder_path(folder), file);
    segment.out.file = H5_CHECK(out, H5Fcreate(unfinished, H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
    for (hsize_t frame = 0; frame < segment.frames; frame++) {
        char *path = catalog_path(folder_path(folder),
                                  (struct file){.kind = FILE_SNAPSHOT, .step = steps[frame]});
        struct store *snapshot = store_open(path);
        if (!snapshot)
            fail(STATUS_FAILED,
                 "cannot read %s for the trajectory. Remove it, and go on with "
                 "--restart auto.",
                 path);
        if (frame == 0)
            lay_out(&segment, snapshot);
        copy_frame(&segment, snapshot, frame);
        store_close(snapshot);
        free(path);
    }
    H5_CHECK(out, H5Gclose(segment.group));
    H5_CHECK(out, H5Fclose(out->file));
    folder_commit(folder, file);
    free(unfinished);
    free(out->path);
}

static bool is_readable(const char *folder, enum file_kind kind, int64_t step)
{
    const enum owner owner = catalog_owner(folder, (struct file){.kind = kind, .step = step});
    return owner == OWNER_US || owner == OWNER_LINK;
}

void trajectory_add_segment(const struct folder *folder, struct trajectory_facts facts)
{
    const char *path = folder_path(folder);
    struct segment segment = {.facts = facts};
    int segments, snapshots;
    int64_t *ends = catalog_steps(path, FILE_TRAJECTORY, &segments);
    int64_t *steps = catalog_steps(path, FILE_SNAPSHOT, &snapshots);
    while (segments > 0 && !is_readable(path, FILE_TRAJECTORY, ends[segments - 1]))
        segments--;
    for (int index = 0; index < snapshots; index++)
        if ((segments == 0 || steps[index] > ends[segments - 1]) &&
            is_readable(path, FILE_SNAPSHOT, steps[index]))
            steps[segment.frames++] = steps[index];
    if (segment.frames > 0)
        write_segment(folder, segment, steps);
    free(steps);
    free(ends);
}

/* H5MD 1.1, in the form that MDAnalysis reads: the group is called "trajectory", the box is a time
 * series of matrices, and units are variable-length strings. */
#include "io/trajectory.h"

#include "base/files.h"
#include "base/text.h"
#include "build_info.h"
#include "io/snapshot.h"
#include "io/store_private.h"

#include <stdlib.h>
#include <string.h>

struct segment {
    struct store out; /* only its path and file */
    hid_t group;
    hsize_t frames, atoms;
};

static struct numbered_files segments_in(const char *folder, const char *suffix)
{
    return (struct numbered_files){folder, "trajectory", suffix};
}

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
static void add_series(const struct segment *segment, const char *name, hid_t type, hsize_t rows,
                       const char *unit)
{
    char *group = text_format("particles/trajectory/%s", name),
         *value = text_format("%s/value", name);
    add_group(segment, group, NULL, NULL, 0);
    add_dataset(segment, value, type, 3, (const hsize_t[]){segment->frames, rows, 3}, unit);
    for (int index = 0; index < 2; index++) {
        const char *shared = index == 0 ? "position/step" : "position/time";
        char *own = text_format("%s%s", name, strchr(shared, '/'));
        if (strcmp(own, shared) == 0)
            add_dataset(segment, own, index == 0 ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE, 1,
                        &segment->frames, index == 0 ? NULL : "ps");
        else
            H5_CHECK(&segment->out, H5Lcreate_hard(segment->group, shared, segment->group, own,
                                                   H5P_DEFAULT, H5P_DEFAULT));
        free(own);
    }
    free(value);
    free(group);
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

static void copy_array(const struct segment *segment, struct store *snapshot, const char *from,
                       const char *to, hsize_t frame)
{
    struct copying copying = {
        segment, to, frame, {.name = from, .copy = write_rows, .owner = &copying}};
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
    copy_array(segment, snapshot, "position", "position/value", frame);
    copy_array(segment, snapshot, "velocity", "velocity/value", frame);
    copy_array(segment, snapshot, "image", "image/value", frame);
    if (frame == 0) {
        copy_array(segment, snapshot, "id", "id", 0);
        copy_array(segment, snapshot, "type", "species", 0);
    }
}

static void write_segment(const char *folder, const int64_t steps[], int count)
{
    struct segment segment = {.out.path =
                                  numbered_path(segments_in(folder, ".h5md"), steps[count - 1]),
                              .frames = (hsize_t)count};
    const struct store *out = &segment.out;
    char *unfinished = text_format("%s" FILE_UNFINISHED, out->path);
    segment.out.file =
        H5_CHECK(out, H5Fcreate(unfinished, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    for (int frame = 0; frame < count; frame++) {
        char *path = numbered_path(snapshot_files(folder), steps[frame]);
        struct store *snapshot = store_open(path);
        if (!snapshot)
            fail(STATUS_FAILED,
                 "cannot read %s for the trajectory. Remove it, and go on with "
                 "--restart auto.",
                 path);
        if (frame == 0)
            lay_out(&segment, snapshot);
        copy_frame(&segment, snapshot, (hsize_t)frame);
        store_close(snapshot);
        free(path);
    }
    H5_CHECK(out, H5Gclose(segment.group));
    H5_CHECK(out, H5Fclose(out->file));
    file_finish(out->path);
    free(unfinished);
    free(out->path);
}

void trajectory_add_segment(const char *folder)
{
    int segments, snapshots, first = 0;
    int64_t *ends = numbered_steps(segments_in(folder, ".h5md"), &segments);
    int64_t *steps = numbered_steps(snapshot_files(folder), &snapshots);
    while (segments > 0 && first < snapshots && steps[first] <= ends[segments - 1])
        first++;
    if (first < snapshots)
        write_segment(folder, steps + first, snapshots - first);
    free(steps);
    free(ends);
}

void trajectory_remove_after(const char *folder, int64_t step)
{
    numbered_remove_after(segments_in(folder, ".h5md"), step);
    numbered_remove_after(segments_in(folder, ".h5md" FILE_UNFINISHED), -1);
}

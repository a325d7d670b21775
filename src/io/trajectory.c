/* H5MD 1.1, in the form that MDAnalysis reads: the group is called "trajectory", the box is a time
 * series of matrices, and units are variable-length strings.
 *
 * A job writes one segment, trajectory-LAST_STEP.h5md. The root keeps it open, with all of HDF5's
 * own structures in memory. So new frames go past what the file on the disk describes, and that
 * stays whole until publish() flushes them under the unfinished name. */
#include "base/memory.h"
#include "base/text.h"
#include "build_info.h"
#include "io/store_private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define INTERVAL "/observables/dt/value"

/* Small frames share a chunk. Large ones take several, since HDF5's end at 4 GiB. */
enum { LEAST_CHUNK_ROWS = 2048, MOST_CHUNK_ROWS = 1 << 24, CLOCK_CHUNK_FRAMES = 64 };

/* For striping: a segment is taken to grow to so many snapshots. */
enum { EXPECTED_FRAMES = 100 };

struct segment {
    const struct folder *folder;
    struct frame_facts facts;
    struct store out; /* only its path and file; there is no segment while the path is NULL */
    hid_t group;
    hsize_t frames, atoms;
    struct file name; /* unfinished until it is first published */
    int64_t last_step;
    ino_t inode;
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

/* With a chunk it is a series, which has no frames yet and grows along its first axis. */
static void add_dataset(const struct segment *segment, const char *name, hid_t type, int dims,
                        const hsize_t shape[], const hsize_t chunk[], const char *unit)
{
    const struct store *out = &segment->out;
    const hsize_t most[3] = {H5S_UNLIMITED, dims > 1 ? shape[1] : 0, 3};
    const hid_t space = H5_CHECK(out, H5Screate_simple(dims, shape, chunk ? most : NULL));
    const hid_t creation = dataset_creation(out);
    if (chunk)
        H5_CHECK(out, H5Pset_chunk(creation, dims, chunk));
    H5_CHECK(out, H5Dclose(H5_CHECK(out, H5Dcreate2(segment->group, name, type, space, H5P_DEFAULT,
                                                    creation, H5P_DEFAULT))));
    H5_CHECK(out, H5Pclose(creation));
    H5_CHECK(out, H5Sclose(space));
    char *path = text_format("particles/trajectory/%s", name);
    if (unit)
        put_texts(segment, path, "unit", unit, 1);
    free(path);
}

static void add_numbers(const struct segment *segment, const char *name, hid_t type,
                        const char *unit)
{
    add_dataset(segment, name, type, 1, &(hsize_t){0}, &(hsize_t){CLOCK_CHUNK_FRAMES}, unit);
}

static struct chunking {
    hsize_t shape[3];
} chunking_of(hsize_t rows)
{
    const int64_t chunks = divide_up((int64_t)rows, MOST_CHUNK_ROWS);
    return (struct chunking){
        {(hsize_t)min64(divide_up(LEAST_CHUNK_ROWS, (int64_t)rows), CLOCK_CHUNK_FRAMES),
         (hsize_t)divide_up((int64_t)rows, chunks), 3}};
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
    add_dataset(segment, value, type, 3, (const hsize_t[]){0, rows, 3}, chunking_of(rows).shape,
                unit);
    if (strcmp(name, "position") == 0) {
        add_numbers(segment, "position/step", H5T_NATIVE_INT64, NULL);
        add_numbers(segment, "position/time", H5T_NATIVE_DOUBLE, "ps");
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
    add_numbers(segment, INTERVAL, H5T_NATIVE_DOUBLE, NULL);
    share_clock(segment, "/observables/dt");
}

/* MDAnalysis refuses units that it does not know, so reduced ones get the labels of metal units. */
static void add_groups(struct segment *segment, struct store *first)
{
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
    add_dataset(segment, "id", H5T_NATIVE_INT64, 1, &segment->atoms, NULL, NULL);
    add_dataset(segment, "species", H5T_NATIVE_INT32, 1, &segment->atoms, NULL, NULL);
    add_dataset(segment, "mass", H5T_NATIVE_DOUBLE, 1, &segment->atoms, NULL, NULL);
    if (segment->facts.interval > 0)
        add_interval(segment);
}

static void give_name(struct segment *segment, struct file name)
{
    free(segment->out.path);
    segment->name = name;
    segment->out.path = catalog_path(folder_path(segment->folder), name);
}

/* 0 if there is no such file. */
static ino_t inode_of(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_ino : 0;
}

static void begin_segment(struct segment *segment, struct store *first)
{
    struct store *out = &segment->out;
    give_name(segment, (struct file){FILE_TRAJECTORY, segment->last_step, true});
    const hid_t access = H5_CHECK(out, H5Pcreate(H5P_FILE_ACCESS));
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    H5_CHECK(out, H5Pget_mdc_config(access, &cache));
    cache.evictions_enabled = false;
    cache.incr_mode = H5C_incr__off;
    cache.flash_incr_mode = H5C_flash_incr__off;
    cache.decr_mode = H5C_decr__off;
    H5_CHECK(out, H5Pset_mdc_config(access, &cache));
    store_create(out, segment->folder, segment->name, EXPECTED_FRAMES * store_bytes(first), access);
    H5_CHECK(out, H5Pclose(access));
    segment->inode = inode_of(out->path);
    segment->frames = 0;
    const struct entry *ids = draft_entry(first, "id");
    segment->atoms = ids ? (hsize_t)ids->array.shape[0] : 1;
    add_groups(segment, first);
}

static void end_segment(struct segment *segment)
{
    if (!segment->out.path)
        return;
    H5_CHECK(&segment->out, H5Gclose(segment->group));
    H5_CHECK(&segment->out, H5Fclose(segment->out.file));
    free(segment->out.path);
    segment->out.path = NULL;
}

/* Open a series, and give it room for one more frame. */
static hid_t extend(const struct segment *segment, const char *name, hsize_t rows)
{
    const struct store *out = &segment->out;
    const hid_t dataset = H5_CHECK(out, H5Dopen2(segment->group, name, H5P_DEFAULT));
    H5_CHECK(out, H5Dset_extent(dataset, (const hsize_t[]){segment->frames + 1, rows, 3}));
    return dataset;
}

/* One number, or a matrix of 3 by 3. */
static void append(const struct segment *segment, const char *name, hid_t type, const void *values)
{
    const struct store *out = &segment->out;
    const hsize_t start[3] = {segment->frames}, count[3] = {1, 3, 3};
    const hid_t dataset = extend(segment, name, 3), in_file = H5_CHECK(out, H5Dget_space(dataset));
    const hid_t in_memory =
        H5_CHECK(out, H5Screate_simple(H5Sget_simple_extent_ndims(in_file), count, NULL));
    H5_CHECK(out, H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL));
    H5_CHECK(out, H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, values));
    H5_CHECK(out, H5Sclose(in_memory));
    H5_CHECK(out, H5Sclose(in_file));
    H5_CHECK(out, H5Dclose(dataset));
}

/* The number of one of the frame's arrays. A snapshot that is read again could be of anything. */
static int array_of(const struct target *target, const char *name, int width, int value_bytes)
{
    const struct segment *segment = target->self;
    const struct entry *entry = draft_entry(target->draft, name);
    if (!entry || entry->array.value_bytes != value_bytes ||
        box_cells(box_of_shape(entry->array.shape)) != (int64_t)segment->atoms * width)
        fail(STATUS_FAILED,
             "%s has no \"%s\" that fits the trajectory. Remove it, and go on with --restart auto.",
             store_path(target->draft), name);
    return (int)(entry - target->draft->entries);
}

static void place_vectors(struct target *target, const char *name, int value_bytes)
{
    const struct segment *segment = target->self;
    const struct store *out = &segment->out;
    const struct chunking chunking = chunking_of(segment->atoms);
    const hsize_t *chunk = chunking.shape, within = segment->frames % chunk[0];
    const int array = array_of(target, name, 3, value_bytes);
    char *path = text_format("%s/value", name);
    const hid_t dataset = extend(segment, path, segment->atoms);
    for (hsize_t row = 0; row < segment->atoms; row += chunk[1]) {
        const hsize_t corner[3] = {segment->frames - within, row, 0};
        haddr_t address;
        H5_CHECK(out, H5Dget_chunk_info_by_coord(dataset, corner, NULL, &address, NULL));
        const int64_t values = 3 * (int64_t)chunk[1];
        target_add_piece(target, (struct piece){.array = array,
                                                .range = {3 * (int64_t)row, values},
                                                .offset = H5_CHECK(out, (hid_t)address) +
                                                          (int64_t)within * values * value_bytes});
    }
    H5_CHECK(out, H5Dclose(dataset));
    free(path);
}

/* A dataset of one number for each atom, which does not change. */
static void place_constants(struct target *target, const char *name, int array, int encoded_bytes)
{
    const struct segment *segment = target->self;
    const struct store *out = &segment->out;
    const hid_t dataset = H5_CHECK(out, H5Dopen2(segment->group, name, H5P_DEFAULT));
    target_add_piece(target, (struct piece){array,
                                            encoded_bytes,
                                            {0, (int64_t)segment->atoms},
                                            H5_CHECK(out, (hid_t)H5Dget_offset(dataset))});
    H5_CHECK(out, H5Dclose(dataset));
}

static void encode_masses(const void *self, const void *values, int64_t count, void *encoded)
{
    const struct frame_facts *facts = &((const struct segment *)self)->facts;
    const int32_t *type = values;
    double *mass = encoded;
    for (int64_t row = 0; row < count; row++)
        mass[row] =
            1 <= type[row] && type[row] <= facts->types ? facts->masses[type[row] - 1] : NAN;
}

static void add_frame(struct target *target)
{
    struct segment *segment = target->self;
    double time, length[3];
    store_get_integers(target->draft, "step", &segment->last_step, 1);
    store_get_reals(target->draft, "time", &time, 1);
    store_get_reals(target->draft, "box_length", length, 3);
    if (!segment->out.path) {
        begin_segment(segment, target->draft);
        const int types = array_of(target, "type", 1, sizeof(int32_t));
        place_constants(target, "id", array_of(target, "id", 1, sizeof(int64_t)), 0);
        place_constants(target, "species", types, 0);
        place_constants(target, "mass", types, sizeof(double));
    }
    const double edges[3][3] = {{length[0], 0, 0}, {0, length[1], 0}, {0, 0, length[2]}};
    append(segment, "position/step", H5T_NATIVE_INT64, &segment->last_step);
    append(segment, "position/time", H5T_NATIVE_DOUBLE, &time);
    append(segment, "box/edges/value", H5T_NATIVE_DOUBLE, edges);
    if (segment->facts.interval > 0)
        append(segment, INTERVAL, H5T_NATIVE_DOUBLE, &segment->facts.interval);
    place_vectors(target, "position", sizeof(double));
    place_vectors(target, "velocity", sizeof(double));
    place_vectors(target, "image", sizeof(int32_t));
    segment->frames++;
    target->file = segment->name;
}

/* The user may have moved or removed it. Then it ends, and the snapshots give the next one. */
static bool goes_on(struct segment *segment)
{
    if (segment->out.path && inode_of(segment->out.path) != segment->inode)
        end_segment(segment);
    return segment->out.path;
}

static void publish(void *self)
{
    struct segment *segment = self;
    const struct file name = {FILE_TRAJECTORY, segment->last_step, false};
    if (!goes_on(segment) || (!segment->name.unfinished && segment->name.step == name.step))
        return;
    folder_withdraw(segment->folder, segment->name, name);
    give_name(segment, name);
    H5_CHECK(&segment->out, H5Fflush(segment->out.file, H5F_SCOPE_LOCAL));
    folder_commit(segment->folder, name);
}

static int64_t lacks_after(void *self)
{
    struct segment *segment = self;
    if (goes_on(segment))
        return INT64_MAX;
    int count;
    int64_t *ends =
        catalog_readable_steps(folder_path(segment->folder), FILE_TRAJECTORY, -1, &count);
    const int64_t last = count > 0 ? ends[count - 1] : -1;
    free(ends);
    return last;
}

static void *open_trajectory(struct folder *folder, const struct frame_facts *facts)
{
    struct segment *segment = memory_alloc(1, sizeof *segment);
    *segment = (struct segment){folder, *facts, .out.is_draft = true};
    return segment;
}

static void close_trajectory(void *self)
{
    end_segment(self);
    free(self);
}

const struct format TRAJECTORY_FORMAT = {FILE_TRAJECTORY,         .takes_frames = true,
                                         .open = open_trajectory, .lacks_after = lacks_after,
                                         .lay_out = add_frame,    .encode = encode_masses,
                                         .publish = publish,      .close = close_trajectory};

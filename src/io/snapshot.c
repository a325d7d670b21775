#include "io/snapshot.h"

#include "base/memory.h"
#include "base/text.h"
#include "io/snapshot_index.h"
#include "io/store_private.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const int64_t FORMAT_VERSION = 1;

struct store *snapshot_draft(const struct folder *folder, int64_t step, double time)
{
    struct store *store = store_draft(folder, (struct file){.kind = FILE_SNAPSHOT, .step = step});
    store_put_integers(store, "format_version", &FORMAT_VERSION, 1);
    store_put_integers(store, "step", &step, 1);
    store_put_reals(store, "time", &time, 1);
    return store;
}

void snapshot_put_mesh(struct store *draft, struct snapshot_mesh mesh)
{
    draft->mesh = mesh;
    if (!mesh.particles)
        store_put_reals(draft, "spacing", mesh.spacing, 3);
}

int64_t *snapshot_steps(const struct folder *folder, int64_t after, int *count)
{
    int64_t *steps = ranks_is_root()
                         ? catalog_readable_steps(folder_path(folder), FILE_SNAPSHOT, after, count)
                         : NULL;
    return reduce_share(steps, count, sizeof *steps);
}

struct store *snapshot_draft_again(const struct folder *folder, int64_t step)
{
    char *path = catalog_path(folder_path(folder), (struct file){FILE_SNAPSHOT, step, false});
    struct store *snapshot = store_open(path);
    if (!snapshot)
        fail(STATUS_FAILED,
             "cannot read %s for the trajectory. Remove it, and go on with --restart auto.", path);
    free(path);
    return store_draft_again(snapshot);
}

/* XDMF lists the slowest axis first. */
static void append_data(char **entry, const struct store *store, const struct array *array,
                        int dims)
{
    text_append(entry, "<DataItem Dimensions=\"");
    for (int axis = dims - 1; axis >= 0; axis--)
        text_append(entry, "%" PRId64 "%s", array->shape[axis], axis > 0 ? " " : "");
    text_append(entry, "\" NumberType=\"%s\" Precision=\"%d\" Format=\"HDF\">%s:/%s</DataItem>",
                array->integers ? "Int" : "Float", array->value_bytes,
                strrchr(store_path(store), '/') + 1, array->name);
}

/* XDMF counts a grid's points. A 2-D grid is written as one layer of 3-D cells, because VTK puts
 * true 2-D grids into the YZ plane. */
static void append_grid(char **entry, const int64_t shape[3], const double spacing[3])
{
#define TRIPLE "<DataItem Dimensions=\"3\" NumberType=\"Float\" Precision=\"8\" Format=\"XML\">"
    text_append(entry,
                "<Topology TopologyType=\"3DCoRectMesh\" Dimensions=\"%" PRId64 " %" PRId64
                " %" PRId64 "\"/><Geometry GeometryType=\"ORIGIN_DXDYDZ\">" TRIPLE
                "0 0 0</DataItem>" TRIPLE "%.17g %.17g %.17g</DataItem></Geometry>",
                shape[2] + 1, shape[1] + 1, shape[0] + 1, spacing[2], spacing[1], spacing[0]);
}

static void append_points(char **entry, const struct store *store, const struct array *positions)
{
    text_append(entry,
                "<Topology TopologyType=\"Polyvertex\" NumberOfElements=\"%" PRId64
                "\" NodesPerElement=\"1\"/><Geometry GeometryType=\"XYZ\">",
                positions->shape[1]);
    append_data(entry, store, positions, 2);
    text_append(entry, "</Geometry>");
}

static char *index_entry(struct store *store)
{
    const struct snapshot_mesh *mesh = &store->mesh;
    double time;
    store_get_reals(store, "time", &time, 1);
    char *entry =
        text_format("<Grid Name=\"step-%" PRId64 "\" GridType=\"Uniform\"><Time Value=\"%.17g\"/>",
                    store->name.step, time);
    if (mesh->particles)
        append_points(&entry, store, &store->entries[0].array);
    else
        append_grid(&entry, store->entries[0].array.shape, mesh->spacing);
    for (int index = mesh->particles; index < store->entry_count; index++) {
        const struct array *array = &store->entries[index].array;
        text_append(&entry, "<Attribute Name=\"%s\" AttributeType=\"%s\" Center=\"%s\">",
                    array->name, mesh->particles && array->dims == 2 ? "Vector" : "Scalar",
                    mesh->particles ? "Node" : "Cell");
        append_data(&entry, store, array, mesh->particles ? array->dims : 3);
        text_append(&entry, "</Attribute>");
    }
    text_append(&entry, "</Grid>\n");
    return entry;
}

static void *open_index(struct folder *folder, const struct frame_facts *facts)
{
    (void)facts;
    struct snapshot_index *index = memory_alloc(1, sizeof *index);
    index->folder = folder;
    if (ranks_is_root())
        snapshot_index_tidy(index);
    return index;
}

bool snapshot_is_missing(const void *self, int64_t step)
{
    const struct snapshot_index *index = self;
    return reduce_any(ranks_is_root() && index->last_step < step);
}

static void commit(struct target *target)
{
    char *entry = index_entry(target->draft);
    store_commit(target);
    snapshot_index_add(target->self, entry);
    free(entry);
}

static void close_index(void *self)
{
    if (ranks_is_root())
        snapshot_index_tidy(self);
    free(self);
}

const struct format SNAPSHOT_FORMAT = {FILE_SNAPSHOT,      .takes_frames = true,
                                       .open = open_index, .lay_out = store_lay_out,
                                       .commit = commit,   .close = close_index};

#include "io/snapshot.h"

#include "base/files.h"
#include "base/text.h"
#include "parallel/ranks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const int64_t FORMAT_VERSION = 1;

/* The index has one line per snapshot, in step order, so it can be cut back without a parser. */
static const char INDEX_HEAD[] =
    "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\"><Domain>\n"
    "<Grid Name=\"snapshots\" GridType=\"Collection\" CollectionType=\"Temporal\">\n";
static const char INDEX_TAIL[] = "</Grid>\n</Domain></Xdmf>\n";
#define ENTRY_START "<Grid Name=\"step-"

struct store *snapshot_begin(const struct folder *folder, int64_t step, double time)
{
    struct store *store = store_create(folder, (struct file){.kind = FILE_SNAPSHOT, .step = step});
    store_put_integers(store, "format_version", &FORMAT_VERSION, 1);
    store_put_integers(store, "step", &step, 1);
    store_put_reals(store, "time", &time, 1);
    return store;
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

static char *index_entry(const struct store *store, const struct snapshot_mesh *mesh, int64_t step,
                         double time)
{
    int count;
    const struct array *arrays = store_arrays(store, &count);
    char *entry = text_format(
        ENTRY_START "%" PRId64 "\" GridType=\"Uniform\"><Time Value=\"%.17g\"/>", step, time);
    if (mesh->particles)
        append_points(&entry, store, &arrays[0]);
    else
        append_grid(&entry, arrays[0].shape, mesh->spacing);
    for (const struct array *array = arrays + mesh->particles; array < arrays + count; array++) {
        text_append(&entry, "<Attribute Name=\"%s\" AttributeType=\"%s\" Center=\"%s\">",
                    array->name, mesh->particles && array->dims == 2 ? "Vector" : "Scalar",
                    mesh->particles ? "Node" : "Cell");
        append_data(&entry, store, array, mesh->particles ? array->dims : 3);
        text_append(&entry, "</Attribute>");
    }
    text_append(&entry, "</Grid>\n");
    return entry;
}

static void index_add(const struct folder *folder, const char *entry)
{
    char *path = catalog_path(folder_path(folder), (struct file){.kind = FILE_SNAPSHOT_INDEX});
    char *old = file_read(path);
    const char *first = old ? strstr(old, ENTRY_START) : NULL;
    const char *end = first = first ? first : "";
    while (catalog_step_of_line(FILE_SNAPSHOT_INDEX, end) >= 0 && strchr(end, '\n'))
        end = strchr(end, '\n') + 1;

    char *text =
        text_format("%s%.*s%s%s", INDEX_HEAD, (int)(end - first), first, entry, INDEX_TAIL);
    folder_write(folder, FILE_SNAPSHOT_INDEX, text);
    free(text);
    free(old);
    free(path);
}

void snapshot_commit(struct store *store, const struct snapshot_mesh *mesh,
                     const struct folder *folder, int64_t step, double time)
{
    if (!mesh->particles)
        store_put_reals(store, "spacing", mesh->spacing, 3);
    char *entry = index_entry(store, mesh, step, time);
    store_commit(store);
    if (ranks_is_root())
        index_add(folder, entry);
    free(entry);
}

#include "workloads/heat/config.h"

#include "base/files.h"
#include "workloads/heat/watts.h"

#include <string.h>

static struct value cells_of_file(const struct input *input, struct heat_config *config)
{
    const char *path = input_get(input, "heat.file")->text;
    struct value cells = {0};
    if (!file_exists(path))
        input_refuse(input, "heat.file",
                     "names %s, which does not exist. A path in an input file starts from that "
                     "file's folder.",
                     path);
    config->file = field_file_open(path, input_get(input, "heat.dataset")->text, HEAT_DATASET);
    for (; cells.count < config->file.dims; cells.count++)
        cells.integer[cells.count] = config->file.shape[cells.count];
    return cells;
}

/* These are often left in an input that serves several runs, and do no harm. */
static void warn_of_idle_keys(const struct input *input, const struct heat_config *config)
{
    const char *field = config->initial == INITIAL_FILE ? "heat.file" : "heat.initial", *section;
    if (config->initial != INITIAL_RANDOM)
        input_warn_idle(input, "run.seed", field, "only [heat] initial = random draws numbers");
    if (config->initial != INITIAL_SINE)
        input_warn_idle(input, "heat.mode", field, "it is for initial = sine");
    if (!input_given(input, "heat.file"))
        input_warn_idle(input, "heat.dataset", field, "there is no file");
    for (int index = 0;
         config->method == METHOD_STEADY && (section = input_section(input, "region", index));
         index++)
        input_warn_idle(input, input_key_in(input, section, "initial"), "heat.method",
                        "a steady state forgets its start. To hold a region at a temperature, give "
                        "it that as ambient, and a huge transfer");
}

static void read_initial(struct input *input, const struct checkpoint *restart,
                         struct heat_config *config)
{
    if (input_given(input, "heat.file")) {
        const struct value cells =
            restart->store ? *input_before(input, "heat.cells") : cells_of_file(input, config);
        if (!input_is(input, "heat.initial", "file"))
            input_exclude(input, "heat.initial", "heat.file", "the file gives the field");
        if (memcmp(cells.integer, input_get(input, "heat.cells")->integer, sizeof cells.integer) !=
            0)
            input_exclude(input, "heat.cells", "heat.file", "the file has another size");
        input_resolve(input, "heat.cells", &cells);
        input_resolve_text(input, "heat.initial", "file");
        config->initial = INITIAL_FILE;
    } else if (input_is(input, "heat.initial", "file")) {
        input_refuse_change(input, "heat.file");
        input_refuse(input, "heat.initial", "needs a file. Add file = PATH.");
    } else if (!input_get(input, "heat.initial")->text ||
               (heat_has_sections(input) && !input_given(input, "heat.initial"))) {
        if (!input_given(input, "heat.initial"))
            input_resolve_number(input, "heat.initial", 0);
        config->initial = INITIAL_FLAT;
        config->flat = input_real(input, "heat.initial");
    } else if (input_is(input, "heat.initial", "sine")) {
        if (input_section(input, "face", 0))
            input_refuse(input, "heat.initial",
                         "is fitted to the faces of heat.boundary, and not to [%s]. Give the field "
                         "as a file.",
                         input_section(input, "face", 0));
        config->initial = INITIAL_SINE;
    } else if (input_is(input, "heat.initial", "random")) {
        config->initial = INITIAL_RANDOM;
    } else {
        input_resolve_text(input, "heat.initial", "disc");
        config->initial = INITIAL_DISC;
    }
    config->mode = input_integer(input, "heat.mode");
    config->seed = (uint32_t)input_integer(input, "run.seed");
}

void heat_config_check_size(const struct input *input, int dims, const int64_t shape[3])
{
    grid_check_size(input, input_given(input, "heat.file") ? "heat.file" : "heat.cells", dims,
                    shape);
}

static void read_geometry(struct input *input, struct heat_config *config)
{
    const struct value *cells = input_get(input, "heat.cells");
    struct value spacing = *input_get(input, "heat.spacing");
    config->dims = cells->count == 3 ? 3 : 2;
    if (spacing.count != 1 && spacing.count != config->dims) {
        input_refuse_change(input, "heat.cells"); /* the spacing is then the checkpoint's */
        input_refuse(input, "heat.spacing", "does not suit a %d-D grid. Give one number, or %d.",
                     config->dims, config->dims);
    }
    for (int axis = 0; axis < 3; axis++) {
        config->cells[axis] = axis < config->dims ? cells->integer[axis] : 1;
        config->spacing[axis] = spacing.real[axis] = spacing.real[axis < spacing.count ? axis : 0];
    }
    spacing.count = config->dims;
    input_resolve(input, "heat.spacing", &spacing);
    heat_config_check_size(input, config->dims, config->cells);
}

void heat_config_require_background(const struct heat_config *config, const struct input *input)
{
    const struct material *own = &config->materials.items->constant;
    if (isnan(own->conductivity) || isnan(own->capacity))
        input_refuse(input, isnan(own->conductivity) ? "heat.conductivity" : "heat.heat_capacity",
                     "is missing, and other keys are in watts or joules. Give it for the cells "
                     "that are in no region.");
}

struct heat_config heat_config_read(struct input *input, const struct checkpoint *restart)
{
    struct heat_config config = {
        .real_bytes = input_is(input, "heat.precision", "double") ? sizeof(double) : sizeof(float)};
    read_initial(input, restart, &config);
    read_geometry(input, &config);
    heat_read_method(input, &config);
    config.materials = heat_materials_read(input, config.dims, config.method == METHOD_STEADY);
    config.regions = heat_regions_read(input, config.dims, config.spacing, config.cells);
    heat_keep_watts(&config.regions, &config.materials);
    if (config.regions.count == 0)
        heat_config_require_background(&config, input);
    heat_read_faces(input, &config);
    heat_read_steps(input, restart, &config);
    if (!restart->store)
        warn_of_idle_keys(input, &config);
    return config;
}

void heat_config_destroy(struct heat_config *config)
{
    field_file_close(&config->file);
    heat_materials_destroy(&config->materials);
    heat_regions_destroy(&config->regions);
}

/* A fixed face can take another temperature, and that is all. */
void heat_config_vet_changes(const struct heat_config *config, const struct input *input,
                             const struct checkpoint *restart)
{
    if (config->is_uniform == store_has_attribute(restart->store, HEAT_VOLUMES_ATTRIBUTE))
        fail(STATUS_BAD_INPUT,
             "%s is of a run %s regions or [face] sections, and a restart cannot %s. Start a new "
             "run from its field, with [heat] file.",
             store_path(restart->store), config->is_uniform ? "with" : "without",
             config->is_uniform ? "drop them all" : "add the first");
    for (int face = 0; face < 2 * config->dims; face++) {
        const char *key = heat_face_key(face / 2, face % 2);
        const struct value *before = input_before(input, key);
        if (input_get(input, key)->text || (before->text && !value_is(before, "fixed")))
            input_refuse_change(input, key);
    }
}

double heat_cell_volume(const struct heat_config *config)
{
    return config->spacing[0] * config->spacing[1] * (config->dims == 3 ? config->spacing[2] : 1);
}

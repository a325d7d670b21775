#include "workloads/heat/config.h"

#include "base/files.h"
#include "base/text.h"
#include "heat_kernels.h"
#include "workloads/heat/scheme.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* The fixed faces around the disc. Those in x and y are CSC's. */
static const double DISC_FACES[3][2] = {{85, 5}, {20, 70}, {65, 65}};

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

static bool has_sections(const struct input *input)
{
    return input_section(input, "region", 0) || input_section(input, "face", 0);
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
               (has_sections(input) && !input_given(input, "heat.initial"))) {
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

static const char *key_given_in(const struct input *input, const char *section)
{
    static const char *const keys[] = {"temperature", "ambient", "flux"};
    int index = 0;
    while (index < 2 && !input_given(input, input_key_in(input, section, keys[index])))
        index++;
    return input_key_in(input, section, keys[index]);
}

/* Returns the key that the face takes its value from. */
static const char *read_face(struct input *input, struct heat_config *config, int axis, int side)
{
    const char *key = heat_face_key(axis, side);
    struct heat_material *material =
        &config->materials.items[heat_face_material(&config->materials, axis, side)];
    if (material->section) {
        const char *cause = key_given_in(input, material->section);
        input_exclude(input, key, cause, "the face has a section of its own");
        config->faces[axis][side] = FACE_MIRROR;
        return cause;
    }
    const char *source = input_given(input, key) ? key : "heat.boundary";
    if (input_is(input, source, "fixed") && config->initial != INITIAL_FILE)
        input_resolve_number(
            input, key, config->initial == INITIAL_DISC ? DISC_FACES[axis][side] : config->flat);
    else
        input_resolve(input, key, input_get(input, source));

    const struct value *value = input_get(input, key);
    config->faces[axis][side] = value_is(value, "insulated")  ? FACE_MIRROR
                                : value_is(value, "periodic") ? FACE_WRAP
                                                              : FACE_RIM;
    config->fixed_at[axis][side] = value->text ? NAN : value->real[0];
    if (config->real_bytes == sizeof(float) && fabs(value->real[0]) > FLT_MAX)
        input_refuse(input, source, "is too large for single precision. Use precision = double.");
    if (config->faces[axis][side] == FACE_RIM)
        material->constant.kind = MATERIAL_RIM;
    if (config->faces[axis][side] == FACE_WRAP) {
        free(material->flow);
        material->flow = NULL;
    }
    return source;
}

/* Whoever describes some faces may well take the others to be insulated. */
static void warn_of_default_faces(const struct input *input, const struct heat_config *config)
{
    char *names = NULL;
    for (int face = 0; face < 2 * config->dims; face++)
        if (heat_face_is_fixed(config, face / 2, face % 2) &&
            !input_given(input, heat_face_key(face / 2, face % 2)))
            text_append(&names, "%s%c_%s", names ? ", " : "", 'x' + face / 2,
                        face % 2 ? "max" : "min");
    if (names && has_sections(input) && !input_given(input, "heat.boundary"))
        warn("by default a face has a fixed temperature: here %s. Set [heat] boundary = insulated, "
             "or fixed.",
             names);
    free(names);
}

static void read_faces(struct input *input, struct heat_config *config)
{
    for (int axis = 0; axis < config->dims; axis++) {
        const char *low = read_face(input, config, axis, 0);
        const char *high = read_face(input, config, axis, 1);
        if ((config->faces[axis][0] == FACE_WRAP) != (config->faces[axis][1] == FACE_WRAP))
            input_refuse(input, low == heat_face_key(axis, 0) ? low : high,
                         "leaves only one %c face periodic. Make both periodic, or neither.",
                         'x' + axis);
    }
    for (int side = 0; side < 2 && config->dims == 2; side++)
        if (input_given(input, heat_face_key(2, side)))
            input_refuse(
                input, heat_face_key(2, side),
                "names a face that a 2-D grid lacks. Remove it, or give three cell counts.");
    warn_of_default_faces(input, config);
}

void heat_config_require_background(const struct heat_config *config, const struct input *input)
{
    const struct material *own = &config->materials.items->constant;
    if (isnan(own->conductivity) || isnan(own->capacity))
        input_refuse(input, isnan(own->conductivity) ? "heat.conductivity" : "heat.heat_capacity",
                     "is missing, and other keys are in watts or joules. Give it for the cells "
                     "that are in no region.");
}

void heat_config_refuse_undrained(const struct input *input)
{
    input_refuse(input, "heat.method",
                 "has no solution, or no single one: heat has no way to leave. Give a face of the "
                 "solid a temperature or convection, or use method = implicit.");
}

static void read_method(struct input *input, struct heat_config *config)
{
    const char *key = "heat.method";
    config->method = input_is(input, key, "steady")     ? METHOD_STEADY
                     : input_is(input, key, "implicit") ? METHOD_IMPLICIT
                                                        : METHOD_EXPLICIT;
    config->is_uniform = config->method == METHOD_EXPLICIT && !has_sections(input);
    config->theta = config->method == METHOD_IMPLICIT ? input_real(input, "heat.theta")
                                                      : config->method == METHOD_STEADY;
    if (config->method != METHOD_IMPLICIT)
        input_exclude(input, "heat.theta", key, "it is for method = implicit");
    if (config->method == METHOD_EXPLICIT) {
        input_exclude(input, "heat.tolerance", key, "the explicit method solves nothing");
        input_exclude(input, "heat.max_iterations", key, "the explicit method solves nothing");
    }
    if (!config->is_uniform && config->real_bytes != sizeof(double))
        input_refuse(input, "heat.precision",
                     "is only for explicit steps without regions or [face] sections. Use double.");
}

/* The first guess is midway between the temperatures around the solid. So the tolerance means the
 * same in kelvins and in degrees Celsius. */
static void read_steady(struct input *input, struct heat_config *config)
{
    input_exclude(input, "heat.dt", "heat.method", "a steady state has no time");
    if (input_given(input, "run.end_time") && !input_given(input, "run.steps"))
        input_refuse(
            input, "run.end_time",
            "does not suit method = steady, which has no time. Remove it, or set steps = 1.");
    if (!input_given(input, "run.steps"))
        input_resolve_number(input, "run.steps", 1);
    config->rates.dt = 1;

    const struct heat_materials *materials = &config->materials;
    double lowest = NAN, highest = NAN;
    bool drains = false;
    for (int index = 0; index < materials->count; index++) {
        const struct heat_material *material = &materials->items[index];
        if (!heat_material_drains(material))
            continue;
        const int face = index - heat_face_material(materials, 0, 0);
        const double value = material->constant.kind == MATERIAL_RIM
                                 ? config->fixed_at[face / 2][face % 2]
                                 : material->temperature.value;
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
        drains = true;
    }
    if (!drains)
        heat_config_refuse_undrained(input);
    config->guess = isnan(lowest) ? 0 : lowest / 2 + highest / 2;
}

static double greatest_diffusivity(const struct heat_materials *materials)
{
    double greatest = 0;
    for (int index = 0; index <= materials->regions; index++)
        if (materials->items[index].constant.kind == MATERIAL_SOLID)
            greatest = fmax(greatest, heat_effective_conductivity(materials, index) /
                                          materials->items[index].constant.capacity);
    return greatest;
}

/* At the limit the shortest wave is not damped, and a hot spot becomes a checkerboard. At half of
 * it no wave changes its sign. A run also ends within a step of end_time, so those must be short.
 */
static double default_dt(const struct input *input, double limit)
{
    const double fewest_steps = 100;
    const double end_time = input_real(input, "run.end_time");
    const double dt =
        fmin(limit / 2, end_time > 0 ? fmax(end_time / fewest_steps, DBL_MIN) : INFINITY);
    return isinf(dt) ? NAN : dt;
}

static void read_rates(struct input *input, const struct checkpoint *restart,
                       struct heat_config *config)
{
    /* The limit as the message prints it must pass. */
    const double printed_rounding = 1e-9;
    struct heat_rates *rates = &config->rates;
    rates->diffusivity = greatest_diffusivity(&config->materials);
    rates->source = input_real(input, "heat.source");
    const double limit = config->method == METHOD_EXPLICIT
                             ? heat_stability_limit(config, rates->diffusivity)
                             : INFINITY;
    /* In checkpoints of format 1, the default is the limit itself. */
    const bool at_limit = restart->format == 1 && input_keeps_default(input, "heat.dt");
    if (!input_given(input, "heat.dt"))
        input_resolve_number(input, "heat.dt", at_limit ? limit : default_dt(input, limit));
    rates->dt = input_real(input, "heat.dt");
    if (!value_is_set(input_get(input, "heat.dt")))
        input_refuse(input, "heat.method", "needs a time step. Set dt, or [run] end_time.");
    if (rates->dt > limit * (1 + printed_rounding))
        input_refuse(input, "heat.dt",
                     "is unstable: the limit for this spacing and diffusivity = %g is %.10g. Lower "
                     "dt, leave it out to run at half the limit, or use method = implicit.",
                     rates->diffusivity, limit);
    if (config->real_bytes == sizeof(float) &&
        heat_weight_error(config, rates) > HEAT_ROUNDING_SHARE)
        input_refuse(
            input, "heat.precision",
            "cannot resolve how little a step of dt = %g changes the field along some axis. "
            "Use double, or raise dt.",
            rates->dt);
}

static void read_steps_per_pass(struct input *input, struct heat_config *config)
{
    const char *key = "heat.steps_per_pass";
    config->variant = variant_choose(input, "heat");
    if (input_is(input, key, "auto"))
        input_resolve_number(
            input, key, config->variant || !config->is_uniform ? 1 : heat_best_steps(config->dims));
    config->steps_per_pass = (int)input_integer(input, key);
    if (!config->is_uniform && config->steps_per_pass > 1)
        input_refuse(input, key,
                     "is only for explicit steps without regions or [face] sections. Use auto.");
    if (!config->is_uniform && config->variant && !input_is(input, "run.kernels", "plain"))
        input_refuse(input, "run.kernels",
                     "is only for explicit steps without regions or [face] sections. Use tuned.");
    if (config->variant && config->steps_per_pass > 1)
        input_refuse(input, key,
                     "needs run.kernels = tuned: others take one step a pass. Use auto.");
    if (config->dims == 3 && config->steps_per_pass > HEAT_MAX_STEPS_3D)
        input_refuse(input, key, "is too many in 3-D. Use auto, or at most %d.", HEAT_MAX_STEPS_3D);
}

struct heat_config heat_config_read(struct input *input, const struct checkpoint *restart)
{
    struct heat_config config = {
        .real_bytes = input_is(input, "heat.precision", "double") ? sizeof(double) : sizeof(float)};
    read_initial(input, restart, &config);
    read_geometry(input, &config);
    read_method(input, &config);
    config.materials = heat_materials_read(input, config.dims, config.method == METHOD_STEADY);
    config.regions = heat_regions_read(input, config.dims, config.spacing);
    if (config.regions.count == 0)
        heat_config_require_background(&config, input);
    read_faces(input, &config);
    if (config.method == METHOD_STEADY)
        read_steady(input, &config);
    else
        read_rates(input, restart, &config);
    read_steps_per_pass(input, &config);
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

bool heat_face_is_fixed(const struct heat_config *config, int axis, int side)
{
    return axis < config->dims && config->faces[axis][side] == FACE_RIM;
}

bool heat_has_fixed_face(const struct heat_config *config)
{
    bool found = false;
    for (int face = 0; face < 6; face++)
        found = found || heat_face_is_fixed(config, face / 2, face % 2);
    return found;
}

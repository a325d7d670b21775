#include "workloads/heat/config.h"

#include "base/files.h"
#include "base/text.h"
#include "heat_kernels.h"
#include "workloads/heat/scheme.h"

#include <float.h>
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
    } else if (input_is(input, "heat.initial", "sine")) {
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

/* Returns the key that the face takes its value from. */
static const char *read_face(struct input *input, struct heat_config *config, int axis, int side)
{
    const char *key = heat_face_key(axis, side);
    const char *source = input_given(input, key) ? key : "heat.boundary";
    if (input_is(input, source, "fixed") && config->initial != INITIAL_FILE)
        input_resolve_number(input, key,
                             config->initial == INITIAL_DISC ? DISC_FACES[axis][side] : 0);
    else
        input_resolve(input, key, input_get(input, source));

    const struct value *value = input_get(input, key);
    config->faces[axis][side] = value_is(value, "insulated")  ? FACE_MIRROR
                                : value_is(value, "periodic") ? FACE_WRAP
                                                              : FACE_RIM;
    config->fixed_at[axis][side] = value->text ? NAN : value->real[0];
    if (config->real_bytes == sizeof(float) && fabs(value->real[0]) > FLT_MAX)
        input_refuse(input, source, "is too large for single precision. Use precision = double.");
    return source;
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
}

/* At the limit the shortest wave is not damped, and a hot spot becomes a checkerboard. At half of
 * it no wave changes its sign. A run also ends within a step of end_time, so those must be short.
 */
static double default_dt(const struct input *input, double limit)
{
    const double fewest_steps = 100;
    const double end_time = input_real(input, "run.end_time");
    return fmin(limit / 2, end_time > 0 ? fmax(end_time / fewest_steps, DBL_MIN) : INFINITY);
}

static void read_rates(struct input *input, const struct checkpoint *restart,
                       struct heat_config *config)
{
    /* The limit as the message prints it must pass. */
    const double printed_rounding = 1e-9;
    struct heat_rates *rates = &config->rates;
    rates->diffusivity = input_real(input, "heat.diffusivity");
    rates->source = input_real(input, "heat.source");
    const double limit = heat_stability_limit(config, rates->diffusivity);
    /* In checkpoints of format 1, the default is the limit itself. */
    const bool at_limit = restart->format == 1 && input_keeps_default(input, "heat.dt");
    if (!input_given(input, "heat.dt"))
        input_resolve_number(input, "heat.dt", at_limit ? limit : default_dt(input, limit));
    rates->dt = input_real(input, "heat.dt");
    if (rates->dt > limit * (1 + printed_rounding))
        input_refuse(input, "heat.dt",
                     "is unstable: the limit for this spacing and diffusivity = %g is %.10g. Lower "
                     "dt, or leave it out to run at half the limit.",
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
        input_resolve_number(input, key, config->variant ? 1 : heat_best_steps(config->dims));
    config->steps_per_pass = (int)input_integer(input, key);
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
    read_faces(input, &config);
    read_rates(input, restart, &config);
    read_steps_per_pass(input, &config);
    return config;
}

/* A fixed face can take another temperature, and that is all. */
void heat_config_vet_changes(const struct heat_config *config, const struct input *input)
{
    for (int face = 0; face < 2 * config->dims; face++) {
        const char *key = heat_face_key(face / 2, face % 2);
        const struct value *before = input_before(input, key);
        if (input_get(input, key)->text || (before->text && !value_is(before, "fixed")))
            input_refuse_change(input, key);
    }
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

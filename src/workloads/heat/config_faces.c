/* What the input says of the grid's faces, by heat.boundary and its kin. */
#include "workloads/heat/config.h"

#include "base/text.h"

#include <float.h>
#include <stdlib.h>

/* The fixed faces around the disc. Those in x and y are CSC's. */
static const double DISC_FACES[3][2] = {{85, 5}, {20, 70}, {65, 65}};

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
            text_append(
                &names, "%s%s", names ? ", " : "",
                config->materials.items[heat_face_material(&config->materials, face / 2, face % 2)]
                    .name);
    if (names && heat_has_sections(input) && !input_given(input, "heat.boundary"))
        warn("by default a face has a fixed temperature: here %s. Set [heat] boundary = insulated, "
             "or fixed.",
             names);
    free(names);
}

void heat_read_faces(struct input *input, struct heat_config *config)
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

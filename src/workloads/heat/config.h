/* The heat problem that the input describes. */
#pragma once

#include "base/input_changes.h"
#include "grid/field_file.h"
#include "io/checkpoint.h"
#include "workloads/heat/regions.h"
#include "workloads/variant.h"

/* The name of the field in checkpoints and snapshots. */
#define HEAT_DATASET "temperature"

/* An attribute that only the checkpoints of finite volumes have. */
#define HEAT_VOLUMES_ATTRIBUTE "map_digest"

enum heat_initial { INITIAL_DISC, INITIAL_SINE, INITIAL_RANDOM, INITIAL_FILE, INITIAL_FLAT };
enum heat_method { METHOD_EXPLICIT, METHOD_IMPLICIT, METHOD_STEADY };

/* What a restart may change, besides the temperatures of faces. */
struct heat_rates {
    double dt;          /* 1 in a steady problem */
    double diffusivity; /* the greatest, of several materials */
    double source;
};

struct heat_config {
    int dims;
    int64_t cells[3]; /* as given: per rank under weak scaling */
    double spacing[3];
    struct heat_materials materials;
    struct heat_regions regions;
    enum heat_method method;
    bool is_uniform; /* explicit, and without regions or sections for faces */
    double theta;    /* the weight of a step's end: 0 if it is explicit */
    double guess;    /* the temperature that a steady solve starts from */
    struct heat_rates rates;
    int real_bytes;
    const struct variant *variant;
    int steps_per_pass;

    enum heat_initial initial;
    double flat; /* the temperature of INITIAL_FLAT */
    int64_t mode;
    uint32_t seed;
    struct field_file file;

    /* Fixed faces are rims and insulated ones, and those with a section, are mirrors. */
    enum face faces[3][2];
    double fixed_at[3][2]; /* NaN: at the initial value of the nearest cell */
};

extern const struct key heat_keys[];

/* The key of one face, such as heat.boundary_x_min. */
const char *heat_face_key(int axis, int side);

struct heat_config heat_config_read(struct input *input, const struct checkpoint *restart);
void heat_config_destroy(struct heat_config *config);
void heat_config_vet_changes(const struct heat_config *config, const struct input *input,
                             const struct checkpoint *restart);

/* The parts of that in config_faces.c and config_steps.c. */
void heat_read_method(struct input *input, struct heat_config *config);
void heat_read_faces(struct input *input, struct heat_config *config);
void heat_read_steps(struct input *input, const struct checkpoint *restart,
                     struct heat_config *config);

/* Refusals that may have to wait until the cells of the regions are known. */
void heat_config_require_background(const struct heat_config *config, const struct input *input);
_Noreturn void heat_config_refuse_undrained(const struct input *input);

/* In 2-D, per metre of depth. */
double heat_cell_volume(const struct heat_config *config);

/* Refuse a global grid beyond the limits. */
void heat_config_check_size(const struct input *input, int dims, const int64_t shape[3]);

bool heat_face_is_fixed(const struct heat_config *config, int axis, int side);
bool heat_has_fixed_face(const struct heat_config *config);

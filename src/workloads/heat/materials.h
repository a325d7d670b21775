/* What the domain is made of, and what lies beyond its faces, as the input gives them. */
#pragma once

#include "base/input.h"
#include "base/time_table.h"
#include "physics/conduction.h"

enum { HEAT_MAX_REGIONS = 120 };

/* A number, or a time table if it has rows. */
struct timed {
    double value;
    struct time_table table;
    const char *path; /* of the table; it lasts as long as the input */
};

struct heat_material {
    struct material constant; /* without the next three, and what follows from dt */
    struct timed temperature, transfer, flux;
    const char *section; /* NULL for the background, and a face that follows heat.boundary */
    char *name;          /* of a region or a face */
    char *flow;          /* its observable; NULL for a solid or a periodic face */
};

/* The background, the regions in the order of the input, and then two faces for each axis. */
struct heat_materials {
    struct heat_material *items;
    int count, regions;
    bool in_watts;   /* and not from a diffusivity, for which the heat capacity counts as 1 */
    bool arithmetic; /* means of conductivity */
};

/* Whether the input has any [region] or [face]. */
bool heat_has_sections(const struct input *input);

/* Faces without a section are insulated, until the caller says otherwise. The background's
 * conductivity and capacity are NaN if the input lacks them. A steady problem has no capacities. */
struct heat_materials heat_materials_read(struct input *input, int dims, bool steady);
void heat_materials_destroy(struct heat_materials *materials);

static inline int heat_face_material(const struct heat_materials *materials, int axis, int side)
{
    return 1 + materials->regions + 2 * axis + side;
}

/* Whether it can take heat from a solid that is too warm. */
bool heat_material_drains(const struct heat_material *material);

bool heat_material_varies(const struct heat_material *material);
struct material heat_material_at(const struct heat_material *material, double time);

/* The largest size that it ever has. */
double timed_largest(const struct timed *timed);

/* An upper bound on a solid's conductivity in any of its links, for stability and for rounding. */
double heat_effective_conductivity(const struct heat_materials *materials, int index);

/* The temperature at a point, to second order, also on a surface or between two materials. */
#pragma once

#include "grid/field.h"
#include "workloads/heat/materials.h"
#include "workloads/workload.h"

enum { HEAT_MAX_PROBES = 100, PROBE_CORNERS = 8 };

struct heat_probe {
    const char *key;
    char *name;

    /* The cells whose centres lie around it. Bit `axis` of a corner's number is its side. */
    int64_t cell[PROBE_CORNERS][3];
    int64_t material[PROBE_CORNERS];
    double along[3]; /* from the low centres to the high ones, from 0 to 1 */
    int home;        /* the nearest solid corner */
};

struct heat_probes {
    const struct input *input;
    const struct heat_materials *materials; /* borrowed, as is the spacing */
    const double *spacing;
    struct heat_probe *items;
    int count;
};

/* Refuses a probe outside the grid. It does not communicate. */
struct heat_probes heat_probes_read(const struct input *input,
                                    const struct heat_materials *materials, const struct grid *grid,
                                    const double spacing[3]);
void heat_probes_destroy(struct heat_probes *probes);

/* The rest is collective. */

/* Find what they lie in. The map is on the host, and NULL if there are no regions. */
void heat_probes_place(struct heat_probes *probes, const struct grid *grid, const uint8_t *map);

void heat_probes_observe(const struct heat_probes *probes, const struct field *field, double time,
                         struct measurement *measurement);

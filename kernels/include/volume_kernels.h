/* Kernels of heat in several materials. All pointers are to device memory, fields are doubles, and
 * work is in the main stream unless a stream is given. */
#pragma once

#include "cell_launch.h"
#include "physics/conduction.h"

/* The problem at one moment. */
struct volume_model {
    struct grid_layout grid;
    double spacing[3];
    bool arithmetic; /* means of conductivity */
    int count;
    const struct material *materials;
    const uint8_t *map;     /* the material of each cell and its neighbours, in the grid's layout */
    struct coupling *links; /* by own material, the neighbour's, and axis */
};

/* Set the links to one material, which is `now` at this moment. */
C_LINKAGE void volumes_link_to(const struct volume_model *model, int index,
                               const struct material *now);

/* Give solid cells the temperature `everywhere`, or if that is NaN, their material's. Air gets 0.
 */
C_LINKAGE void volumes_fill(const struct volume_model *model, double *u, double everywhere);

/* One step of explicit Euler, in a box. */
C_LINKAGE void volumes_step(const struct volume_model *model, double *next, const double *u,
                            struct box box, enum stream stream);

/* A face between a solid and anything else: the cell's offset, and which of its six it is. */
SHARED_INLINE int64_t surface_entry(int64_t offset, int axis, int side)
{
    return offset << 3 | axis << 1 | side;
}

/* Add `weight` times the flow through each of some such faces. */
C_LINKAGE void volumes_add_flows(const struct volume_model *model, const double *u,
                                 const int64_t *surface, int64_t count, double weight,
                                 struct tally *sum);
C_LINKAGE void volumes_carry(struct tally *sum);

/* Add each owned cell's temperature, or that times its heat capacity. */
C_LINKAGE void volumes_add_cells(const struct volume_model *model, const double *u, bool heat,
                                 struct tally *sum);

/* What can be shown of a cell. 0, 1 and 2 are the heat flux along those axes. */
enum { VIEW_TEMPERATURE = 3, VIEW_MATERIAL };

struct volume_view {
    int what;
    const double *air; /* the temperature to show for each material that is air; NULL for NaN */
    struct grid_layout layout;
    void *values; /* int32_t for the material, else double */
};

C_LINKAGE void volumes_view(const struct volume_model *model, const double *u, struct box box,
                            const struct volume_view *view);

#include "workloads/heat/config.h"

#include "heat_kernels.h"

#include <float.h>

#define BOUNDARY                                                                                   \
    .type = KEY_REAL, .words = "fixed insulated periodic", .min = -DBL_MAX, .max = DBL_MAX
#define FACE(key, where)                                                                           \
    {                                                                                              \
        .name = (key), BOUNDARY, .follows = "heat.boundary",                                       \
        .help = "The face at " where ". Default: as boundary."                                     \
    }

const struct key heat_keys[] = {
    {.name = "heat.cells",
     .type = KEY_INTEGER,
     .fewest = 2,
     .most = 3,
     .min = 1,
     .max = GRID_MAX_AXIS_CELLS,
     .fallback = "2000 2000",
     .fixed = true,
     .help = "Cells along x, y and, in 3-D, z."},
    {.name = "heat.spacing",
     .type = KEY_REAL,
     .fewest = 1,
     .most = 3,
     .min = 1e-30,
     .max = 1e30,
     .fallback = "0.01",
     .unit = "m",
     .fixed = true,
     .help = "The size of a cell: one number, or one per axis."},
    {.name = "heat.diffusivity",
     .type = KEY_REAL,
     .min = 1e-30,
     .max = 1e30,
     .fallback = "0.5",
     .unit = "m^2/s",
     .help = "The thermal diffusivity."},
    {.name = "heat.source",
     .type = KEY_REAL,
     .min = -DBL_MAX,
     .max = DBL_MAX,
     .fallback = "0",
     .unit = "K/s",
     .help = "Heating of every cell; negative for cooling."},
    {.name = "heat.dt",
     .type = KEY_REAL,
     .min = DBL_MIN,
     .max = DBL_MAX,
     .unit = "s",
     .follows = "heat.diffusivity heat.cells heat.spacing",
     .help = "The time step. Default: half the stability limit, and at most end_time / 100."},
    {.name = "heat.initial",
     .type = KEY_WORD,
     .words = "disc sphere sine random file",
     .fallback = "disc",
     .fixed = true,
     .help = "The field at step 0. In 3-D the disc is a sphere; either name will do."},
    {.name = "heat.mode",
     .type = KEY_INTEGER,
     .min = 1,
     .max = 1e6,
     .fallback = "1",
     .fixed = true,
     .help = "Which sine mode, along every axis; 1 is the longest."},
    {.name = "heat.file",
     .type = KEY_PATH,
     .fixed = true,
     .help = "The initial field, as CSC-format text or HDF5. It replaces initial and cells."},
    {.name = "heat.dataset",
     .type = KEY_TEXT,
     .fixed = true,
     .help = "The dataset in an HDF5 file. Default: the only one, or else " HEAT_DATASET "."},
    {.name = "heat.boundary",
     BOUNDARY,
     .fallback = "fixed",
     .help = "All faces. A number fixes the temperature; fixed takes it from the initial field."},
    FACE("heat.boundary_x_min", "the lowest x"),
    FACE("heat.boundary_x_max", "the highest x"),
    FACE("heat.boundary_y_min", "the lowest y"),
    FACE("heat.boundary_y_max", "the highest y"),
    FACE("heat.boundary_z_min", "the lowest z"),
    FACE("heat.boundary_z_max", "the highest z"),
    {.name = "heat.precision",
     .type = KEY_WORD,
     .words = "double single",
     .fallback = "double",
     .fixed = true,
     .help = "Of the field and its arithmetic."},
    {.name = "heat.steps_per_pass",
     .type = KEY_INTEGER,
     .words = "auto",
     .min = 1,
     .max = HEAT_MAX_STEPS_2D,
     .fallback = "auto",
     .scope = SCOPE_RUN,
     .follows = "heat.cells",
     .help =
         "Steps per pass over memory and per halo; at most 4 in 3-D. 1 is the one-step kernel."},
    {0},
};

const char *heat_face_key(int axis, int side)
{
    static const char *const keys[3][2] = {{"heat.boundary_x_min", "heat.boundary_x_max"},
                                           {"heat.boundary_y_min", "heat.boundary_y_max"},
                                           {"heat.boundary_z_min", "heat.boundary_z_max"}};
    return keys[axis][side];
}

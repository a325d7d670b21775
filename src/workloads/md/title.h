/* The units that the first line of a data file or an EAM table states. */
#pragma once

/* The name of a LAMMPS unit style, as in "units = metal" or "UNITS: real"; or else empty. */
const char *title_units(const char *path);

/* The units that the first line of a data file or a potential's file states. */
#pragma once

/* The name of a LAMMPS unit style, as in "units = metal" or "UNITS: real"; or else empty. */
const char *title_units(const char *path);

/* The factor for the energies in a potential's file. Refuses units other than metal and real. */
double title_to_electronvolts(const char *path);

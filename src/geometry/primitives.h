/* The surfaces of simple solids. Round ones fall short of their radius by less than 0.04%. */
#pragma once

#include "geometry/mesh.h"

struct mesh mesh_of_box(const double lo[3], const double hi[3]);
struct mesh mesh_of_sphere(const double centre[3], double radius);
struct mesh mesh_of_cylinder(const double centre[3], double radius, double length); /* along z */

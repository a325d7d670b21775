/* The obstacles of a scene, and what lies at a site. */
#pragma once

#include "io/checkpoint.h"
#include "workloads/sph/scene.h"

/* Over an open tank, fixed ones go on as far above the floor as the fluid can `reach`. Those that
 * the checkpoint has come from there. */
void obstacles_read(struct scene *scene, struct input *input, double reach,
                    const struct checkpoint *restart);

/* A curved or slanted surface is smooth to the kernel, but has steps on the lattice, and fluid that
 * met the barrier on those would drag. So with such an obstacle the barrier lies behind the faces,
 * unless one is too thin to hold the fluid back by pressure. */
struct sph_barrier obstacles_barrier(const struct scene *scene);

/* Whether fluid can be at a site, which counts through the copies and the periodic images. Bodies
 * move, and so leave every site open. */
bool obstacles_leave_open(const struct scene *scene, const int64_t site[3]);

/* Whether such a site is open, and lies in a block of fluid. */
bool obstacles_leave_fluid(const struct scene *scene, const int64_t site[3]);

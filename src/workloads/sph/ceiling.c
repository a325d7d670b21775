/* The air over an open tank reaches as high as the fluid flies. */
#include "workloads/sph/state.h"

/* Cells are added on top, along the slowest axis, and the others stay as they are. So no particle's
 * neighbours change their order. */
void sph_raise_ceiling(struct sph *sph, double ceiling)
{
    const int up = sph->config.scene.up;
    struct space *space = &sph->space;
    struct decomposition *decomposition = &sph->decomposition;
    if (ceiling <= sph->ceiling)
        return;
    sph->ceiling = ceiling;
    space->cells[up] = (int64_t)ceil(space_in_cells(space, up, ceiling));
    space->length[up] = ceiling - space->lo[up];
    decomposition->shape[up] = decomposition->cuts[up][decomposition->ranks[up]] = space->cells[up];
    sph->particles->space = *space;
    particles_follow_cuts(sph->particles);
}

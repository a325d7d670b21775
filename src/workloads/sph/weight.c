/* A full tank is at rest under any pull. Blocks with a free surface can be at rest only under a
 * pull along an axis, and bear that part of it alone. A block that stands on nothing bears nothing.
 */
#include "workloads/sph/weight.h"

#include <math.h>

struct stack {
    const struct scene *scene;
    int axis;
    bool rises; /* the pull is toward the low side */
};

/* Pressure escapes by the nearest free face, so a thin layer bears only the pull across it. */
static int bearing_axis(const struct sph_config *config)
{
    const struct scene *scene = &config->scene;
    const struct box fluid = scene_fluid_sites(scene);
    const double *pull = config->physics.gravity;
    int best = scene->up;
    for (int axis = 0; axis < scene->up; axis++)
        if (fabs(pull[axis]) * (double)box_size(fluid, best) >
            fabs(pull[best]) * (double)box_size(fluid, axis))
            best = axis;
    return best;
}

/* How many sites of one box lie in another, or in its periodic images. */
static int64_t shared_sites(const struct scene *scene, struct box sites, struct box other)
{
    int64_t count = 0;
    for (int image = 0; image < scene->image_count; image++)
        count += box_cells(box_intersect(sites, scene_image(scene, other, image)));
    return count;
}

/* A box with the layer of sites under it. */
static struct box with_footing(const struct stack *stack, struct box sites)
{
    sites.lo[stack->axis] -= stack->rises;
    sites.hi[stack->axis] += !stack->rises;
    return sites;
}

static struct box layer_above(const struct stack *stack, struct box sites)
{
    return box_shift(box_peel(&sites, stack->axis, stack->rises, 1), stack->axis,
                     stack->rises ? 1 : -1);
}

static bool stands_on_a_solid(const struct stack *stack, const struct block *block)
{
    const struct scene *scene = stack->scene;
    const int axis = stack->axis;
    const struct box sites = with_footing(stack, block->shape.sites);
    bool stands = sites.lo[axis] < 0 ||
                  (sites.hi[axis] > scene->inner[axis] && !(scene->open && axis == scene->up));
    for (int index = 0; index < scene->obstacle_count; index++)
        stands = stands || shared_sites(scene, sites, scene->obstacles[index].shape.sites) > 0;
    return stands;
}

/* A block bears the weight of those that stand on all of it, or that it lies inside. */
static void stack_blocks(const struct stack *stack, double pull, struct weight weights[])
{
    const struct scene *scene = stack->scene;
    const struct block *blocks = scene->blocks;
    const int axis = stack->axis, count = scene->block_count;
    for (int index = 0; index < count; index++) {
        const int64_t top =
            stack->rises ? blocks[index].shape.sites.hi[axis] : blocks[index].shape.sites.lo[axis];
        weights[index].surface[axis] = scene->lo[axis] + (double)top * scene->spacing[axis];
        weights[index].pull[axis] = stands_on_a_solid(stack, &blocks[index]) ? pull : 0;
    }
    for (int round = 1; round < count; round++)
        for (int index = 0; index < count; index++)
            for (int other = 0; other < count; other++) {
                const struct box own = blocks[index].shape.sites, above = layer_above(stack, own);
                double *surface = &weights[index].surface[axis];
                if (shared_sites(scene, above, blocks[other].shape.sites) == box_cells(above))
                    *surface = (stack->rises ? fmax : fmin)(*surface, weights[other].surface[axis]);
                if (weights[other].pull[axis] != 0 &&
                    shared_sites(scene, with_footing(stack, own), blocks[other].shape.sites) > 0)
                    weights[index].pull[axis] = pull;
            }
}

void weight_find(const struct sph_config *config, struct weight weights[])
{
    const struct scene *scene = &config->scene;
    const double *pull = config->physics.gravity;
    struct weight of_all = {0};
    for (int axis = 0; axis < scene->dims && !config->physics.free_surface; axis++) {
        of_all.pull[axis] = pull[axis];
        of_all.surface[axis] = pull[axis] < 0 ? scene_inner_hi(scene, axis) : scene->lo[axis];
    }
    for (int index = 0; index < scene->block_count; index++)
        weights[index] = of_all;
    if (config->physics.free_surface) {
        const int axis = bearing_axis(config);
        stack_blocks(&(struct stack){scene, axis, pull[axis] < 0}, pull[axis], weights);
    }
}

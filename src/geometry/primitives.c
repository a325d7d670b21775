/* Each is a stack of rings round the z axis, of which the first and the last are points. */
#include "geometry/primitives.h"

#include "base/memory.h"

#include <math.h>

enum { SIDES = 192, SPHERE_RINGS = SIDES / 2 + 1 };

struct stack {
    int sides, rings;
    double outline[SIDES][2]; /* anticlockwise */
    double scale[SPHERE_RINGS], height[SPHERE_RINGS];
};

static struct mesh mesh_of_stack(const struct stack *stack, const double centre[3])
{
    static const int CORNERS[2][3][2] = {{{0, 0}, {1, 0}, {1, 1}}, {{0, 0}, {1, 1}, {0, 1}}};
    struct mesh mesh = {.count = (int64_t)2 * stack->sides * (stack->rings - 1), .shell_count = 1};
    mesh.triangles = memory_alloc(mesh.count, sizeof *mesh.triangles);
    mesh.shell_of = memory_alloc(mesh.count, sizeof *mesh.shell_of);
    mesh.shells = memory_alloc(1, sizeof *mesh.shells);
    *mesh.shells = (struct shell){.in_step = true, .facing = 1};
    for (int index = 0; index < mesh.count; index++)
        for (int corner = 0; corner < 3; corner++) {
            const int *step = CORNERS[index % 2][corner];
            const int side = (index / 2 + step[0]) % stack->sides;
            const int ring = index / 2 / stack->sides + step[1];
            double *x = mesh.triangles[index].corner[corner];
            for (int axis = 0; axis < 2; axis++)
                x[axis] = centre[axis] + stack->scale[ring] * stack->outline[side][axis];
            x[2] = centre[2] + stack->height[ring];
        }
    mesh_find_bounds(&mesh);
    return mesh;
}

static struct stack prism(double length)
{
    const double half = length / 2;
    return (struct stack){.rings = 4, .scale = {0, 1, 1, 0}, .height = {-half, -half, half, half}};
}

static void make_round(struct stack *stack, double radius)
{
    stack->sides = SIDES;
    for (int side = 0; side < SIDES; side++) {
        stack->outline[side][0] = radius * cos(2 * M_PI * side / SIDES);
        stack->outline[side][1] = radius * sin(2 * M_PI * side / SIDES);
    }
}

struct mesh mesh_of_box(const double lo[3], const double hi[3])
{
    struct stack stack = prism(hi[2] - lo[2]);
    double centre[3];
    for (int axis = 0; axis < 3; axis++)
        centre[axis] = (lo[axis] + hi[axis]) / 2;
    for (; stack.sides < 4; stack.sides++) {
        stack.outline[stack.sides][0] = ((stack.sides + 1) & 2 ? hi[0] : lo[0]) - centre[0];
        stack.outline[stack.sides][1] = (stack.sides & 2 ? hi[1] : lo[1]) - centre[1];
    }
    return mesh_of_stack(&stack, centre);
}

struct mesh mesh_of_sphere(const double centre[3], double radius)
{
    struct stack stack = {.rings = SPHERE_RINGS};
    make_round(&stack, radius);
    for (int ring = 0; ring < SPHERE_RINGS; ring++) {
        const double angle = M_PI * ring / (SPHERE_RINGS - 1);
        stack.scale[ring] = ring == SPHERE_RINGS - 1 ? 0 : sin(angle);
        stack.height[ring] = -radius * cos(angle);
    }
    return mesh_of_stack(&stack, centre);
}

struct mesh mesh_of_cylinder(const double centre[3], double radius, double length)
{
    struct stack stack = prism(length);
    make_round(&stack, radius);
    return mesh_of_stack(&stack, centre);
}

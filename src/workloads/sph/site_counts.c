/* Each row of sites is painted with strokes: fluid, then obstacles, then the tank. */
#include "workloads/sph/site_counts.h"

#include "base/memory.h"

#include <stdlib.h>

struct stroke {
    int64_t first, end;
    int holds;
};

struct painter {
    const struct scene *scene;
    int along, across; /* the axes of a row, and from row to row */
    struct box row;    /* within the first copy */
    struct stroke *strokes;
    int64_t count, room;
};

static struct painter painter_create(const struct scene *scene)
{
    return (struct painter){.scene = scene, .along = scene->along, .across = 2};
}

static void painter_destroy(struct painter *painter)
{
    free(painter->strokes);
}

static void paint(struct painter *painter, struct box sites, int holds)
{
    sites = box_intersect(sites, painter->row);
    if (box_cells(sites) == 0)
        return;
    if (painter->count == painter->room)
        painter->strokes = memory_resize(painter->strokes, painter->room = 2 * painter->room + 16,
                                         sizeof *painter->strokes);
    painter->strokes[painter->count++] =
        (struct stroke){sites.lo[painter->along], sites.hi[painter->along], holds};
}

static void paint_shape(struct painter *painter, const struct shape *shape, int image, int holds)
{
    const struct scene *scene = painter->scene;
    if (!shape->runs) {
        paint(painter, scene_image(scene, shape->sites, image), holds);
        return;
    }
    int64_t start[3];
    for (int axis = 0; axis < 3; axis++)
        start[axis] = painter->row.lo[axis] - scene->image_shift[image][axis];
    for (const struct solid_run *run = shape_run_from(shape, scene->wide, start);
         run < shape->runs + shape->run_count && run->slab == start[scene->wide] &&
         run->row == start[painter->across];
         run++)
        paint(painter, scene_image(scene, scene_run_sites(scene, run), image), holds);
}

/* The core of a box is beyond the reach of the fluid, and needs no particles. A floater has more
 * layers, so that its film does not take the core for a gap. */
static void paint_obstacles(struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const struct obstacle *first = scene->obstacles, *end = first + scene->obstacle_count;
    struct box within = box_of_shape(scene->inner);
    within.hi[scene->up] = scene->top;
    for (int image = 0; image < scene->image_count; image++)
        for (const struct obstacle *obstacle = first; obstacle < end; obstacle++)
            paint_shape(painter, &obstacle->shape, image, SITE_WALL);
    for (int image = 0; image < scene->image_count; image++)
        for (const struct obstacle *obstacle = first; obstacle < end; obstacle++) {
            const struct box sites =
                box_intersect(scene_image(scene, obstacle->shape.sites, image), within);
            if (!obstacle->shape.runs)
                paint(painter,
                      box_grow(sites, scene->dims, -scene->layers * (obstacle->floats ? 2 : 1)),
                      SITE_BURIED);
        }
}

static struct box wall_of(const struct scene *scene, int face)
{
    struct box wall = box_grow(box_of_shape(scene->inner), scene->dims, scene->layers);
    wall = box_peel(&wall, face / 2, face % 2, scene->layers);
    if (scene->open)
        wall.hi[scene->up] = min64(wall.hi[scene->up], scene->inner[scene->up]);
    return wall;
}

static void paint_row(struct painter *painter)
{
    const struct scene *scene = painter->scene;
    painter->count = 0;
    for (int index = 0; index < scene->block_count; index++)
        for (int image = 0; image < scene->image_count; image++)
            paint_shape(painter, &scene->blocks[index].shape, image, index);
    paint_obstacles(painter);
    for (int face = 0; face < 2 * scene->dims; face++)
        paint(painter, wall_of(scene, face), SITE_WALL);
    if (scene->sliding_face >= 0)
        paint(painter, wall_of(scene, scene->sliding_face), SITE_SLIDING_WALL);
}

/* The run of the painted row that starts at a site. The latest stroke lies on top. */
static struct site_run run_from(const struct painter *painter, int64_t first)
{
    struct site_run run = {painter->row, SITE_EMPTY};
    int64_t *end = &run.sites.hi[painter->along];
    run.sites.lo[painter->along] = first;
    for (int64_t index = painter->count - 1; index >= 0 && run.holds == SITE_EMPTY; index--) {
        const struct stroke *stroke = &painter->strokes[index];
        if (stroke->first <= first && first < stroke->end)
            run.holds = stroke->holds;
        if (first < stroke->end)
            *end = min64(*end, stroke->first > first ? stroke->first : stroke->end);
    }
    return run;
}

static void visit_slab(struct painter *painter, int64_t slab,
                       void (*visit)(void *context, const struct site_run *run), void *context)
{
    const struct scene *scene = painter->scene;
    const struct box sites = scene_sites(scene);
    const int along = painter->along, across = painter->across;
    painter->row = sites;
    painter->row.lo[scene->wide] = slab;
    painter->row.hi[scene->wide] = slab + 1;
    for (int64_t row = sites.lo[across]; row < sites.hi[across]; row++) {
        painter->row.lo[across] = row;
        painter->row.hi[across] = row + 1;
        paint_row(painter);
        for (int64_t first = sites.lo[along]; first < sites.hi[along];) {
            const struct site_run run = run_from(painter, first);
            visit(context, &run);
            first = run.sites.hi[along];
        }
    }
}

static bool has_particles(const struct site_run *run)
{
    return run->holds != SITE_EMPTY && run->holds != SITE_BURIED;
}

/* The slab of a single copy that looks like this one. */
static int64_t slab_like(const struct scene *scene, int64_t slab)
{
    const int64_t width = scene->inner[scene->wide];
    return slab < 0 ? slab : slab - min64(slab / width, scene->copies - 1) * width;
}

struct counting {
    const struct scene *scene;
    struct site_counts site_counts;
    int64_t of_block[SCENE_MAX_SHAPES];
};

static void count_run(void *context, const struct site_run *run)
{
    struct counting *counting = context;
    struct site_counts *site_counts = &counting->site_counts;
    const struct scene *scene = counting->scene;
    const int64_t count = box_cells(run->sites);
    if (has_particles(run))
        site_counts->in_slab[run->sites.lo[scene->wide] + scene->layers] += count;
    if (run->holds == SITE_EMPTY)
        site_counts->empty += box_cells(box_intersect(run->sites, box_of_shape(scene->inner)));
    if (run->holds >= 0) {
        counting->of_block[run->holds] += count;
        site_counts->fluid += count;
    }
}

struct site_counts site_counts_take(const struct scene *scene, const struct input *input)
{
    const struct box sites = scene_sites(scene);
    struct painter painter = painter_create(scene);
    struct counting counting = {
        .scene = scene,
        .site_counts.in_slab =
            memory_alloc(scene->inner[scene->wide] + 2 * scene->layers, sizeof(int64_t))};
    for (int64_t slab = sites.lo[scene->wide]; slab < sites.hi[scene->wide]; slab++)
        visit_slab(&painter, slab, count_run, &counting);

    for (int index = 0; index < scene->block_count; index++)
        if (counting.of_block[index] == 0)
            input_refuse_section(
                input, scene->blocks[index].section,
                "has no particles, as an obstacle or a later block covers it. Move "
                "it, or remove it.");
    painter_destroy(&painter);
    return counting.site_counts;
}

void site_counts_destroy(struct site_counts *site_counts)
{
    free(site_counts->in_slab);
}

static int64_t particles_in(const struct site_counts *site_counts, const struct scene *scene,
                            int64_t slab)
{
    return site_counts->in_slab[slab_like(scene, slab) + scene->layers];
}

int64_t site_counts_particles(const struct site_counts *site_counts, const struct scene *scene)
{
    const int64_t width = scene->inner[scene->wide];
    int64_t count = 0;
    for (int64_t slab = -scene->layers; slab < width + scene->layers; slab++)
        count += site_counts->in_slab[slab + scene->layers] *
                 (slab >= 0 && slab < width ? scene->copies : 1);
    return count;
}

struct visiting {
    const struct painter *painter;
    int64_t slab, id, first, end;
    void (*visit)(void *context, const int64_t site[3], int holds);
    void *context;
};

static void visit_run(void *context, const struct site_run *run)
{
    struct visiting *visiting = context;
    const int64_t count = has_particles(run) ? box_cells(run->sites) : 0;
    for (int64_t index = max64(visiting->first - visiting->id, 0);
         index < min64(visiting->end - visiting->id, count); index++) {
        int64_t site[3] = {run->sites.lo[0], run->sites.lo[1], run->sites.lo[2]};
        site[visiting->painter->along] += index;
        site[visiting->painter->scene->wide] = visiting->slab;
        visiting->visit(visiting->context, site, run->holds);
    }
    visiting->id += count;
}

void site_counts_visit(const struct site_counts *site_counts, const struct scene *scene,
                       int64_t first, int64_t end,
                       void (*visit)(void *context, const int64_t site[3], int holds),
                       void *context)
{
    struct painter painter = painter_create(scene);
    struct visiting visiting = {&painter, scene_sites(scene).lo[scene->wide], 0, first, end, visit,
                                context};
    for (; visiting.id < end; visiting.slab++) {
        const int64_t count = particles_in(site_counts, scene, visiting.slab);
        if (visiting.id + count > first)
            visit_slab(&painter, slab_like(scene, visiting.slab), visit_run, &visiting);
        else
            visiting.id += count;
    }
    painter_destroy(&painter);
}

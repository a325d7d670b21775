/* The checks of the pipeline. */
#include "workloads/pipeline/state.h"

#include "parallel/ranks.h"
#include "parallel/reduce.h"
#include "physics/hash.h"
#include "pipeline_kernels.h"

#include <float.h>

static const double CORNER_TOLERANCE = 1e-8;

static bool has_random_edges(const struct pipeline *pipeline)
{
    return input_is(pipeline->input, "pipeline.edges", "random");
}

/* A ramp keeps to whole numbers. With random edges, every cell's rounding reaches the corner and is
 * fed back, so a long run on a large grid needs more: the most that this can add up to. */
static double corner_limit(const struct pipeline *pipeline)
{
    const double cells = (double)box_cells(box_of_shape(pipeline->grid.layout.shape));
    const double rounding = DBL_EPSILON * cells * (double)(pipeline->step + 1);
    return has_random_edges(pipeline) ? fmax(CORNER_TOLERANCE, rounding) : CORNER_TOLERANCE;
}

/* The value of a cell that `rank` holds, on all ranks. */
static double share_cell(const struct pipeline *pipeline, int rank, int64_t x, int64_t y)
{
    double value = 0;
    if (ranks_self() == rank)
        field_download(&pipeline->field, (struct box){{x, y, 0}, {x + 1, y + 1, 1}}, &value);
    const uint64_t bits = reduce_digest(hash_double_bits(value)); /* the others add zeros */
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* But for rounding, a cell is the sum of the edges in its row and column, less the origin. */
double pipeline_expected_gain(const struct pipeline *pipeline)
{
    const int64_t *shape = pipeline->grid.layout.shape;
    if (!has_random_edges(pipeline))
        return (double)(shape[0] + shape[1]);
    const double of_column = share_cell(pipeline, ranks_count() - 1, shape[0] - 1, -1);
    return of_column + share_cell(pipeline, 0, -1, shape[1] - 1);
}

void pipeline_measure(const void *self, struct measurement *measurement)
{
    const struct pipeline *pipeline = self;
    const struct grid_layout *layout = &pipeline->grid.layout;
    const double corner =
        share_cell(pipeline, ranks_count() - 1, layout->shape[0] - 1, layout->shape[1] - 1);
    const double expected = (double)pipeline->step * pipeline->gain;
    measurement_observe(measurement, "corner", corner);
    measurement_check(measurement, "corner", fabs(corner - expected) / fmax(expected, 1),
                      corner_limit(pipeline));
    measurement_count(measurement, pipeline->step);

    /* The corner misses a cell that was computed rightly and stored wrongly. */
    int64_t wrong =
        pipeline->step > 0 ? pipeline_count_wrong(layout, pipeline->field.values.data) : 0;
    reduce_sum_each(&wrong, 1);
    measurement_check(measurement, "wrong_cells", (double)wrong, 0);
    measurement_count(measurement,
                      pipeline->step > 0 ? box_cells(box_of_shape(layout->shape)) - 1 : 0);
}

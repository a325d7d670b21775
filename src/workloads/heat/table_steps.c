#include "workloads/heat/table_steps.h"

#include "workloads/workload.h"

enum { TABLES_PER_MATERIAL = 3, MOST_HALVINGS = 10 };

struct steps {
    double from, to, dt, theta;
};

static struct steps steps_to_end_time(const struct heat_config *config, const struct input *input,
                                      const struct checkpoint *restart, double dt)
{
    struct steps steps = {0, INFINITY, dt, config->theta};
    if (restart->store)
        store_get_reals(restart->store, "time", &steps.from, 1);
    if (input_given(input, "run.end_time"))
        steps.to = workload_end_threshold(input_real(input, "run.end_time"));
    return steps;
}

static double next_row_time(struct time_column table, double time)
{
    const int64_t row = time_column_row(table, time), next = row + (table.times[row] <= time);
    return next < table.rows ? table.times[next] : INFINITY;
}

/* The errors of the steps' integrals, over the integral of the table's distance from `rest`. The
 * steps between two rows err alike, and are taken together. */
static double missed_share(struct time_column table, double rest, struct steps steps)
{
    double missed = 0, whole = 0, end = steps.from;
    while (end < steps.to) {
        const double begin = end;
        const double count = fmax(floor((next_row_time(table, begin) - begin) / steps.dt), 1);
        end = fmin(fmax(begin + count * steps.dt, nextafter(begin, INFINITY)), steps.to);
        const double first = time_column_at(table, begin) - rest,
                     last = time_column_at(table, end) - rest;
        double error =
            (end - begin) * (first + last) / 2 + (steps.theta - 0.5) * steps.dt * (last - first);
        double to = begin;
        while (to < end) {
            const double from = to;
            to = fmin(next_row_time(table, from), end);
            const double a = time_column_at(table, from) - rest,
                         b = time_column_at(table, to) - rest;
            error -= (to - from) * (a + b) / 2;
            whole += (to - from) * (fabs(a) + fabs(b)) / 2;
        }
        missed += fabs(error);
    }
    return whole > 0 ? missed / whole : 0;
}

static const struct timed *timed_of(const struct heat_config *config, int index)
{
    const struct heat_material *material = &config->materials.items[index / TABLES_PER_MATERIAL];
    const struct timed *all[] = {&material->temperature, &material->transfer, &material->flux};
    return all[index % TABLES_PER_MATERIAL];
}

/* A temperature acts by its distance from the solid's, whatever its scale. */
static double missed_share_of(const struct heat_config *config, int index, struct steps steps)
{
    const struct timed *timed = timed_of(config, index);
    if (timed->table.rows == 0)
        return 0;
    const struct time_column table = time_table_column(&timed->table, 1);
    const bool is_temperature = index % TABLES_PER_MATERIAL == 0;
    const double solid = config->initial == INITIAL_FLAT ? config->flat : time_column_at(table, 0);
    return missed_share(table, is_temperature ? solid : 0, steps);
}

double heat_dt_for_tables(const struct heat_config *config, const struct input *input,
                          const struct checkpoint *restart, double dt)
{
    struct steps steps = steps_to_end_time(config, input, restart, dt);
    const double shortest = ldexp(dt, -MOST_HALVINGS);
    for (int index = 0; index < TABLES_PER_MATERIAL * config->materials.count;) {
        const bool halves =
            steps.dt > shortest && missed_share_of(config, index, steps) > HEAT_UNTOLD_CHANGE;
        steps.dt /= halves ? 2 : 1;
        index = halves ? 0 : index + 1;
    }
    return steps.dt;
}

void heat_warn_of_missed_tables(const struct heat_config *config, const struct input *input,
                                const struct checkpoint *restart)
{
    struct steps steps = steps_to_end_time(config, input, restart, config->rates.dt);
    if (value_is_set(input_get(input, "run.steps"))) {
        const int64_t left = input_integer(input, "run.steps") - restart->step;
        steps.to = fmin(steps.to, steps.from + (double)left * steps.dt);
    }
    for (int index = 0; index < TABLES_PER_MATERIAL * config->materials.count; index++) {
        const double share = missed_share_of(config, index, steps);
        if (share > HEAT_UNTOLD_CHANGE)
            warn("steps of dt = %g are too long for the time table %s: what they apply is off by "
                 "%.0f%% of what it holds. Lower dt.",
                 steps.dt, timed_of(config, index)->path, 100 * share);
    }
}

/* Lennard-Jones coefficients: the most specific source wins, and what is left is mixed. */
#include "workloads/md/config.h"

#include <string.h>

static const double CUTOFF_IN_SIGMAS = 2.5;

static void take_if_given(double *value, const struct input *input, const char *key)
{
    if (key && input_given(input, key))
        *value = input_real(input, key);
}

static void read_sections(struct md_config *config, const struct input *input)
{
    for (int type = 0; type < config->source.types; type++) {
        struct lj_pair *pair = &config->pair[type][type];
        take_if_given(&pair->epsilon, input, source_type_key(input, type, "epsilon"));
        take_if_given(&pair->sigma, input, source_type_key(input, type, "sigma"));
    }
    bool seen[MD_MAX_TYPES][MD_MAX_TYPES] = {0};
    const char *section;
    for (int index = 0, type[2]; (section = input_section(input, "pair", index)); index++) {
        source_types_of_section(input, section, config->source.types, 2, type);
        if (seen[type[1]][type[0]])
            input_refuse_section(input, section, "repeats [pair.%d-%d]. Keep one of the two.",
                                 type[1] + 1, type[0] + 1);
        seen[type[0]][type[1]] = true;
        struct lj_pair *pair = &config->pair[type[0]][type[1]];
        take_if_given(&pair->epsilon, input, input_key_in(input, section, "epsilon"));
        take_if_given(&pair->sigma, input, input_key_in(input, section, "sigma"));
        take_if_given(&pair->cutoff, input, input_key_in(input, section, "cutoff"));
        config->pair[type[1]][type[0]] = *pair;
    }
}

static void complete_like_pairs(struct md_config *config, struct input *input)
{
    const double unit = input_is(input, "md.units", "lj") ? 1 : NAN;
    double largest_sigma = 0;
    for (int type = 0; type < config->source.types; type++) {
        struct lj_pair *pair = &config->pair[type][type];
        if (isnan(pair->epsilon))
            pair->epsilon = md_real_or(input, "md.epsilon", unit, "a type without an epsilon");
        if (isnan(pair->sigma))
            pair->sigma = md_real_or(input, "md.sigma", unit, "a type without a sigma");
        largest_sigma = fmax(largest_sigma, pair->sigma);
    }
    for (int type = 0; type < config->source.types; type++)
        if (isnan(config->pair[type][type].cutoff))
            config->pair[type][type].cutoff =
                md_real_or(input, "md.cutoff",
                           largest_sigma > 0 ? CUTOFF_IN_SIGMAS * largest_sigma : NAN, "a pair");
}

static double mix(double own, double a, double b, bool arithmetic)
{
    return !isnan(own) ? own : a == b ? a : arithmetic ? 0.5 * (a + b) : sqrt(a * b);
}

static void warn_of_overruled_keys(const struct md_config *config, const struct input *input)
{
    const struct lj_pair *in_file = &config->source.pair[0][0];
    const char *const keys[] = {"md.epsilon", "md.sigma", "md.cutoff"};
    const double values[] = {in_file->epsilon, in_file->sigma, in_file->cutoff};
    for (int index = 0; index < 3; index++)
        if (input_given(input, keys[index]) && !isnan(values[index]) &&
            values[index] != input_real(input, keys[index]))
            warn("%s has no effect: the data file gives its own. [pair.N-M] goes before both.",
                 keys[index]);
}

void md_lennard_jones_read(struct md_config *config, struct input *input)
{
    memcpy(config->pair, config->source.pair, sizeof config->pair);
    warn_of_overruled_keys(config, input);
    read_sections(config, input);
    complete_like_pairs(config, input);

    const bool arithmetic = input_is(input, "md.mixing", "arithmetic");
    for (int a = 0; a < config->source.types; a++)
        for (int b = 0; b < config->source.types; b++) {
            const struct lj_pair first = config->pair[a][a], second = config->pair[b][b];
            struct lj_pair *pair = &config->pair[a][b];
            pair->epsilon = mix(pair->epsilon, first.epsilon, second.epsilon, false);
            pair->sigma = mix(pair->sigma, first.sigma, second.sigma, arithmetic);
            pair->cutoff = mix(pair->cutoff, first.cutoff, second.cutoff, arithmetic);
            config->cutoff = fmax(config->cutoff, pair->cutoff);
        }

    config->shift = input_integer(input, "md.shift");
    config->tail_correction = input_integer(input, "md.tail_correction");
    if (config->shift && config->tail_correction)
        input_refuse(input, "md.tail_correction",
                     "restores the unshifted potential, but shift is on. Turn one of them off.");
}

struct md_tail md_lennard_jones_tail(const struct md_config *config, double copies)
{
    const struct md_source *source = &config->source;
    const double volume = source->length[0] * source->length[1] * source->length[2];
    struct md_tail tail = {0, 0};
    for (int a = 0; a < source->types && config->tail_correction; a++)
        for (int b = 0; b < source->types; b++) {
            const struct lj_pair *pair = &config->pair[a][b];
            const double cube = pow(pair->sigma / pair->cutoff, 3);
            const double weight = copies * (double)source->type_count[a] *
                                  (double)source->type_count[b] / volume * M_PI * pair->epsilon *
                                  pow(pair->sigma, 3);
            tail.energy += weight * 8 / 3 * (pow(cube, 3) / 3 - cube);
            tail.virial += weight * 16 * (2 * pow(cube, 3) / 3 - cube);
        }
    return tail;
}

/* Lennard-Jones coefficients: the most specific source wins, and what is left is mixed. */
#include "workloads/md/config.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static const double CUTOFF_IN_SIGMAS = 2.5;

enum { EPSILON, SIGMA, CUTOFF, COEFFICIENTS };
static const char *const NAMES[COEFFICIENTS] = {"epsilon", "sigma", "cutoff"};
static const char *const MD_KEYS[COEFFICIENTS] = {"md.epsilon", "md.sigma", "md.cutoff"};

static double *coefficient(struct lj_pair *pair, int which)
{
    return which == EPSILON ? &pair->epsilon : which == SIGMA ? &pair->sigma : &pair->cutoff;
}

/* The key of a coefficient in [pair.A-B] or [pair.B-A], if the user has set it; else NULL. */
static const char *pair_key(const struct input *input, int a, int b, int which)
{
    const char *section;
    for (int index = 0, type[2]; (section = input_section(input, "pair", index)); index++) {
        source_types_of_section(input, section, MD_MAX_TYPES, 2, type);
        if (((type[0] == a && type[1] == b) || (type[0] == b && type[1] == a)) &&
            input_given(input, input_key_in(input, section, NAMES[which])))
            return input_key_in(input, section, NAMES[which]);
    }
    return NULL;
}

static void read_type_sections(struct md_config *config, struct input *input)
{
    for (int type = 0; type < config->source.types; type++)
        for (int which = EPSILON; which <= SIGMA; which++) {
            const char *key = source_type_key(input, type, NAMES[which]);
            const char *of_pair = key ? pair_key(input, type, type, which) : NULL;
            if (of_pair && !md_key_is(input, key, input_real(input, of_pair)))
                input_exclude(input, key, of_pair, "the type's [pair.N-N] has its own");
            else if (key)
                *coefficient(&config->pair[type][type], which) = input_real(input, key);
        }
}

static void read_pair_sections(struct md_config *config, const struct input *input)
{
    bool seen[MD_MAX_TYPES][MD_MAX_TYPES] = {0};
    const char *section;
    for (int index = 0, type[2]; (section = input_section(input, "pair", index)); index++) {
        source_types_of_section(input, section, config->source.types, 2, type);
        if (seen[type[1]][type[0]])
            input_refuse_section(input, section, "repeats [pair.%d-%d]. Keep one of the two.",
                                 type[1] + 1, type[0] + 1);
        seen[type[0]][type[1]] = true;
        struct lj_pair *pair = &config->pair[type[0]][type[1]];
        for (int which = 0; which < COEFFICIENTS; which++) {
            const char *key = input_key_in(input, section, NAMES[which]);
            if (input_given(input, key))
                *coefficient(pair, which) = input_real(input, key);
        }
        config->pair[type[1]][type[0]] = *pair;
    }
}

/* For a key of [md] that has nothing left to set, since the pair of a and b has this coefficient.
 */
static void exclude_general_key(struct md_config *config, struct input *input, const char *key,
                                int a, int b, int which)
{
    const char *of_pair = pair_key(input, a, b, which);
    if (!isnan(*coefficient(&config->source.pair[a][b], which)))
        input_exclude(input, key, "md.data_file",
                      "the data file has coefficients, and only [pair.N-M] goes before them");
    else
        input_exclude(input, key, of_pair ? of_pair : source_type_key(input, a, NAMES[which]),
                      "[type.N] and [pair.N-M] leave it nothing to set");
}

/* Give [md]'s value to the types that have none. */
static void complete_like_pairs(struct md_config *config, struct input *input, int which,
                                double fallback)
{
    static const char *const needs[] = {"a type without an epsilon", "a type without a sigma",
                                        "a pair"};
    const char *key = MD_KEYS[which];
    const int types = config->source.types;
    bool used = false, all_agree = true;
    double largest = 0;
    for (int type = 0; type < types; type++) {
        double *value = coefficient(&config->pair[type][type], which);
        used = used || isnan(*value);
        if (isnan(*value))
            *value = md_real_or(input, key, fallback, needs[which]);
        all_agree = all_agree && md_key_is(input, key, *value);
        largest = fmax(largest, *value);
    }
    if (!used && !(which == CUTOFF ? md_key_is(input, key, largest) : all_agree))
        exclude_general_key(config, input, key, types - 1, types - 1, which);
}

static double default_cutoff(const struct md_config *config)
{
    double largest_sigma = 0;
    for (int type = 0; type < config->source.types; type++)
        largest_sigma = fmax(largest_sigma, config->pair[type][type].sigma);
    return largest_sigma > 0 ? CUTOFF_IN_SIGMAS * largest_sigma : NAN;
}

static double mean(double a, double b, bool arithmetic)
{
    return a == b ? a : arithmetic ? 0.5 * (a + b) : sqrt(a * b);
}

static void mix_unlike_pairs(struct md_config *config, struct input *input)
{
    const bool arithmetic = input_is(input, "md.mixing", "arithmetic");
    bool used = false, agrees = true;
    for (int a = 0; a < config->source.types; a++)
        for (int b = 0; b < config->source.types; b++) {
            for (int which = 0; which < COEFFICIENTS; which++) {
                double *value = coefficient(&config->pair[a][b], which);
                const double first = *coefficient(&config->pair[a][a], which);
                const double second = *coefficient(&config->pair[b][b], which);
                const double by_rule = mean(first, second, arithmetic && which != EPSILON);
                used = used ||
                       (isnan(*value) && (which == SIGMA || (which == CUTOFF && first != second)));
                *value = isnan(*value) ? by_rule : *value;
                agrees = agrees && (which != SIGMA || md_agree(*value, by_rule));
            }
            config->cutoff = fmax(config->cutoff, config->pair[a][b].cutoff);
        }
    if (!used && !agrees && input_given(input, "md.mixing"))
        exclude_general_key(config, input, "md.mixing", 0, 1, SIGMA);
}

void md_lennard_jones_exclude(const struct md_config *config, struct input *input)
{
    char *reason = text_format("the %s is the whole potential", config->potential->file_noun);
    const char *cause =
        input_given(input, "md.potential") ? "md.potential" : config->potential->file_key;
    if (input_section(input, "pair", 0))
        input_refuse_section(input, input_section(input, "pair", 0),
                             "is for Lennard-Jones, but the potential is %s. Remove it.",
                             config->potential->name);
    for (int which = EPSILON; which <= SIGMA; which++) {
        input_exclude(input, MD_KEYS[which], cause, reason);
        for (int type = 0; type < config->source.types; type++)
            if (source_type_key(input, type, NAMES[which]))
                input_exclude(input, source_type_key(input, type, NAMES[which]), cause, reason);
    }
    input_exclude(input, "md.mixing", cause, reason);
    if (!md_key_is(input, "md.cutoff", config->cutoff))
        input_exclude(input, "md.cutoff", cause, reason);
    if (input_integer(input, "md.shift"))
        input_exclude(input, "md.shift", cause, reason);
    if (input_integer(input, "md.tail_correction"))
        input_exclude(input, "md.tail_correction", cause, reason);
    free(reason);
}

void md_lennard_jones_read(struct md_config *config, struct input *input,
                           const struct checkpoint *restart)
{
    (void)restart;
    const double unit = input_is(input, "md.units", "lj") ? 1 : NAN;
    memcpy(config->pair, config->source.pair, sizeof config->pair);
    read_type_sections(config, input);
    read_pair_sections(config, input);
    complete_like_pairs(config, input, EPSILON, unit);
    complete_like_pairs(config, input, SIGMA, unit);
    complete_like_pairs(config, input, CUTOFF, default_cutoff(config));
    mix_unlike_pairs(config, input);

    config->shift = input_integer(input, "md.shift");
    config->tail_correction = input_integer(input, "md.tail_correction");
    if (config->shift && config->tail_correction)
        input_refuse(input, "md.tail_correction",
                     "restores the unshifted potential, but shift is on. Turn one of them off.");
}

struct md_tail md_lennard_jones_tail(const struct md_config *config, double copies, double volume)
{
    const struct md_source *source = &config->source;
    struct md_tail tail = {0, 0};
    for (int a = 0; a < source->types && config->tail_correction; a++)
        for (int b = 0; b < source->types; b++) {
            const struct lj_pair *pair = &config->pair[a][b];
            const double cube = pow(pair->sigma / pair->cutoff, 3);
            const double weight = copies * copies * (double)source->type_count[a] *
                                  (double)source->type_count[b] / volume * M_PI * pair->epsilon *
                                  pow(pair->sigma, 3);
            tail.energy += weight * 8 / 3 * (pow(cube, 3) / 3 - cube);
            tail.virial += weight * 16 * (2 * pow(cube, 3) / 3 - cube);
        }
    return tail;
}

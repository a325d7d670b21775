#include "workloads/md/tables.h"

#include <stdlib.h>

typedef double entry[4];

static float narrowed(double number)
{
    return (float)fmax(fmin(number, 1e38), -1e38);
}

/* In the precision of the forces. Frees the entries. */
static struct buffer upload(const struct md_config *config, entry *entries, int64_t count)
{
    float *narrow = memory_alloc(4 * count, sizeof *narrow);
    for (int64_t at = 0; at < 4 * count; at++)
        narrow[at] = narrowed(entries[at / 4][at % 4]);
    const struct buffer buffer = config->mixed
                                     ? buffer_upload(narrow, 4 * count * (int64_t)sizeof *narrow)
                                     : buffer_upload(entries, count * (int64_t)sizeof *entries);
    free(narrow);
    free(entries);
    return buffer;
}

static void keep_for_only_type(struct md_potential *potential, const struct md_config *config,
                               const double *numbers, int count)
{
    for (int at = 0; at < count; at++)
        if (config->mixed)
            potential->of_only_type_mixed[at] = narrowed(numbers[at]);
        else
            potential->of_only_type_double[at] = numbers[at];
}

void md_lennard_jones_tabulate(struct md_tables *tables, const struct md_config *config)
{
    const int64_t types = config->source.types;
    entry *entries = memory_alloc(types * types, sizeof *entries);
    for (int64_t at = 0; at < types * types; at++) {
        const struct lj_pair *pair = &config->pair[at / types][at % types];
        const double sigma6 = pow(pair->sigma, 6), at_cutoff = sigma6 / pow(pair->cutoff, 6);
        entries[at][0] = 48 * pair->epsilon * sigma6 * sigma6;
        entries[at][1] = 24 * pair->epsilon * sigma6;
        entries[at][2] = pair->epsilon > 0 ? pair->cutoff * pair->cutoff : 0;
        entries[at][3] = 4 * pair->epsilon * at_cutoff * (at_cutoff - 1);
    }
    keep_for_only_type(&tables->potential, config, entries[0], LENGTH(entries[0]));
    tables->lennard_jones = upload(config, entries, types * types);
    tables->potential.lennard_jones = tables->lennard_jones.data;
}

/* Per interval, by differences of the highest order that fits, up to the fourth. This is the
 * convention of LAMMPS, and another would move energies by more than 1e-6. */
static double slope_at(const double *values, int knots, int knot)
{
    const double *at = values + knot;
    if (knot == 0 || knot == knots - 1)
        return knot == 0 ? at[1] - at[0] : at[0] - at[-1];
    if (knot == 1 || knot == knots - 2)
        return 0.5 * (at[1] - at[-1]);
    return (8 * (at[1] - at[-1]) - (at[2] - at[-2])) / 12;
}

/* Hermite cubics: each meets the values and slopes at both its ends. */
static void fit_cubics(entry *cubics, const double *values, int intervals)
{
    for (int knot = 0; knot < intervals; knot++) {
        const double rise = values[knot + 1] - values[knot];
        const double left = slope_at(values, intervals + 1, knot);
        const double right = slope_at(values, intervals + 1, knot + 1);
        cubics[knot][0] = left + right - 2 * rise;
        cubics[knot][1] = 3 * rise - 2 * left - right;
        cubics[knot][2] = left;
        cubics[knot][3] = values[knot];
    }
}

/* Frees the cubics. */
static struct buffer upload_cubics(const struct md_config *config, entry *cubics, int64_t count)
{
    const int pieces = config->mixed ? 1 : 2, each = 4 / pieces;
    const int64_t padded = divide_up(count, CUBIC_GROUP) * CUBIC_GROUP;
    double *numbers = memory_alloc(padded, sizeof(entry));
    for (int cubic = 0; cubic < count; cubic++)
        for (int at = 0; at < 4; at++)
            numbers[cubic_piece_at(cubic, at / each, pieces) * each + at % each] =
                cubics[cubic][at];
    free(cubics);
    return upload(config, (entry *)numbers, padded);
}

static struct buffer pair_functions(const struct md_config *config, int intervals,
                                    const double *(*function)(const struct eam_file *, int, int))
{
    const int elements = config->eam.elements;
    const int64_t pairs = (int64_t)elements * elements;
    entry *cubics = memory_alloc(pairs * intervals, sizeof *cubics);
    for (int pair = 0; pair < pairs; pair++)
        fit_cubics(cubics + (int64_t)pair * intervals,
                   function(&config->eam, pair / elements, pair % elements), intervals);
    return upload_cubics(config, cubics, pairs * intervals);
}

void md_eam_tabulate(struct md_tables *tables, const struct md_config *config)
{
    const struct eam_file *file = &config->eam;
    struct md_potential *eam = &tables->potential;
    eam->elements = file->elements;
    eam->density_intervals = eam_file_knots_used(file, file->density) - 1;
    eam->distance_intervals = eam_file_knots_used(file, file->distance) - 1;
    eam->per_density = 1 / file->density.spacing;
    eam->per_distance = 1 / file->distance.spacing;
    eam->highest_density = (file->density.count - 1) * file->density.spacing;
    eam->cutoff_squared = file->cutoff * file->cutoff;

    const int64_t intervals = eam->density_intervals;
    entry *cubics = memory_alloc(file->elements * intervals, sizeof *cubics);
    for (int element = 0; element < file->elements; element++)
        fit_cubics(cubics + element * intervals, eam_file_embedding(file, element), (int)intervals);
    tables->embedding = upload_cubics(config, cubics, file->elements * intervals);
    tables->density = pair_functions(config, eam->distance_intervals, eam_file_density);
    tables->r_times_pair = pair_functions(config, eam->distance_intervals, eam_file_r_times_pair);
    eam->embedding = tables->embedding.data;
    eam->density = tables->density.data;
    eam->r_times_pair = tables->r_times_pair.data;
}

static double *triplet_in(double *numbers, int64_t elements, int centre, int partner, int third)
{
    return numbers + ((centre * elements + partner) * elements + third) * TRIPLET_NUMBERS;
}

void md_triplets_tabulate(struct md_tables *tables, const struct md_config *config)
{
    enum { ENTRIES = TRIPLET_NUMBERS / 4 };
    const int elements = config->elements.count, types = config->source.types;
    const int64_t triplets = (int64_t)elements * elements * elements;
    double *numbers = memory_alloc(triplets * ENTRIES, sizeof(entry));
    for (int at = 0; at < triplets; at++)
        config->derive_triplet(
            &config->triplets,
            (const int[3]){at / elements / elements, at / elements % elements, at % elements},
            numbers + (int64_t)at * TRIPLET_NUMBERS);
    for (int at = 0; at < types * types * types; at++) {
        const int centre = config->element[at / types / types],
                  partner = config->element[at % types];
        double *of_bond = triplet_in(numbers, elements, centre, partner, partner);
        const double *as_third =
            triplet_in(numbers, elements, centre, config->element[at / types % types], partner);
        of_bond[TRIPLET_CUTOFF_SQUARED] =
            fmax(of_bond[TRIPLET_CUTOFF_SQUARED], as_third[TRIPLET_CUTOFF_SQUARED]);
    }
    const int first = config->element[0];
    keep_for_only_type(&tables->potential, config,
                       triplet_in(numbers, elements, first, first, first), TRIPLET_NUMBERS);
    tables->triplets = upload(config, (entry *)numbers, triplets * ENTRIES);
    tables->potential.triplets = tables->triplets.data;
    tables->potential.elements = elements;
}

struct md_tables md_tables_create(const struct md_config *config)
{
    struct md_tables tables = {.potential = {.formula = config->potential->formula,
                                             .mixed = config->mixed,
                                             .types = config->source.types,
                                             .shifted = config->shift}};
    config->potential->tabulate(&tables, config);
    return tables;
}

void md_tables_set_species(struct md_tables *tables, const struct md_config *config, double dt)
{
    struct md_species species[MD_MAX_TYPES] = {0};
    for (int type = 0; type < config->source.types; type++) {
        const double mass = config->mass[type] * config->units.mass_to_energy;
        species[type] = (struct md_species){mass, config->frozen[type] ? 0 : 0.5 * dt / mass,
                                            config->element[type]};
    }
    device_wait(STREAM_MAIN);
    buffer_destroy(&tables->species);
    tables->species = buffer_upload(species, sizeof species);
}

void md_tables_destroy(struct md_tables *tables)
{
    buffer_destroy(&tables->species);
    buffer_destroy(&tables->lennard_jones);
    buffer_destroy(&tables->embedding);
    buffer_destroy(&tables->density);
    buffer_destroy(&tables->triplets);
    buffer_destroy(&tables->r_times_pair);
}

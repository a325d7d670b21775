#include "run/survey_report.h"

#include "base/json.h"
#include "parallel/ranks.h"
#include "run/outliers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LATENCY, BANDWIDTH, FIGURES };
static const char *const FIELDS[FIGURES] = {"latency_s", "gb_per_s"};

struct measured_pair {
    int ranks[2];
    bool leaves_node;
    double rate[FIGURES];
};

/* The end that came later saw less of the other's lateness. */
static struct measured_pair *list_pairs(const struct survey surveys[],
                                        const struct binding bindings[], int *count)
{
    struct measured_pair *pairs = memory_alloc((int64_t)ranks_count() * MOST_ROUNDS, sizeof *pairs);
    *count = 0;
    for (int rank = 0; rank < ranks_count(); rank++)
        for (int round = 0; round < MOST_ROUNDS; round++) {
            const int other = survey_partner(rank, ranks_count(), round);
            if (other > rank && surveys[rank].bytes_per_s[round] > 0)
                pairs[(*count)++] = (struct measured_pair){
                    {rank, other},
                    bindings[rank].node != bindings[other].node,
                    {fmax(surveys[rank].messages_per_s[round],
                          surveys[other].messages_per_s[round]),
                     fmax(surveys[rank].bytes_per_s[round], surveys[other].bytes_per_s[round])}};
        }
    return pairs;
}

/* A link's class is those within a node, or those between two. */
static void find_typical(const struct measured_pair pairs[], int count, double typical[2][FIGURES])
{
    double *rates = memory_alloc(count, sizeof *rates);
    for (int leaves = 0; leaves < 2; leaves++)
        for (int figure = 0; figure < FIGURES; figure++) {
            for (int index = 0; index < count; index++)
                rates[index] = pairs[index].leaves_node == leaves ? pairs[index].rate[figure] : 0;
            typical[leaves][figure] = count > 0 ? outliers_sound(rates, count) : 0;
        }
    free(rates);
}

static json_t *figures_json(const double rate[FIGURES])
{
    return rate[BANDWIDTH] > 0
               ? json_checked(json_pack("{sf sf}", FIELDS[LATENCY], 1 / rate[LATENCY],
                                        FIELDS[BANDWIDTH], 1e-9 * rate[BANDWIDTH]))
               : json_null();
}

static json_t *pair_json(const struct measured_pair *pair, const double typical[FIGURES])
{
    json_t *all = figures_json(pair->rate), *outliers = json_checked(json_array());
    for (int figure = 0; figure < FIGURES; figure++)
        if (outliers_is_slow(pair->rate[figure], typical[figure], LINK_TOLERANCE))
            json_push(outliers, json_string(FIELDS[figure]));
    json_put(all, "ranks", json_pack("[ii]", pair->ranks[0], pair->ranks[1]));
    json_put(all, "class", json_string(pair->leaves_node ? "between_nodes" : "within_node"));
    json_put(all, "outliers", outliers);
    return all;
}

json_t *survey_describe(const struct survey surveys[], const struct placement *placement)
{
    int count;
    struct measured_pair *pairs = list_pairs(surveys, placement->bindings, &count);
    double typical[2][FIGURES], sum_seconds = 0;
    find_typical(pairs, count, typical);
    json_t *listed = json_checked(json_array()), *together = json_checked(json_array());
    for (const struct measured_pair *pair = pairs; pair < pairs + count; pair++)
        json_push(listed, pair_json(pair, typical[pair->leaves_node]));
    for (int rank = 0; rank < ranks_count(); rank++) {
        json_push(together, json_real_or_null(1e-9 * surveys[rank].together_bytes_per_s));
        sum_seconds = fmax(sum_seconds, surveys[rank].sum_seconds);
    }
    free(pairs);
    return json_checked(json_pack("{so so sf so so}", "within_node", figures_json(typical[false]),
                                  "between_nodes", figures_json(typical[true]), "global_sum_s",
                                  sum_seconds, "together_gb_per_s", together, "pairs", listed));
}

static void print_figures(const json_t *link)
{
    printf("%.1f us, %.1f GB/s", 1e6 * json_real_value(json_object_get(link, FIELDS[LATENCY])),
           json_real_value(json_object_get(link, FIELDS[BANDWIDTH])));
}

static void print_if_slow(const json_t *pair, const struct binding bindings[])
{
    const json_t *ranks = json_object_get(pair, "ranks");
    const int first = (int)json_integer_value(json_array_get(ranks, 0));
    const int second = (int)json_integer_value(json_array_get(ranks, 1));
    if (json_array_size(json_object_get(pair, "outliers")) == 0)
        return;
    printf("  SLOW between rank %d (%s) and rank %d (%s): ", first, bindings[first].host, second,
           bindings[second].host);
    print_figures(pair);
    printf("\n");
}

void survey_print(json_t *transports, const struct placement *placement)
{
    static const char *const classes[][2] = {{"within_node", "within a node"},
                                             {"between_nodes", "between nodes"}};
    const char *name;
    json_t *transport;
    json_object_foreach (transports, name, transport) {
        const json_t *pairs = json_object_get(transport, "pairs");
        printf("\nBy %s, in %zu pairs: ", name, json_array_size(pairs));
        for (int index = 0; index < LENGTH(classes); index++)
            if (json_is_object(json_object_get(transport, classes[index][0]))) {
                print_figures(json_object_get(transport, classes[index][0]));
                printf(" %s; ", classes[index][1]);
            }
        printf("a global sum takes %.1f us\n",
               1e6 * json_real_value(json_object_get(transport, "global_sum_s")));
        for (size_t index = 0; index < json_array_size(pairs); index++)
            print_if_slow(json_array_get(pairs, index), placement->bindings);
    }
}

#include "run/spells.h"

#include <math.h>

static const double SHORTEST_SECONDS = 0.02;

static struct spell joined(struct spell first, struct spell second)
{
    return (struct spell){first.steps + second.steps, first.seconds + second.seconds,
                          first.compute + second.compute};
}

void spells_add(struct spells *spells, struct spell batch)
{
    struct spell *all = spells->spell;
    if (spells->count > 0 &&
        all[spells->count - 1].seconds < fmax(spells->length, SHORTEST_SECONDS)) {
        all[spells->count - 1] = joined(all[spells->count - 1], batch);
        return;
    }
    if (spells->count == MOST_SPELLS) {
        for (int64_t index = 0; index < MOST_SPELLS / 2; index++)
            all[index] = joined(all[2 * index], all[2 * index + 1]);
        spells->count /= 2;
        spells->length = 0;
        for (int index = 0; index < spells->count; index++)
            spells->length += all[index].seconds / spells->count;
    }
    all[spells->count++] = batch;
}

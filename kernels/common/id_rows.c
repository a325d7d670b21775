#include "each.h"
#include "id_row_kernels.h"

struct row_bin_job {
    struct particle_view view;
    struct row_layout layout;
    int32_t *counts;
};

KERNEL_INLINE void bin_by_row(const struct row_bin_job *job, int32_t i)
{
    const struct row_layout *layout = &job->layout;
    const int64_t id = job->view.id[i];
    job->view.bin[i] = -1;
    if (id < 0 || id >= layout->total)
        return;
    const int64_t round = id % layout->share / layout->window;
    const int64_t ahead = (id / layout->share - layout->rank + layout->ranks) % layout->ranks;
    job->view.bin[i] = (int32_t)(round * layout->ranks + ahead);
    job->view.place[i] = atomic_increment(&job->counts[job->view.bin[i]]);
}

void rows_bin(const struct particle_view *view, const struct row_layout *layout, int32_t *counts)
{
    const struct row_bin_job job = {*view, *layout, counts};
    FOR_EACH(bin_by_row, &job, view->count, STREAM_MAIN);
}

struct row_pack_job {
    struct row_layout layout;
    const int64_t *id;
    const int32_t *listed;
    uint32_t *records;
};

KERNEL_INLINE void pack_row(const struct row_pack_job *job, int32_t item)
{
    const struct row_layout *layout = &job->layout;
    const int64_t i = job->listed[item];
    uint32_t *record = job->records + (int64_t)item * (1 + layout->words);
    record[0] = (uint32_t)(job->id[i] % layout->share % layout->window);
    for (int at = 0; at < layout->words; at++)
        record[1 + at] =
            layout->word[at].column[i * layout->word[at].column_stride] + layout->word[at].added;
}

void rows_pack(const struct row_layout *layout, const int64_t *id, const int32_t *listed,
               int64_t count, uint32_t *records)
{
    const struct row_pack_job job = {*layout, id, listed, records};
    FOR_EACH(pack_row, &job, count, STREAM_MAIN);
}

struct row_place_job {
    struct row_layout layout;
    const uint32_t *records;
    uint32_t *window;
};

KERNEL_INLINE void place_row(const struct row_place_job *job, int32_t item)
{
    const struct row_layout *layout = &job->layout;
    const uint32_t *record = job->records + (int64_t)item * (1 + layout->words);
    const int64_t row = record[0];
    for (int at = 0; at < layout->words; at++)
        job->window[layout->word[at].place + row * layout->word[at].row_stride] = record[1 + at];
}

void rows_place(const struct row_layout *layout, const uint32_t *records, int64_t count,
                uint32_t *window)
{
    const struct row_place_job job = {*layout, records, window};
    FOR_EACH(place_row, &job, count, STREAM_MAIN);
}

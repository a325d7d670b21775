#include "particles/rows.h"

#include "id_row_kernels.h"
#include "parallel/parcels.h"
#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <stdlib.h>

/* A window is a small part of a share, so that output adds next to nothing to the device memory. */
enum { ROUNDS = 64, LEAST_ROWS = 1 << 10, MOST_ROWS = 1 << 17, WORD = sizeof(uint32_t) };

struct gathering {
    const struct rows_request *request;
    struct row_layout layout;
    struct particle_view view;
    int64_t rounds, record_bytes;
    int32_t *to_each, *from_each; /* [rank][round] */
    int64_t packed;               /* how many of view.order */
    struct buffer records, window;
};

static int64_t row_bytes(const struct rows_request *request, const struct particle_field *field)
{
    return (int64_t)field->width * request->particles->bytes[field->column];
}

/* In a window, each field's rows follow those of the field before. */
static struct row_layout layout_of(const struct rows_request *request)
{
    const int64_t window = min64(max64(divide_up(request->share, ROUNDS), LEAST_ROWS), MOST_ROWS);
    struct row_layout layout = {request->total, request->share, window, ranks_count(),
                                .rank = ranks_self()};
    for (const struct particle_field *field = request->fields; field->name; field++) {
        const int32_t start = layout.words * (int32_t)layout.window;
        const int32_t words = request->particles->bytes[field->column] / WORD;
        if (layout.words + field->width * words > ROWS_MAX_WORDS)
            fail(STATUS_FAILED, "internal error: a particle's row has too many words");
        for (int32_t at = 0; at < field->width * words; at++) {
            const uint32_t *column =
                particles_column(request->particles, field->column + at / words);
            layout.word[layout.words++] =
                (struct row_word){column + at % words, words, start + at, field->width * words,
                                  field->kind == FIELD_FROM_ONE};
        }
    }
    return layout;
}

static int rank_ahead(int64_t ahead)
{
    return (int)((ranks_self() + ahead) % ranks_count());
}

static void sort_and_count(struct gathering *gathering)
{
    const int64_t bins = gathering->rounds * ranks_count();
    struct buffer counts = buffer_create(MEMORY_DEVICE, bins * WORD);
    int32_t *in_bin = memory_alloc(bins, sizeof *in_bin);
    rows_bin(&gathering->view, &gathering->layout, counts.data);
    buffer_download(in_bin, &counts);
    device_prefix_sums(counts.data, bins);
    particle_order(&gathering->view, counts.data);
    device_wait(STREAM_MAIN);
    buffer_destroy(&counts);

    gathering->to_each = memory_alloc(bins, sizeof(int32_t));
    gathering->from_each = memory_alloc(bins, sizeof(int32_t));
    for (int64_t bin = 0; bin < bins; bin++)
        gathering->to_each[rank_ahead(bin) * gathering->rounds + bin / ranks_count()] = in_bin[bin];
    parcels_transpose(gathering->to_each, gathering->from_each, (int)gathering->rounds);
    free(in_bin);
}

/* The next particles of the order, into the host's memory or else straight into the window. */
static void pack(struct gathering *gathering, int64_t count, char *host)
{
    const struct row_layout *layout = &gathering->layout;
    for (int64_t done = 0; done < count; done += layout->window) {
        const int64_t some = min64(count - done, layout->window);
        rows_pack(layout, gathering->view.id, gathering->view.order + gathering->packed + done,
                  some, gathering->records.data);
        if (host)
            device_copy(host + done * gathering->record_bytes, gathering->records.data,
                        some * gathering->record_bytes, STREAM_MAIN);
        else
            rows_place(layout, gathering->records.data, some, gathering->window.data);
    }
    gathering->packed += count;
}

static void place(const struct gathering *gathering, int64_t count, const char *host)
{
    const struct row_layout *layout = &gathering->layout;
    for (int64_t done = 0; done < count; done += layout->window) {
        const int64_t some = min64(count - done, layout->window);
        device_copy(gathering->records.data, host + done * gathering->record_bytes,
                    some * gathering->record_bytes, STREAM_MAIN);
        rows_place(layout, gathering->records.data, some, gathering->window.data);
    }
}

/* What goes to the other ranks in one round, or comes from them. */
struct mail {
    struct parcel *parcels;
    int count;
    int64_t records;
    char *host;
};

static struct mail mail_create(const struct gathering *gathering, const int32_t *counts,
                               int64_t round)
{
    struct mail mail = {.parcels = memory_alloc(ranks_count(), sizeof *mail.parcels)};
    for (int ahead = 1; ahead < ranks_count(); ahead++) {
        const int64_t records = counts[rank_ahead(ahead) * gathering->rounds + round];
        mail.parcels[mail.count] =
            (struct parcel){rank_ahead(ahead), NULL, records * gathering->record_bytes};
        mail.count += records > 0;
        mail.records += records;
    }
    char *next = mail.host = memory_resize(NULL, mail.records, gathering->record_bytes);
    for (int index = 0; index < mail.count; next += mail.parcels[index++].bytes)
        mail.parcels[index].data = next;
    return mail;
}

static void mail_destroy(struct mail *mail)
{
    free(mail->parcels);
    free(mail->host);
}

static void fill_window(struct gathering *gathering, int64_t round)
{
    struct mail out = mail_create(gathering, gathering->to_each, round);
    struct mail in = mail_create(gathering, gathering->from_each, round);
    device_fill(gathering->window.data, 0, gathering->window.bytes, STREAM_MAIN);
    pack(gathering, gathering->to_each[ranks_self() * gathering->rounds + round], NULL);
    pack(gathering, out.records, out.host);
    device_wait(STREAM_MAIN);
    parcels_swap(out.parcels, out.count, in.parcels, in.count);
    place(gathering, in.records, in.host);
    device_wait(STREAM_MAIN);
    mail_destroy(&in);
    mail_destroy(&out);
}

static void deliver_window(const struct gathering *gathering, int64_t round, struct sink *sink)
{
    const struct rows_request *request = gathering->request;
    const int64_t window = gathering->layout.window, start = ranks_self() * request->share;
    const int64_t first = start + round * window;
    const int64_t rows = min64(min64(start + request->share, request->total) - first, window);
    const char *from = gathering->window.data;
    for (int index = 0; request->fields[index].name && rows > 0; index++) {
        const struct particle_field *field = &request->fields[index];
        device_copy(sink->room(sink, index, first * field->width, rows * field->width), from,
                    rows * row_bytes(request, field), STREAM_MAIN);
        device_wait(STREAM_MAIN);
        sink->take(sink);
        from += window * row_bytes(request, field);
    }
}

void rows_fetch(const struct rows_request *request, struct sink *sink)
{
    struct gathering gathering = {request, layout_of(request),
                                  .view = particles_view(request->particles)};
    const int64_t window = gathering.layout.window;
    gathering.rounds = divide_up(request->share, window);
    gathering.record_bytes = (1 + (int64_t)gathering.layout.words) * WORD;
    sort_and_count(&gathering);
    gathering.records = buffer_create(MEMORY_DEVICE, window * gathering.record_bytes);
    gathering.window = buffer_create(MEMORY_DEVICE, window * gathering.layout.words * WORD);
    for (int64_t round = 0; round < gathering.rounds; round++) {
        fill_window(&gathering, round);
        deliver_window(&gathering, round, sink);
        reduce_barrier(); /* a rank with nothing to send must not take a long wait for a stall */
    }
    buffer_destroy(&gathering.window);
    buffer_destroy(&gathering.records);
    free(gathering.from_each);
    free(gathering.to_each);
}

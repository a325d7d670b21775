#include "run/timeline.h"

#include "base/memory.h"
#include "parallel/ranks.h"
#include "parallel/trace.h"

#include <inttypes.h>
#include <stdlib.h>

/* The file stays under about 60 MB. */
enum { MOST_SPANS_OF_RANK = 8192, MOST_SPANS = 1 << 19 };

struct timeline timeline_prepare(const struct run *run)
{
    if (!input_integer(run->input, "output.trace"))
        return (struct timeline){INT64_MAX, INT64_MAX};
    trace_prepare((int)min64(MOST_SPANS_OF_RANK, MOST_SPANS / ranks_count()));
    const int64_t first = run->first_step + input_integer(run->input, "output.trace_after");
    return (struct timeline){first, first + input_integer(run->input, "output.trace_steps")};
}

int64_t timeline_steps_to_edge(const struct timeline *timeline, int64_t step)
{
    return step < timeline->first  ? timeline->first - step
           : step < timeline->last ? timeline->last - step
                                   : INT64_MAX;
}

void timeline_follow(const struct timeline *timeline, int64_t step)
{
    if (step == timeline->first)
        trace_open_window();
    if (step == timeline->last)
        trace_close_window();
}

static void print_names(FILE *file, int rank)
{
    static const char *const tracks[] = {"host", "main stream", "urgent stream"};
    fprintf(file,
            "%s\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, "
            "\"args\": {\"name\": \"rank %d\"}}",
            rank > 0 ? "," : "", rank, rank);
    for (int track = 0; track < LENGTH(tracks); track++)
        fprintf(file,
                ",\n{\"ph\": \"M\", \"name\": \"thread_name\", \"pid\": %d, \"tid\": %d, "
                "\"args\": {\"name\": \"%s\"}}",
                rank, track, tracks[track]);
}

/* Chrome's trace format, in which times are microseconds. */
static void print_spans(FILE *file, const struct span spans[], int count)
{
    for (int rank = 0; rank < ranks_count(); rank++)
        print_names(file, rank);
    for (const struct span *span = spans; span < spans + count; span++)
        fprintf(file,
                ",\n{\"ph\": \"X\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d, \"ts\": %.3f, "
                "\"dur\": %.3f}",
                span->name, span->rank, span->track, 1e6 * span->begins,
                1e6 * (span->ends - span->begins));
}

void timeline_write(const struct timeline *timeline, const struct run *run)
{
    if (timeline->first == INT64_MAX)
        return;
    trace_close_window();
    int count;
    bool cut_short;
    struct span *spans = trace_gather(&count, &cut_short);
    if (cut_short)
        warn("trace.json has room for only the first of its steps. Lower output.trace_steps.");
    if (run->step <= timeline->first) {
        warn("the job ended before the steps that were to be traced, so it writes no trace.json.");
    } else if (ranks_is_root()) {
        FILE *file = folder_begin_text(run->output, FILE_TRACE);
        fprintf(file,
                "{\"otherData\": {\"creator\": \"miniapp\", \"first_step\": %" PRId64
                ", \"step\": %" PRId64 ", \"complete\": %s},\n\"traceEvents\": [",
                timeline->first, min64(timeline->last, run->step), cut_short ? "false" : "true");
        print_spans(file, spans, count);
        fprintf(file, "\n]}\n");
        folder_commit_text(run->output, FILE_TRACE, file);
    }
    free(spans);
}

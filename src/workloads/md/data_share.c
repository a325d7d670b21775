#include "workloads/md/data_share.h"

#include "parallel/ranks.h"
#include "parallel/reduce.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Of the lines that start in a range of bytes. */
struct line_counts {
    int64_t first_byte, lines, entries;
};

/* It judges nothing, since a refusal needs the number of its line. */
static struct line_counts count_lines(const char *path, int64_t from, int64_t to)
{
    struct line_counts line_counts = {.first_byte = from};
    struct lines lines = lines_open(path);
    lines_go_to(&lines, from - 1, 0);
    bool at_start = getc_unlocked(lines.file) == '\n', before_words = false;
    int byte;
    for (int64_t at = from; (at < to || before_words) && (byte = getc_unlocked(lines.file)) != EOF;
         at++) {
        if (at_start && line_counts.lines++ == 0)
            line_counts.first_byte = at;
        before_words = before_words || at_start;
        line_counts.entries += before_words && !isspace(byte) && byte != '#' && byte != ';';
        at_start = byte == '\n';
        before_words = before_words && isspace(byte) && !at_start;
    }
    lines_close(&lines);
    return line_counts;
}

struct data_share data_share_survey(const struct words *words)
{
    struct data_share share = {words_place(words), INT64_MAX};
    if (ranks_count() == 1)
        return share;
    struct stat status;
    const int64_t size =
        reduce_min(fstat(fileno(words->lines.file), &status) == 0 ? status.st_size : 0);
    const int64_t bytes = divide_up(max64(size - share.start.byte, 0), ranks_count());
    const int64_t from = share.start.byte + ranks_self() * bytes;
    const struct line_counts mine = count_lines(words->lines.path, from, from + bytes);
    struct line_counts *all = reduce_gather(&mine, sizeof mine);
    share.start.byte = mine.first_byte;
    for (int rank = 0; rank < ranks_self(); rank++) {
        share.start.line += all[rank].lines;
        share.start.taken += all[rank].entries;
    }
    int last = ranks_count() - 1;
    while (last > 0 && all[last].lines == 0)
        last--;
    share.entries = ranks_self() == last ? INT64_MAX : mine.entries;
    free(all);
    return share;
}

void data_refuse_earliest(const struct lines *lines, int64_t line, const char *message)
{
    const struct lines there = {.path = lines->path, .number = reduce_min(line)};
    if (there.number == INT64_MAX)
        return;
    const int64_t speaker = reduce_min(line == there.number ? ranks_self() : INT64_MAX);
    struct said {
        char text[512];
    } mine = {""};
    snprintf(mine.text, sizeof mine.text, "%s", message);
    const struct said *all = reduce_gather(&mine, sizeof mine);
    lines_refuse(&there, "%s", all[speaker].text);
}

static void refuse_with_the_others(const struct lines *lines, const char *message)
{
    data_refuse_earliest(lines, lines->number, message);
}

struct data_entries data_share_begin(struct words *words, const struct data_share *share,
                                     int64_t entries)
{
    const int64_t ahead = share->start.taken - words->taken;
    const int64_t end =
        share->entries == INT64_MAX ? entries : min64(ahead + share->entries, entries);
    if (0 < ahead && ahead < end)
        words_go_to(words, share->start);
    words->lines.before_refusing = refuse_with_the_others;
    return (struct data_entries){max64(ahead, 0), end};
}

void data_share_end(struct words *words, bool has_read_the_last)
{
    words->lines.before_refusing = NULL;
    data_refuse_earliest(&words->lines, INT64_MAX, "");
    int64_t end[3] = {0};
    if (has_read_the_last) {
        const struct words_place place = words_place(words);
        end[0] = place.byte, end[1] = place.line, end[2] = place.taken;
    }
    reduce_sum_each(end, 3);
    words_go_to(words, (struct words_place){end[0], end[1], end[2]});
}

#include "base/words.h"

#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#define SPACES " \t"

struct words words_open(const char *path)
{
    return (struct words){lines_open(path), "", "", 0};
}

void words_close(struct words *words)
{
    lines_close(&words->lines);
}

struct words_place words_place(const struct words *words)
{
    return (struct words_place){words->lines.bytes, words->lines.number, words->taken};
}

void words_go_to(struct words *words, struct words_place place)
{
    lines_go_to(&words->lines, place.byte, place.line);
    words->taken = place.taken;
}

bool words_next_line(struct words *words)
{
    char *line;
    while ((line = lines_next(&words->lines))) {
        words->comment = lines_cut_comment(line);
        words->rest = text_trim(line);
        words->taken += *words->rest != 0;
        if (*words->rest)
            return true;
    }
    words->rest = words->comment = "";
    return false;
}

void words_require_line(struct words *words, const char *what)
{
    if (!words_next_line(words))
        lines_refuse(&words->lines, "the file ends before %s. Was it cut short?", what);
}

int words_left(const struct words *words)
{
    int count = 0;
    for (const char *at = words->rest; *at; count++) {
        at += strcspn(at, SPACES);
        at += strspn(at, SPACES);
    }
    return count;
}

const char *words_text(struct words *words, const char *what)
{
    if (!*words->rest)
        lines_refuse(&words->lines, "the line ends before %s. Add it.", what);
    char *word = words->rest, *end = word + strcspn(word, SPACES);
    words->rest = end + strspn(end, SPACES);
    *end = '\0';
    return word;
}

static void refuse_if(const struct words *words, const char *what, const char *word,
                      const char *problem)
{
    if (problem)
        lines_refuse(&words->lines, "\"%.80s\", for %s, %s.", word, what, problem);
}

double words_real(struct words *words, const char *what, double min, double max)
{
    const char *word = words_text(words, what);
    double value;
    refuse_if(words, what, word, number_parse_real(word, &value));
    if (value < min || value > max)
        refuse_if(words, what, word, text_format("is out of range. It takes %g to %g", min, max));
    return value;
}

int64_t words_integer(struct words *words, const char *what, int64_t min, int64_t max)
{
    const char *word = words_text(words, what);
    int64_t value;
    refuse_if(words, what, word, number_parse_integer(word, &value));
    if (value < min || value > max)
        refuse_if(words, what, word,
                  text_format("is out of range. It takes %" PRId64 " to %" PRId64, min, max));
    return value;
}

#include "workloads/md/data_line.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

bool data_ends_with(const struct words *words, const char *keywords)
{
    const char *at = words->rest + strlen(words->rest);
    for (const char *wanted = keywords + strlen(keywords); wanted > keywords; wanted--) {
        while (at > words->rest && isspace((unsigned char)at[-1]))
            at--;
        if (wanted[-1] != ' ' && (at == words->rest || strncasecmp(--at, wanted - 1, 1) != 0))
            return false;
    }
    return at == words->rest || isspace((unsigned char)at[-1]);
}

bool data_has_form(const struct words *words, int count, const char *keywords)
{
    return words_left(words) == count && data_ends_with(words, keywords);
}

void data_refuse_repeat_if(const struct words *words, bool repeated, const char *owner)
{
    if (repeated)
        lines_refuse(&words->lines, "%s has such a line already. Remove one of the two.", owner);
}

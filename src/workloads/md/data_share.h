/* The long sections of a data file, of which each rank reads the lines in its share of the bytes.
 * Functions are collective. */
#pragma once

#include "base/words.h"

struct data_share {
    struct words_place start; /* of this rank's first line */
    int64_t entries;          /* its lines with words; INT64_MAX if no later rank has any line */
};

/* Divide the rest of the file. */
struct data_share data_share_survey(const struct words *words);

/* Counted from the start of a section. */
struct data_entries {
    int64_t first, end;
};

/* After a section's heading: go to this rank's entries. It reads them, and then calls
 * data_share_end(). If any rank refuses a line, all refuse the earliest. */
struct data_entries data_share_begin(struct words *words, const struct data_share *share,
                                     int64_t entries);

/* Afterwards all ranks are at the section's last line. */
void data_share_end(struct words *words, bool has_read_the_last);

/* Refuse the earliest of the ranks' lines with its message. A rank that has none gives INT64_MAX.
 */
void data_refuse_earliest(const struct lines *lines, int64_t line, const char *message);

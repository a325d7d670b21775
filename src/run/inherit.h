/* The one place that decides which settings a restart runs with: the checkpoint's, and what the
 * user has changed since. docs/running.md has the rules, and base/input_changes.h carries the
 * defaults over. The record, which a checkpoint holds as `settings`, is:
 *
 *   input_file  the whereabouts of the latest input file
 *   file        {section.key: text}: all that it said, whether or not that was overruled
 *   given       {section.key: {"written", "text", "origin"}}: the settings in force. One that names
 *               a file also has "source": see run/sources.h
 *
 * Functions are collective. */
#pragma once

#include "run/run.h"

#define ORIGIN_NAME_FILE "file"
#define ORIGIN_NAME_COMMAND_LINE "command line"
#define ORIGIN_NAME_EARLIER "earlier command line"

/* What the user asks of this job. Without an input file, file.path is NULL. */
struct asked {
    struct settings file, command_line;
};

/* The caller destroys them. */
struct settings inherit_settings(const struct asked *asked, const struct checkpoint *restart);

/* Refuse a checkpoint that `--restart auto` has found, if another input file wrote it for another
 * problem. Of the changes, it sees those of the keys that the input has so far. */
void inherit_refuse_stranger(const struct run *run, const struct asked *asked,
                             const struct checkpoint *restart);

/* For this job's checkpoints, once it has its folder. A new reference. */
json_t *inherit_record(const struct run *run, const struct asked *asked,
                       const struct checkpoint *restart);

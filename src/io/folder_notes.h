/* What the ranks of a stalled job leave for each other, in a folder of the job's own within the
 * output folder. For any rank and thread: it neither allocates nor ends the run. */
#pragma once

#include <stdbool.h>

enum { NOTE_BYTES = 256 };

/* Both return whether they could. */
bool folder_leave_note(const char *notes, int rank, const char *text);
bool folder_read_note(const char *notes, int rank, char text[NOTE_BYTES]);

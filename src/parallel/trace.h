/* A timeline of this rank's host and streams. Spans in a stream are pairs of events, which nobody
 * waits for: they are read once the window has closed. */
#pragma once

#include "device.h"

enum { TRACK_HOST, TRACK_STREAMS };

struct span {
    char name[16];
    int rank, track;
    double begins, ends; /* seconds since the window opened */
};

/* Make room for this many spans. Later ones are left out. */
void trace_prepare(int room);

/* Both need idle streams. The first is collective, so that all ranks' times start together. */
void trace_open_window(void);
void trace_close_window(void);

/* Around work in a stream. Outside the window they do nothing. */
struct traced *trace_begin(const char *name, enum stream stream);
void trace_end(struct traced *traced);

/* The host goes on to another phase. */
void trace_phase(const char *name);

/* The root gets the spans of all ranks, and the caller frees them. Collective. */
struct span *trace_gather(int *count, bool *ran_out_of_room);

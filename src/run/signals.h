/* Signals that ask the run to stop at a checkpoint. */
#pragma once

#include <stdbool.h>

/* First of all: SIGUSR1 and SIGTERM. A file past its size limit becomes an error like any other. */
void signals_catch(void);

/* Also SIGINT, SIGHUP and SIGXCPU, unless they were ignored at the start. Until this call there is
 * nothing to save and they end the program, so Ctrl-C still takes back a mistaken --overwrite. */
void signals_catch_interrupts(void);

/* On this rank. The others may not have had the signal yet. */
bool signals_ask_to_stop(void);

/* SIGUSR1 and SIGTERM ask the run to stop at a checkpoint. */
#pragma once

#include <stdbool.h>

void signals_catch(void);

/* On this rank. The others may not have had the signal yet. */
bool signals_ask_to_stop(void);

#include "run/signals.h"

#include "base/error.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static volatile sig_atomic_t asked;

static void note(int signal_number)
{
    (void)signal_number;
    asked = 1;
}

void signals_catch(void)
{
    const struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    if (sigaction(SIGUSR1, &action, NULL) != 0 || sigaction(SIGTERM, &action, NULL) != 0)
        fail(STATUS_FAILED, "sigaction failed: %s", strerror(errno));
}

bool signals_ask_to_stop(void)
{
    return asked;
}

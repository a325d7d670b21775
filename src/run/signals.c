#include "run/signals.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/pulse.h"
#include "parallel/ranks.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int INTERRUPTS[] = {SIGINT, SIGHUP, SIGXCPU};

/* `timeout` sends one SIGINT twice, to the process and to its group. No hand is as quick. */
static const double ECHO_SECONDS = 0.025;

static volatile sig_atomic_t asked;
static bool ignored[LENGTH(INTERRUPTS)];

/* The same signal may have ended what reads our output, such as tee. */
static void ask_to_stop(int signal_number)
{
    (void)signal_number;
    asked = 1;
    signal(SIGPIPE, SIG_IGN);
}

static void interrupt(int signal_number)
{
    static const char NOTICE[] = "\nStopping with a checkpoint. Ctrl-C again ends at once.\n";
    static volatile double first = -1;
    const int earlier_errno = errno;
    const double seconds = pulse_seconds();
    if (first < 0) {
        first = seconds;
        ask_to_stop(signal_number);
        if (ranks_is_root())
            (void)!write(STDERR_FILENO, NOTICE, sizeof NOTICE - 1);
    } else if (seconds - first > ECHO_SECONDS) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    errno = earlier_errno;
}

static void handle(int signal_number, void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    if (sigaction(signal_number, &action, NULL) != 0)
        fail(STATUS_FAILED, "sigaction failed: %s", strerror(errno));
}

static void note_ignored(void)
{
    for (int index = 0; index < LENGTH(INTERRUPTS); index++) {
        struct sigaction action;
        ignored[index] =
            sigaction(INTERRUPTS[index], NULL, &action) == 0 && action.sa_handler == SIG_IGN;
    }
}

/* UCX takes SIGHUP as it is loaded, before main(). What stands in this section runs earlier still.
 */
__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) =
    note_ignored;

void signals_catch(void)
{
    handle(SIGUSR1, ask_to_stop);
    handle(SIGTERM, ask_to_stop);
    handle(SIGXFSZ, SIG_IGN);
}

void signals_catch_interrupts(void)
{
    for (int index = 0; index < LENGTH(INTERRUPTS); index++)
        handle(INTERRUPTS[index], ignored[index]                ? SIG_IGN
                                  : INTERRUPTS[index] == SIGINT ? interrupt
                                                                : ask_to_stop);
}

bool signals_ask_to_stop(void)
{
    return asked;
}

#include "base/chore.h"

#include "base/error.h"

#include <signal.h>
#include <string.h>
#include <time.h>

enum { STACK_BYTES = 1 << 20 };

static void *do_chore(void *context)
{
    struct chore *chore = context;
    chore->work(chore->context);
    chore->busy = false;
    return NULL;
}

void chore_start(struct chore *chore, void (*work)(void *context), void *context)
{
    *chore = (struct chore){.work = work, .context = context, .busy = true};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int cause = pthread_create(&chore->thread, &attributes, do_chore, chore);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (cause != 0)
        fail(STATUS_FAILED, "cannot start a thread: %s. Raise ulimit -u or -v.", strerror(cause));
}

bool chore_is_busy(const struct chore *chore)
{
    return chore->busy;
}

void chore_wait(struct chore *chore)
{
    if (chore->work)
        pthread_join(chore->thread, NULL);
    chore->work = NULL;
}

void chore_wait_briefly(struct chore *chore)
{
    const long second = 1000000000;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    const long later = until.tv_nsec + second / 10;
    until = (struct timespec){until.tv_sec + later / second, later % second};
    if (chore->work && pthread_timedjoin_np(chore->thread, NULL, &until) == 0)
        chore->work = NULL;
}

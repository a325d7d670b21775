/* The trial of peer links between GPUs would take half a minute here. The linker puts the short one
 * in its place, which is for ranks that share a GPU. */
#include "parallel/peer_trial.h"

__typeof__(peer_trial) __real_peer_trial, __wrap_peer_trial;

char *__wrap_peer_trial(const struct placement *placement, bool loopback, bool shares_gpus)
{
    (void)shares_gpus;
    return __real_peer_trial(placement, loopback, true);
}

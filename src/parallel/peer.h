/* Links within a node. Each end has a mailbox that the other's device has mapped: the packing
 * kernel writes the message there, and the unpacking kernel waits for it. The host only enqueues.
 */
#pragma once

#include "parallel/link.h"

extern const struct link_methods peer_methods;

/* Collective. Returns NULL, or on all ranks the cause of a failure. */
const char *peer_open(bool shares_gpus);
void peer_close(void);

/* Why a link of this rank has last had to turn into an MPI link, or NULL. */
const char *peer_refusal(void);

/* In this order, and with both ends through the first before either begins the second. */
void peer_detach(struct link *link);
void peer_destroy(struct link *link);

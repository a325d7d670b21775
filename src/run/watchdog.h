/* A thread that ends the job with STATUS_FAILED when this rank's pulse stops, or a write does not
 * return, and says whom the job waited for. It cannot use MPI, so the ranks compare notes in files.
 */
#pragma once

/* It watches until the process ends. With 0 seconds there is none. The notes go into `folder`,
 * unless that is NULL. Collective. */
void watchdog_start(double seconds, const char *folder);

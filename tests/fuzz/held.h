/* The memory and the files that the program's own code holds. A refusal ends a real run, so it
 * releases nothing; the fuzzer goes on, and has to. */
#pragma once

/* Returns how many blocks and files there were. */
int held_release(void);

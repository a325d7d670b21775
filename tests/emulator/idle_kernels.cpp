/* Whenever a process launches a kernel for the first time, it adds a line to the file
 * MINIAPP_EMULATOR_IDLE: the addresses, within the program, of those that it has yet to launch. */
#include "emulator.h"

#include <stdlib.h>

#include <fstream>
#include <set>
#include <sstream>

extern const char __executable_start[];
extern const char *const __start___patchable_function_entries[];
extern const char *const __stop___patchable_function_entries[];

void note_launch(const void *kernel)
{
    static std::set<const char *> idle(__start___patchable_function_entries,
                                       __stop___patchable_function_entries);
    const char *path = getenv("MINIAPP_EMULATOR_IDLE");
    if (!path || !idle.erase((const char *)kernel))
        return;
    std::ostringstream line;
    for (const char *other : idle)
        line << std::hex << other - __executable_start << ' ';
    std::ofstream(path, std::ios::app) << line.str() + '\n';
}

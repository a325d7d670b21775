/* Closing a gate from within a kernel. */
#pragma once

#include "each.h"

KERNEL_INLINE void close_gate(struct gate gate)
{
    if (gate.halt && !gate_is_closed(gate))
        atomic_lower(gate.halt, gate.stage);
}

"""A way to break the program, which replaces one piece of text in a copy of the sources."""

from dataclasses import dataclass


@dataclass
class Fault:
    name: str
    file: str
    sound: str
    broken: str
    command: str  # a file of inputs/, and keys that make it short or choose the method
    check: str  # the first that fails
    ranks: int = 1


def flip_bit(when, address, bit):
    """C that flips a bit of the eight bytes at a device address on rank 1."""
    return f"""
    if (ranks_self() == 1 && ({when})) {{
        uint64_t bits, *at = (uint64_t *)({address});
        device_copy(&bits, at, sizeof bits, STREAM_MAIN);
        device_wait(STREAM_MAIN);
        bits ^= UINT64_C(1) << {bit};
        device_copy(at, &bits, sizeof bits, STREAM_MAIN);
        device_wait(STREAM_MAIN);
    }}
    """


def cell_of(field, layout):
    return (
        f"(double *){field}.values.data + "
        f"grid_offset(&{layout}, {layout}.owned.lo[0] + 98, {layout}.owned.lo[1] + 99, 0)"
    )


def third_particle(particles, column):
    """C that declares `victim`: the address of a value of the particle in row 2."""
    return f"""
    int32_t index;
    device_copy(&index, {particles}->list.owned + 2, sizeof index, STREAM_MAIN);
    device_wait(STREAM_MAIN);
    double *victim = (double *)particles_column({particles}, {column}) + index;
    """


STALE_GHOSTS = """
    static int sweeps;
    sweeps++;
    for (int link = 0; link < exchange.count && sweeps > 60; link++)
        if (exchange.part[link].neighbour >= 0)
            exchange.part[link].items = (struct item_range){0};
"""

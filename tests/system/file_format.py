"""Digests and checksums, written from docs/output.md and not from the C code."""

import h5py
import numpy as np


def mix(word):
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


def entry(index, bits):
    index, bits = (np.atleast_1d(np.asarray(part, np.uint64)) for part in (index, bits))
    return mix(mix(index + np.uint64(0x9E3779B97F4A7C15)) ^ bits)


def digest(array):
    bits = np.ascontiguousarray(array).ravel().view(f"u{array.itemsize}")
    return int(entry(np.arange(bits.size), bits).sum())


def chain(name, words):
    value = 0
    for word in [*name.encode(), *words]:
        value = int(entry(value, word)[0])
    return value


def seal(path):
    """Make the checksums of a file fit its contents again."""
    with h5py.File(path, "r+") as file:
        total = 0
        for name, dataset in file.items():
            checksum = digest(dataset[...])
            dataset.attrs.modify("checksum", np.uint64(checksum))
            total += chain(name, [*dataset.shape, checksum])
        for name, value in file.attrs.items():
            if name != "checksum":
                words = bytes(value) if isinstance(value, bytes) else np.ravel(value).view("u8")
                total += chain(name, words)
        file.attrs.modify("checksum", np.uint64(total % 2**64))

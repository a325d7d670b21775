"""Whether two runs solved one problem, and whether their times belong to one curve."""

import json

from ..read.results import Json, Results

# The manual promises that these leave a run's digest as it is.
TUNING = (
    "parallel.",
    "output.",
    "checkpoint.",
    "run.max_walltime",
    "run.stall_timeout",
    "run.kernels",
    "heat.steps_per_pass",
    "md.balance",
    "sph.balance",
    "sph.list_memory",
    "pipeline.rows_per_message",
)


def _settings(run: Results) -> Json:
    """A file counts by its contents, wherever it lay."""
    settings = {
        f"{section}.{key}": value
        for section, keys in run.input.items()
        for key, value in keys.items()
    }
    settings.pop("output.directory", None)
    return settings | {key: f"a file of hash {text}" for key, text in (run.files or {}).items()}


def _differing_settings(run: Results, other: Results) -> dict[str, tuple[object, object]]:
    ours, theirs = _settings(run), _settings(other)
    keys = list(ours | theirs)
    if (run.files is None) != (other.files is None):
        # Older results have no hashes, and give values to keys that have no effect.
        hashed = run.files or other.files or {}
        keys = [k for k in keys if k not in hashed and None not in (ours.get(k), theirs.get(k))]
    pairs = {key: (ours.get(key), theirs.get(key)) for key in keys}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def _platform(run: Results) -> Json:
    """For one of these, a problem has one digest."""
    kinds = sorted({device["name"] for device in run.devices})
    build = {f"the build's {name}": text for name, text in run.build.items()}
    return {"the back end": run.backend, "the device": ", ".join(kinds), **build}


def _conditions(run: Results) -> Json:
    threads = max(device["threads"] for device in run.devices) if run.backend == "cpu" else None
    return _platform(run) | {"the number of threads": threads}


def mismatch(run: Results, first: Results) -> str:
    """Why a run cannot share a curve with the first, or nothing."""
    ours, theirs = _conditions(run), _conditions(first)
    pairs = _differing_settings(run, first)
    pairs |= {name: (ours.get(name), theirs.get(name)) for name in ours | theirs}
    return "; ".join(
        f"{name} is {_shown(value)}, not {_shown(wanted)}"
        for name, (value, wanted) in pairs.items()
        if value != wanted
    )


def _shown(value: object) -> str:
    return "unset" if value is None else value if isinstance(value, str) else json.dumps(value)


def depends_on_ranks(run: Results, weak: bool) -> bool:
    """Whether each grid of ranks may have a digest of its own."""
    return weak or run.input.get("sgemm", {}).get("kernel") == "vendor"


def same_problem(run: Results, other: Results, weak: bool) -> bool:
    if depends_on_ranks(run, weak) and run.decomposition != other.decomposition:
        return False
    if (run.files is None) != (other.files is None) and (run.files or other.files):
        return False
    return all(key.startswith(TUNING) for key in _differing_settings(run, other))


def same_platform(run: Results, other: Results) -> bool:
    return _platform(run) == _platform(other)


def differences(old: Results, new: Results) -> list[tuple[str, str, str]]:
    """In the keys, the build and the machine: what, and its old and new values."""

    def machine(run: Results) -> Json:
        hosts = sorted({device["host"] for device in run.devices})
        named = ", ".join(hosts[:8]) + f" and {len(hosts) - 8} more" * (len(hosts) > 8)
        return _conditions(run) | {
            "the ranks": run.ranks,
            "the hosts": named,
            "the links": run.carried_by,
        }

    before, after = machine(old), machine(new)
    pairs = {name: (before.get(name), after.get(name)) for name in before | after}
    pairs |= _differing_settings(old, new)
    return [(name, _shown(a), _shown(b)) for name, (a, b) in pairs.items() if a != b]

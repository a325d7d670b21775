"""The matrix product."""

import functools
import re

import file_format
import h5py
import numpy as np
import pytest
from conftest import ROOT, needs_cpu, needs_gpu, too_slow_sanitized


@pytest.fixture
def sgemm(shipped):
    return functools.partial(shipped, "sgemm", run_steps=2, run_seed=7)


@functools.cache
def drawn(size, seed):
    """A, B and the first C, as docs/probes.md defines them, by Philox4x32-10 (Salmon 2011)."""
    matrix, number = np.indices((3, size * size), np.uint64)
    words, key, low = [matrix, 0 * matrix, number, 0 * matrix], [seed, 4], 0xFFFFFFFF
    for _ in range(10):
        first, second = words[0] * 0xD2511F53, words[2] * 0xCD9E8D57
        words = [
            (second >> 32) ^ words[1] ^ key[0],
            second & low,
            (first >> 32) ^ words[3] ^ key[1],
            first & low,
        ]
        key = [(key[0] + 0x9E3779B9) & low, (key[1] + 0xBB67AE85) & low]
    return ((words[0] >> 8) * 2.0**-23 - 1).reshape(3, size, size)


@functools.cache
def in_double_precision(size, seed=7, steps=2, alpha=1, beta=1):
    a, b, c = drawn(size, seed)
    product = a @ b
    for _ in range(steps):
        c = alpha * product + beta * c
    return c


def assert_close(run, wanted):
    """Single precision stays within a fifth of this; inputs cut to TF32 would be far outside."""
    found = run.snapshot()["c"]
    assert found.dtype == np.float32
    assert np.abs(found - wanted).max() < 1e-5 * np.abs(wanted).max()


@pytest.mark.parametrize(
    "size",
    [1, pytest.param(517, marks=pytest.mark.quick), pytest.param(1024, marks=too_slow_sanitized)],
)
def test_product_is_right_and_the_same_on_any_ranks(sgemm, size):
    keys = {"sgemm_size": size, "sgemm_alpha": -0.75, "sgemm_beta": 0.5}
    alone = sgemm(output_snapshot_every=2, **keys)
    assert_close(alone, in_double_precision(size, alpha=-0.75, beta=0.5))
    assert alone.digest == f"{file_format.digest(alone.snapshot()['c']):016x}"
    assert [sgemm(ranks=ranks, **keys).digest for ranks in (3, 4)] == [alone.digest] * 2


def test_report_gives_the_rate_of_every_rank(sgemm):
    run = sgemm(ranks=3, sgemm_size=200)
    results, flops = run.results, 2 * 200**2 * 399
    rate = pytest.approx(1e-9 * flops / results["timers"]["loop"]["max"])
    assert results["rate"] == {"value": rate, "unit": "GFlop/s"}

    printed = re.findall(r"^\d +([\d.]+)  on ", run.stdout, re.MULTILINE)
    assert printed == [f"{rate:.1f}" for rate in results["rank_rates"]]
    seconds = 1e-9 * flops * np.array([66, 67, 67]) / 200 / results["rank_rates"]
    assert seconds.mean() == pytest.approx(results["timers"]["compute"]["mean"])


def test_weak_run_on_four_ranks_goes_on_with_three(sgemm):
    unbroken = sgemm(out="unbroken", sgemm_size=159, run_steps=5)
    keys = {"sgemm_size": 100, "run_scaling": "weak"}
    sgemm(ranks=4, checkpoint_every=2, parallel_gpu_aware="no", **keys)
    resumed = sgemm("--restart", "auto", ranks=3, run_steps=5, parallel_overlap="no", **keys)
    assert (resumed.results["first_step"], resumed.digest) == (2, unbroken.digest)
    assert resumed.results["checks"] == unbroken.results["checks"]


def test_checkpoint_of_format_1_from_the_cpu_build_goes_on(miniapp):
    saved = ROOT / "tests/data/sgemm-format1.h5"
    keys = {"ini": saved.with_suffix(".ini"), "output_snapshot_every": 100}
    resumed = miniapp("--restart", saved, ranks=2, **keys)
    assert resumed.results["first_step"] == 2
    assert resumed.digest == miniapp(out="unbroken", **keys).digest
    assert_close(resumed, in_double_precision(13, seed=5, steps=5, alpha=1.5, beta=-0.5))


def skip_one_term_in_a_tile(c):
    a, b, _ = drawn(517, 7)
    c[400:416, 64:80] -= np.outer(a[400:416, 0], b[0, 64:80])


def swap_two_entries(c):
    c[400, 3:5] = c[400, 3:5][::-1]


def lose_an_entry(c):
    c[400, 516] = np.nan


@pytest.mark.parametrize("damage", [skip_one_term_in_a_tile, swap_two_entries, lose_an_entry])
def test_check_fails_on_a_damaged_result_and_names_the_rank(sgemm, damage):
    saved = sgemm(sgemm_size=517, checkpoint_every=2).path_of("checkpoint", 2)
    with h5py.File(saved, "r+") as file:
        damage(file["c"])
    file_format.seal(saved)
    run = sgemm("--restart", saved, out="damaged", sgemm_size=517, ranks=3, code=3)
    assert re.search(r'"product" failed .* row 4[01]\d of C, on rank 2', run.message)
    assert not run.results["valid"]


@needs_gpu
@pytest.mark.parametrize(("size", "ranks"), [(1, 3), (517, 4), (1024, 1)])
def test_vendor_product_is_right(sgemm, size, ranks):
    keys = {"sgemm_size": size, "sgemm_kernel": "vendor", "sgemm_alpha": -0.75, "sgemm_beta": 0.5}
    if sgemm("--dry-run", code=None, **keys).messages:
        pytest.skip("this build has no cuBLAS or hipBLAS")
    run = sgemm(ranks=ranks, output_snapshot_every=2, **keys)
    assert_close(run, in_double_precision(size, alpha=-0.75, beta=0.5))


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        pytest.param(["sgemm.kernel=vendor"], "needs cuBLAS or hipBLAS", marks=needs_cpu),
        (["sgemm.size=1e6", "run.scaling=weak"], "too large"),
        (["parallel.decomposition=4 1"], "ranks lie along y"),
    ],
)
def test_bad_keys(sgemm, overrides, said):
    assert said in sgemm(*overrides, "--dry-run", "--ranks", 4, code=2).message

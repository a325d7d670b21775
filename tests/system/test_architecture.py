"""Calls go down the layers, never up, and one module changes files (docs/code.md)."""

import graphlib
import re

import pytest
from conftest import ROOT

LAYERS = ["run", "workloads", "particles", "grid", "io", "parallel", "geometry", "base"]


def includes(folder):
    files = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".hip")]
    assert files
    return {
        name for path in files for name in re.findall(r'#include ["<](.*)[">]', path.read_text())
    }


@pytest.mark.parametrize("layer", LAYERS)
def test_layer_includes_only_what_is_below_it(layer):
    names = includes(f"src/{layer}")
    forbidden = [*LAYERS[: LAYERS.index(layer)], "hip", "cpu"]
    assert not [name for name in names if name.split("/")[0] in forbidden]
    assert ("hdf5.h" in names) == (layer == "io")
    assert ("mpi.h" in names) == (layer == "parallel")


# C's, POSIX's, MPI's and HDF5's ways to remove, move, create or write over a file.
CHANGES_FILES = re.compile(
    r"\b(remove|unlink|unlinkat|rmdir|rename|renameat2?|f?truncate|creat|link|linkat|symlink"
    r"|freopen|mkstemp|nftw|system|popen|MPI_File_\w+)\("
    r'|\bO_(WRONLY|RDWR|TRUNC|CREAT)\b|\bfopen\((?![^;]*, "rb?"\))|H5F_ACC_(TRUNC|RDWR)'
)


def sources_with(pattern):
    files = [path for top in ("src", "kernels") for path in (ROOT / top).rglob("*.[ch]*")]
    return {str(path.relative_to(ROOT)) for path in files if re.search(pattern, path.read_text())}


def test_only_the_folder_module_changes_files():
    module = {f"src/io/folder{part}.c" for part in ("", "_aside", "_claim")}
    shared_memory = {"src/parallel/node_memory.c", "kernels/cpu/share.c"}
    by_mpi, by_hdf5 = "src/parallel/hints.c", "src/io/store_format.c"
    assert sources_with(CHANGES_FILES) - module - {"src/io/folder_notes.c"} == {
        *shared_memory,
        by_mpi,
        by_hdf5,
    }
    assert sources_with("io/folder_private.h") == module
    assert sources_with(r"\bH5Fcreate\(") == {by_hdf5} <= sources_with(r"\bfolder_create\(")
    assert sources_with(r" hints_create_file\(path") == {"src/io/folder.c"}


def test_one_place_makes_the_communicator():
    assert sources_with(r"\bMPI_COMM_WORLD\b") == {"src/parallel/ranks.c"}


def test_kernels_know_nothing_of_the_host_code():
    forbidden = [*LAYERS, "mpi.h", "hdf5.h"]
    assert not [name for name in includes("kernels") if name.split("/")[0] in forbidden]


def calls_between_files():
    """For each file of src, the others whose functions it names."""
    definition = re.compile(r"^(static )?\w[^\n;{}()]*[ *](\w+)\([^;{]*\)\n\{", re.MULTILINE)
    comment_or_string = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
    code = {path: comment_or_string.sub("", path.read_text()) for path in ROOT.glob("src/**/*.c")}
    defined = {path: definition.findall(text) for path, text in code.items()}
    home = {name: path for path in code for static, name in defined[path] if not static}
    return {
        path: {
            home[name]
            for name in set(re.findall(r"(?<![.>\w])\w+", text))
            - {name for _, name in defined[path]}
            if name in home
        }
        for path, text in code.items()
    }


def test_no_files_call_each_other_in_a_circle():
    calls = calls_between_files()
    assert ROOT / "src/parallel/links.c" in calls[ROOT / "src/parallel/exchange.c"]
    graphlib.TopologicalSorter(calls).prepare()


def test_no_headers_include_each_other_in_a_circle():
    folders = [ROOT / name for name in ("src", "kernels", "kernels/include", "kernels/hip")]
    included = {
        path: {
            folder / name
            for name in re.findall(r'#include "(.*)"', path.read_text())
            for folder in [path.parent, *folders]
        }
        for top in ("src", "kernels")
        for path in (ROOT / top).rglob("*.h")
    }
    graphlib.TopologicalSorter(included).prepare()

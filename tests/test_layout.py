"""The package can be read a folder at a time."""

import graphlib
from collections import Counter

import grimp

from tests.support.repo import PROJECT


def test_there_is_no_import_circle():
    # An import in a function or under TYPE_CHECKING counts too: a reader has to follow it.
    graph = grimp.build_graph("gitthreads", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    imports["gitthreads"] = set()  # it only re-exports, on first use
    graphlib.TopologicalSorter(imports).prepare()  # raises CycleError, naming the circle


def test_no_folder_holds_more_than_fifteen_modules():
    sizes = Counter(path.parent for path in (PROJECT / "gitthreads").rglob("*.py"))
    assert len(sizes) > 1
    assert {folder: size for folder, size in sizes.items() if size > 15} == {}

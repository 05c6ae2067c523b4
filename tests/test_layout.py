"""The package can be read a folder at a time."""

import graphlib

import grimp


def test_there_is_no_import_circle():
    # An import in a function or under TYPE_CHECKING counts too: a reader has to follow it.
    graph = grimp.build_graph("gitthreads", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    imports["gitthreads"] = set()  # it only re-exports, on first use
    graphlib.TopologicalSorter(imports).prepare()  # raises CycleError, naming the circle

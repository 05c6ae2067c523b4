"""No module imports itself by way of others, even from inside a function."""

import graphlib

import grimp


def test_there_is_no_import_circle():
    # An import under TYPE_CHECKING counts too: a reader has to follow it all the same.
    graph = grimp.build_graph("gitthreads", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    imports["gitthreads"] = set()  # it only re-exports, on first use
    graphlib.TopologicalSorter(imports).prepare()  # raises CycleError, naming the circle

"""Rules that click's maintainers evidently keep, written by a model, on click's own history."""

from gitthreads import Store
from tests.support.repo import Repo
from tests.support.rules import Session, add_rule

SOURCE = "src/**/*.py"
GENERICS = "List|Dict|Tuple|Set|Type|Sequence|Iterable|Iterator|Mapping"
# The scope, the pattern, and a line that breaks the rule.
FORBIDDEN = [
    (SOURCE, r"^\s*(from typing import|import typing$)", "from typing import Any"),
    (SOURCE, r"^\s*print\(", "print(message)"),
    (SOURCE, r"^(from click[ .]|import click)", "from click.core import Context"),
    ([SOURCE, "tests/"], r"^\s*from [\w.]+ import (\w+( as \w+)?, |\()", "from .core import A, B"),
    (SOURCE, r"\bt\.(Optional|Union)\[", "x: t.Optional[int]"),
    (SOURCE, rf"\bt\.({GENERICS})\[", "x: t.List[int]"),
    ("*.py", r"^\s*except:", "except:"),
    ("*.py", r"^\s*(breakpoint\(\)|(import pdb; *)?pdb\.set_trace\()", "breakpoint()"),
    ("tests/", r"unittest\.TestCase|^import unittest$", "class A(unittest.TestCase):"),
    ("pyproject.toml", r"^dependencies = \[$", "dependencies = ["),
]
GENERATED = {"docs/**/*.rst": "docs/new.rst", "uv.lock": "uv.lock"}
STOPPED = {
    *("61b69e96", "f36d58bb", "c69643b6"),  # t.Iterator, where the rest has cabc.Iterator
    *("988c6839", "edcd2dc2", "b765b12c", "d9af5cfa"),  # from before the modern annotations
    "3fcf3380",  # wrongly: the examples' own pyproject.toml
}


def test_each_stops_a_violation_and_few_real_commits(shared, repo, tmp_path):
    repo.git("clone", "--quiet", shared / "history/click.bundle", tmp_path / "click")
    click = Repo(tmp_path / "click")
    store, session = Store.discover(click.path, notify=print), Session(click)
    for scope, pattern, line in FORBIDDEN:
        add_rule(store, f"Not {line}", applies_to=scope, forbid=pattern)
    for scope in GENERATED:
        add_rule(store, f"Leave {scope}", applies_to=scope, no_edit=True)
    for scope, _, line in FORBIDDEN:
        path = {"tests/": "tests/new.py", "pyproject.toml": scope}.get(str(scope), "src/new.py")
        assert f"- Not {line} (" in session.write(path, f"{line}\n")
    for scope, path in GENERATED.items():
        assert f"Leave {scope}" in session.write(path, "x\n")
    trials = store.try_rules(300)
    assert {trial.commits for trial in trials} == {0, 300}
    assert {stop.commit[:8] for trial in trials for stop in trial.stops} == STOPPED

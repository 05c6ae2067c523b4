"""How often a redone revert is noticed in real clones, and how often history is noise."""

import argparse
import random
import subprocess
import tempfile
from pathlib import Path

from gitthreads import Store
from gitthreads.agents.hooks.run import answer
from gitthreads.rules.change import FileChange, between
from gitthreads.rules.redoing import redone
from gitthreads.sources import registry

_ORDINARY = 500


def git(folder: Path, *words: str) -> str:
    done = subprocess.run(["git", "-C", folder, *words], capture_output=True, check=False)
    return done.stdout.decode("utf-8", "replace")


def changes(folder: Path, old: str, new: str) -> list[FileChange]:
    paths = git(folder, "diff-tree", "-r", "-z", "--name-only", old, new).split("\0")[:-1]
    return [
        between(path, *(git(folder, "show", f"{side}:{path}") for side in (old, new)))
        for path in paths
    ]


def remarks(store: Store, at: str, made: list[FileChange]) -> list[str]:
    """The reverts that these changes are said to redo, by what was known at that commit."""
    git(Path(store.root), "switch", "--quiet", "--detach", at)
    return [one.revert.path for one in redone(store.index(registry.history), made)]


def measure(folder: Path) -> list[str]:
    store = Store.discover(folder)
    store.init()
    lines = Path(__file__).with_name("unrelated_prompts.txt").read_text("utf-8").splitlines()
    spoke = [
        bool(answer("prompt", {"cwd": str(folder), "prompt": line, "session_id": str(number)}))
        for number, line in enumerate(lines)
        if line and not line.startswith("#")
    ]
    reverts = [one.path for one in store.statements(source="history", kind="dead-end")]
    every = git(folder, "rev-list", "--min-parents=1", "--no-merges", "HEAD").split()
    sample = set(random.Random(0).sample([one for one in every if one not in reverts], _ORDINARY))
    noticed, remarked = [], []
    for commit in every:
        if commit in sample:
            remarked.append(
                bool(remarks(store, f"{commit}^", changes(folder, f"{commit}^", commit)))
            )
        elif commit in reverts:
            again = changes(folder, commit, f"{commit}^")
            if any(_is_code(line.text) for change in again for line in change.added):
                noticed.append(commit in remarks(store, commit, again))
    return [f"{sum(each)} of {len(each)}" for each in (noticed, remarked, spoke)]


def _is_code(line: str) -> bool:
    return any(map(str.isalpha, line)) and not line.lstrip().startswith(("#include", "import "))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE", help="or a bundle")
    clones = parser.parse_args().clones
    print("| Repository | A redone revert is noticed | An ordinary commit gets a remark ", end="")
    print("| The hook speaks for an unrelated prompt |\n|---|---|---|---|")
    for clone in clones:
        with tempfile.TemporaryDirectory(prefix="gitthreads-history-") as scratch:
            subprocess.run(["git", "clone", "--quiet", clone, scratch], check=True)
            print(f"| {clone.stem} | {' | '.join(measure(Path(scratch).resolve()))} |", flush=True)


if __name__ == "__main__":
    main()

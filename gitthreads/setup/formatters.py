"""Finding a formatter that would rewrite threads, and the lines that would keep it away."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from typing import NamedTuple

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository, confined
from gitthreads.setup.config_lines import read_lines
from gitthreads.store import paths
from gitthreads.store.ledger_location import ledger_path, versioned

PRETTIER_IGNORE = ".prettierignore"
_PRE_COMMIT = ".pre-commit-config.yaml"
_HOOKS = r"(?m)^[^#\n]*\bid: *['\"]?(prettier|mdformat|trailing-whitespace|markdownlint[\w-]*fix)\b"


class Formatter(NamedTuple):
    """`lines` belong in `file`, at the place that `where` describes."""

    name: str
    file: str
    lines: list[str]
    where: str = ""

    @property
    def cause(self) -> str:
        return f"{self.name} is set up here, and would rewrite the text of entries"

    @property
    def hint(self) -> str:
        return f"add {' and '.join(f'`{line}`' for line in self.lines)} to {self.file}{self.where}"


def unchecked_formatters(repository: Repository) -> Iterator[Formatter]:
    """Each formatter that the root's files set up, and that is not told to leave ours alone."""
    ledger = ledger_path(repository)
    ours = [f"{paths.SILVER_FOLDER}/", *versioned(ledger)]
    globs = ", ".join(f'"{path}{"**" * path.endswith("/")}"' for path in ours)
    names = os.listdir(repository.root)

    def text(name: str) -> str:
        try:
            return "\n".join(read_lines(confined(repository, name))) if name in names else ""
        except FileError:
            return ""  # the formatter cannot read it either

    def mentions_ours(name: str) -> bool:
        return bool(re.search(r"(?m)^[^#\n]*\.planning", text(name)))

    named = re.findall(_HOOKS, text(_PRE_COMMIT))
    hooks = [hook for hook in dict.fromkeys(named) if hook != "prettier"]
    if (
        ("prettier" in named and not mentions_ours(_PRE_COMMIT))
        or any(name.startswith((".prettier", "prettier.config.")) for name in names)
        or re.search(r'"prettier[" ]', text("package.json"))
    ):
        ignored = text(PRETTIER_IGNORE).split("\n")
        exposed = [path for path in ours if not _is_ignored(path, ignored)]
        if ours[0] in exposed or (exposed and os.path.exists(repository.path(ledger))):
            yield Formatter("prettier", PRETTIER_IGNORE, exposed)
    if hooks and not mentions_ours(_PRE_COMMIT):
        pattern = "|".join(path.replace(".", r"\.") for path in ours)
        name = f"pre-commit's {', '.join(hooks)}"
        yield Formatter(name, _PRE_COMMIT, [f"exclude: ^({pattern})"], ", under the hook's id")
    if "mdformat" not in hooks:
        setting = [f"exclude = [{globs}]"]
        if ".mdformat.toml" in names and not mentions_ours(".mdformat.toml"):
            yield Formatter("mdformat", ".mdformat.toml", setting, " (it needs Python 3.13)")
        elif "[tool.mdformat" in text("pyproject.toml") and not mentions_ours("pyproject.toml"):
            yield Formatter("mdformat", "pyproject.toml", setting, ", under [tool.mdformat]")
    for name in ("dprint.json", ".dprint.json", "dprint.jsonc", ".dprint.jsonc"):
        if "markdown" in text(name) and not mentions_ours(name):
            yield Formatter("dprint", name, [globs], ', in "excludes"')


def _is_ignored(path: str, patterns: list[str]) -> bool:
    parts = (path + "a.md" * path.endswith("/")).split("/")
    names = [*parts, *("/".join(parts[: at + 1]) for at in range(len(parts)))]
    globs = (pattern.strip().replace("**/", "").strip("/") for pattern in patterns)
    return any(fnmatch(name, glob) for glob in globs for name in names)

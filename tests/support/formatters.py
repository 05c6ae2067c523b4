"""The real formatters, run on every tracked or new file of a repository."""

import sys

from tests.support.repo import PROJECT

# Optimising its code takes node longer than it saves.
PRETTIER = ("node", "--no-opt", PROJECT / ".tools" / "prettier" / "bin" / "prettier.cjs")
_MDFORMAT = (sys.executable, "-m", "mdformat", "--no-extensions")
_TRIM = ("sh", "-c", 'for f; do sed "s/[ \t]*$//" "$f" >.trimmed && mv .trimmed "$f"; done', "-")
FORMATTERS = {
    "prettier": (*PRETTIER, "--write"),
    "prettier-wrap": (*PRETTIER, "--write", "--prose-wrap=always"),
    "prettier-narrow": (*PRETTIER, "--write", "--prose-wrap=always", "--print-width=24"),
    "prettier-unwrap": (*PRETTIER, "--write", "--prose-wrap=never", "--tab-width=4"),
    "mdformat": _MDFORMAT,
    "mdformat-wrap": (*_MDFORMAT, "--wrap=40", "--number"),
    "trailing-whitespace": _TRIM,
}


def reformat(repo, formatter):
    files = repo.git("ls-files", "-z", "--cached", "--others", "*.md").split("\0")[:-1]
    repo.call(*FORMATTERS[formatter], *files)

"""Each setting and its values. scripts/reference copies the `#:` comments into the manual."""

from collections.abc import Callable
from typing import Any

_BOOLEAN_SPELLINGS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0", ""), False),
}


class Kind:
    """`accepts` judges a value, and `from_git` makes one of the texts that git config has."""

    def __init__(
        self, expected: str, accepts: Callable[[Any], bool], from_git: Callable[[list[str]], object]
    ) -> None:
        self.expected = expected
        self.accepts = accepts
        self.from_git = from_git


def one_of(*choices: str) -> Kind:
    return Kind(" or ".join(choices), choices.__contains__, lambda texts: texts[-1].lower())


def whole_number(least: int, most: int) -> Kind:
    return Kind(
        f"a whole number from {least} to {most}",
        lambda value: type(value) is int and least <= value <= most,
        lambda texts: int(texts[-1]) if texts[-1].isdecimal() and len(texts[-1]) < 19 else None,
    )


def _stays_inside(glob: object) -> bool:
    if not isinstance(glob, str) or not glob.isprintable():
        return False
    return glob[:1] not in ("", "/", "~") and {"..", ".git"}.isdisjoint(glob.lower().split("/"))


BOOLEAN = Kind(
    "true or false",
    lambda value: type(value) is bool,
    lambda texts: _BOOLEAN_SPELLINGS.get(texts[-1].lower()),
)
GLOBS = Kind(
    "a list of globs inside the repository",
    lambda value: isinstance(value, list) and all(map(_stays_inside, value)),
    list,
)

RULES_BUDGET = 6000
# Whether each name of a format means JSON. `--json` output gives the last two.
IS_JSON = {"markdown": False, "json": True, "JSON": True, "silver": False, "kt": True}
FORMAT = Kind("markdown or json", list(IS_JSON).__contains__, lambda texts: texts[-1].lower())

# Each key has its kind and its default. A pull can change these, so none may loosen a guard, name a
# path outside the repository or run anything. In the team's file, `a.b` is `b` in the table `[a]`.
TEAM_KEYS: dict[str, tuple[Kind, object]] = {
    #: the format of a new thread. Unset, it is JSON only where all threads are
    "format": (FORMAT, None),
    #: whether the prompt hook recalls what a prompt is about
    "promptRecall": (BOOLEAN, True),
    #: the characters that session start gives to rules
    "rulesBudget": (whole_number(0, 8000), RULES_BUDGET),
    #: how an agent that has written nothing is reminded: in a line, or sent back at its stop
    "reminder": (one_of("line", "stop", "off"), "line"),
    #: whether decision records and other tools' memory are read
    "sources.documents": (BOOLEAN, True),
    #: whether `recall` reads CLAUDE.md, AGENTS.md and the like
    "sources.instructions": (BOOLEAN, True),
    #: whether commits are read
    "sources.history": (BOOLEAN, True),
    #: more markdown to read, such as `wiki/**/*.md`
    "sources.include": (GLOBS, ()),
}
# These are read from git config alone.
PERSONAL_KEYS: dict[str, tuple[Kind, object]] = {
    #: whether every write is committed
    "autoCommit": (BOOLEAN, False),
    #: whether hooks stop what breaks a rule
    "enforce": (BOOLEAN, True),
    #: whether the first write in a clone sets the merge driver
    "mergeDriver": (BOOLEAN, True),
    #: what a write does with text that looks like a secret
    "secrets": (one_of("refuse", "warn"), "refuse"),
}

"""Where a statement holds and what breaks it, as an entry and a ledger's rule store that."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gitthreads.errors import UsageError
from gitthreads.knowledge.patterns import regex, scope_of
from gitthreads.knowledge.statement import Check

APPLIES_TO = "applies-to"
FORBID, FORBID_COMMAND, NO_EDIT, REQUIRES = "forbid", "forbid-command", "no-edit", "requires"
# The kinds of entry that may have a check.
CHECKED_KINDS = ("constraint", "dead-end")

# One glob or pattern, or several.
Texts = str | Iterable[str]

TERM_NAMES = (APPLIES_TO, FORBID_COMMAND, FORBID, NO_EDIT, REQUIRES)
_TERM = rf"({'|'.join(TERM_NAMES)})(?: `([^`]+)`)?"
# What a code span in a ledger cannot hold, or a formatter would change.
_UNSAFE = r"[%`]|<(?=!--)|(?<=--)>|^ | $| (?= )"


class RuleTerms(NamedTuple):
    scope: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.scope or self.checks)

    def __str__(self) -> str:
        """Such as: applies-to `src/`, forbid `print`, no-edit."""
        return ", ".join(f"{name} `{value}`" if value else name for name, value in self._pairs())

    def over(self, earlier: "RuleTerms") -> "RuleTerms":
        """A correction's terms: each that it gives replaces those of the same name."""
        given = {name for name, _ in self.checks}
        kept = tuple(check for check in earlier.checks if check[0] not in given)
        return RuleTerms(self.scope or earlier.scope, tuple(dict.fromkeys(kept + self.checks)))

    def validate(self) -> None:
        """Raise UsageError for a term that cannot work."""
        scope_of(self.scope)
        for name, value in self.checks:
            if name == REQUIRES:
                scope_of([value])
            elif name == NO_EDIT and not self.scope:
                hint = "name them with --applies-to GLOB"
                raise UsageError("--no-edit needs the files that it protects", hint=hint)
            elif name != NO_EDIT and all(map(regex(value).search, (b"", b"a"))):
                hint = "make it match only what is forbidden"
                raise UsageError(f"--{name} `{value}` matches everything", hint=hint)

    def to_attributes(self) -> dict[str, str]:
        """`forbid`, `forbid2` and so on. The backticks keep a formatter off the value."""
        attributes: dict[str, str] = {}
        for name, value in self._pairs():
            count = sum(key.rstrip("0123456789") == name for key in attributes)
            attributes[f"{name}{count + 1 if count else ''}"] = f"`{value}`" if value else "true"
        return attributes

    def after(self, text: str) -> str:
        """A ledger's rule has only its text, so the terms end it, in parentheses."""
        pairs = (
            (name, re.sub(_UNSAFE, lambda char: f"%{ord(char[0]):02X}", value))
            for name, value in self._pairs()
        )
        return f"{text} ({_from_pairs(pairs)})" if self else text

    def _pairs(self) -> list[Check]:
        return [*((APPLIES_TO, glob) for glob in self.scope), *self.checks]


def given_terms(
    applies_to: Texts, forbid: Texts, forbid_command: Texts, no_edit: bool, requires: Texts
) -> RuleTerms:
    """The terms of a writer's flags."""
    given = {APPLIES_TO: applies_to, FORBID: forbid, FORBID_COMMAND: forbid_command}
    pairs = [
        (name, value)
        for name, values in (given | {REQUIRES: requires}).items()
        for value in ([values] if isinstance(values, str) else values)
    ]
    for name, value in pairs:
        if not value.strip() or not value.isprintable():
            hint = r"give one line of text; in a pattern, a tab is \t"
            raise UsageError(f"--{name} is empty or has a control character", hint=hint)
    return _from_pairs(pairs + [(NO_EDIT, "")] * no_edit)


def terms_in_attributes(attributes: Mapping[str, object]) -> RuleTerms:
    named = ((key.rstrip("0123456789"), str(value)) for key, value in attributes.items())
    return _from_pairs(
        (name, "" if name == NO_EDIT else re.sub(r"^`(.+)`$", r"\1", value))
        for name, value in named
        if name in TERM_NAMES
    )


def split_terms(rule: str) -> tuple[str, RuleTerms]:
    """The reverse of `RuleTerms.after`."""
    found = re.search(rf" \((?:{_TERM}, )*{_TERM}\)$", rule)
    if not found or "`" not in found[0]:
        return rule, RuleTerms()
    pairs = (
        (name, re.sub("%([0-7][0-9A-F])", lambda code: chr(int(code[1], 16)), value))
        for name, value in re.findall(_TERM, found[0])
    )
    return rule[: found.start()], _from_pairs(pairs)


def _from_pairs(pairs: Iterable[Check]) -> RuleTerms:
    every = list(pairs)
    scope = tuple(value for name, value in every if name == APPLIES_TO)
    return RuleTerms(scope, tuple(dict.fromkeys(one for one in every if one[0] != APPLIES_TO)))

"""The plan of one round: what becomes of each thread, and the rules that fall due."""

import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from gitthreads.errors import FileError, recast
from gitthreads.formats.encoding import decode
from gitthreads.formats.json.text import load_json
from gitthreads.review.errors import PlanError
from gitthreads.review.threads import ReviewThread
from gitthreads.system.files import read_file
from gitthreads.text import one_line

_FIX_KEYS = ("commit", "class", "site", "summary")
_REQUIRED_KEYS = {
    "fixed": _FIX_KEYS,
    "addressed": _FIX_KEYS,
    "declined": ("reason",),
    "unclear": ("reason",),
    "skip": (),
}
DISPOSITIONS = tuple(_REQUIRED_KEYS)
_DETAILS = (*_FIX_KEYS, "reason")
_THREAD_KEYS = ("id", "about", "disposition", *_DETAILS)
_REASON_LIMIT = 4000
_SIZE_LIMIT = 8 << 20
_FORMAT_HINT = "`gitthreads pr plan` prints a plan to fill in"


class Decision(NamedTuple):
    """What becomes of one thread. A disposition ignores the fields it does not need."""

    id: str
    disposition: str
    commit: str = ""
    class_name: str = ""
    site: str = ""
    summary: str = ""
    reason: str = ""

    @property
    def is_fix(self) -> bool:
        return self.disposition in ("fixed", "addressed")


class Plan(NamedTuple):
    """`rules` maps a class to its new rule."""

    threads: list[Decision]
    rules: dict[str, str]
    pr: int | None = None

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Plan":
        name = os.fspath(path)
        try:
            data = read_file(name, _SIZE_LIMIT)
            if data is None:
                raise FileError("no such file", path=name, hint=_FORMAT_HINT)
            text = decode(data, name).text
        except FileError as error:
            raise recast(error, PlanError) from error
        return cls.parse(text, name)

    @classmethod
    def parse(cls, text: str, name: str = "the plan") -> "Plan":
        try:
            fields = load_json(re.sub(r"\r+\n?", "\n", text), name)
        except FileError as error:
            raise PlanError(error.message, path=name, line=error.line, hint=_FORMAT_HINT) from None
        faults: list[str] = []
        plan = _read_plan(fields, faults)
        raise_faults(faults or plan.faults(), name)
        return plan

    def faults(self) -> list[str]:
        """The faults that can be found without asking git, GitHub or the ledger."""
        found = []
        seen = set()
        for decision in self.threads:
            name = one_line(decision.id, 60) or "a thread"
            if decision.id in seen:
                found.append(f"{name} is listed twice")
            seen.add(decision.id)
            found += [f"{name}: {fault}" for fault in _decision_faults(decision)]
        empty = (one_line(name, 60) for name, rule in self.rules.items() if not rule.strip())
        return found + [f"the rule for {name} is empty: write it, or drop it" for name in empty]


def raise_faults(faults: list[str], name: str | None = None) -> None:
    if not faults:
        return
    listed = "".join(f"\n  {fault}" for fault in faults)
    raise PlanError(
        faults[0] if len(faults) == 1 else f"the plan has {len(faults)} faults:{listed}",
        path=name,
        hint="nothing was changed; fix the plan and run this again",
    )


def skeleton(pr: int, threads: Iterable[ReviewThread], due: Iterable[str]) -> dict[str, object]:
    """A plan to fill in. A bot's thread gets no default disposition, so it must be read."""
    return {
        "version": 1,
        "pr": pr,
        "threads": [_blank(thread) for thread in threads if not thread.is_resolved],
        "rules": [{"class": name, "rule": ""} for name in due],
    }


def _blank(thread: ReviewThread) -> dict[str, str]:
    first = thread.comments[0]
    author = first.author.login if first.author else "a deleted account"
    return dict.fromkeys(_THREAD_KEYS, "") | {
        "id": thread.id,
        "about": f"{author}: {one_line(first.body, 100)}",
        "disposition": "" if thread.is_bot else "skip",
        "site": thread.site,
    }


def _decision_faults(decision: Decision) -> list[str]:
    if not decision.id:
        return ['"id" is missing']
    if decision.disposition not in _REQUIRED_KEYS:
        return [f'"disposition" must be one of {", ".join(DISPOSITIONS)}']
    values = {**decision._asdict(), "class": decision.class_name}
    if missing := [
        f'"{key}"' for key in _REQUIRED_KEYS[decision.disposition] if not values[key].strip()
    ]:
        return [f"{decision.disposition} needs {', '.join(missing)}"]
    # A name such as HEAD would mean another commit when a killed round is run again.
    if decision.is_fix and not re.fullmatch("[0-9a-fA-F]{7,64}", decision.commit):
        return ['"commit" must be a commit id of at least 7 hex digits']
    if len(decision.reason) > _REASON_LIMIT:
        return [f'"reason" is over {_REASON_LIMIT:,} characters']
    return []


def _read_plan(fields: object, faults: list[str]) -> Plan:
    if not isinstance(fields, dict):
        faults.append("a plan is one JSON object")
        return Plan([], {})
    faults += _unknown_keys(fields, ("version", "pr", "threads", "rules"), "the plan")
    if fields.get("version", 1) != 1:
        faults.append('"version" must be 1')
    pr = fields.get("pr")
    if isinstance(pr, str) and re.fullmatch("[0-9]{1,10}", pr):
        pr = int(pr)
    if pr is not None and (type(pr) is not int or pr < 1):
        faults.append('"pr" must be the number of a pull request')
    threads = [
        Decision(entry["id"], entry["disposition"].lower(), *(entry[key] for key in _DETAILS))
        for entry in _entries(fields, "threads", _THREAD_KEYS, faults)
    ]
    rules: dict[str, str] = {}
    for entry in _entries(fields, "rules", ("class", "rule"), faults):
        if entry["class"] in rules:
            faults.append(f"{one_line(entry['class'], 60)} has two rules")
        rules[entry["class"]] = entry["rule"]
    return Plan(threads, rules, pr)


def _entries(
    fields: dict[str, Any], name: str, keys: tuple[str, ...], faults: list[str]
) -> list[dict[str, str]]:
    """The list's objects, with every key present and its text trimmed."""
    listed = fields.get(name, [])
    if not isinstance(listed, list) or not all(isinstance(entry, dict) for entry in listed):
        faults.append(f'"{name}" must be a list of objects')
        return []
    entries = []
    for position, entry in enumerate(listed, 1):
        place = f'entry {position} of "{name}"'
        faults += _unknown_keys(entry, keys, place)
        texts = {key: "" if entry.get(key) is None else entry[key] for key in keys}
        if wrong := [key for key, value in texts.items() if not isinstance(value, str)]:
            faults += [f'{place}: "{key}" must be text, in quotes' for key in wrong]
        else:
            entries.append({key: value.strip() for key, value in texts.items()})
    return entries


def _unknown_keys(fields: dict[str, Any], known: tuple[str, ...], place: str) -> list[str]:
    return [
        f'{place} has the key "{one_line(key, 40)}", which is not one of {", ".join(known)}'
        for key in fields
        if key not in known
    ]

"""Sorting what was typed by hand in a thread into constraints, next steps and the like."""

from __future__ import annotations

import re

from gitthreads import times
from gitthreads.formats.sentences import is_warning, sentences
from gitthreads.formats.traits import traits_of
from gitthreads.knowledge.prose.items import Item, read_items
from gitthreads.knowledge.prose.section_kinds import outlasts_thread
from gitthreads.model import Thread
from gitthreads.secrets import mask

# An order, as opposed to "the docs do not say".
_FORBIDS = r"(?i)(?:^|[.;:—–] )(?:please )?(?:do not|don['’]t|never|avoid) \w|\bmust (?:not|never) "
# How prose tells of an attempt, of its failure and of a decision.
_TRIED = ("tried ", "we tried ", "i tried ")
_FAILED = ("n't work", "not work", "still ", "fail", "no luck", "revert", "too slow")
_IN_VAIN = ("didn't help", "did not help", "made no difference", "to no avail")
_DECIDED = ("decided ", "we decided ", "i decided ", "we agreed ", "we chose ")
_NOTHING = ("none", "nothing", "empty", "null", "n/a")
_GROUP_CHARS = 260
_LONG_ITEM = 320
_SECTION_CHARS = 100_000


class TypedPoints:
    """`of[kind]` holds texts, the most telling first. `rest` holds the others by heading.

    `details` has the first text under each question that is a subheading.
    """

    def __init__(self, thread: Thread) -> None:
        self.of: dict[str, list[str]] = {}
        self.rest: dict[str, list[Item]] = {}
        self.details: dict[str, str] = {}
        self.steps_done = 0
        self._is_active = thread.active
        self._questions = {question.text for question in thread.questions}
        self._verdicts: list[Item] = []
        self._steps: list[tuple[int, Item]] = []
        self._headed: list[Item] = []
        self._orders: list[str] = []
        self._in_passing: list[str] = []
        self._subheadings: list[list[str]] = []
        sessions = [entry for entry in thread.entries if entry.prose]
        self._last_session = f"Session {sessions[-1].date or ''}" if sessions else ""
        context = "" if traits_of(thread).context_is_first_entry else thread.context
        sections = [
            (thread.context_heading or "Context", context),
            (thread.next_steps_heading or "Next steps", thread.next_steps),
            *thread.sections,
            *((f"Session {entry.date or ''}", entry.content) for entry in sessions),
        ]
        self._items = read_items((name, mask(text[:_SECTION_CHARS])) for name, text in sections)
        updates = (_update_day(item) for item in self._items if item.kind == "step")
        self._last_update = max(updates, default="")
        for item in self._items:
            self._sort(item)
        self.lasting = _grouped([item for item in self._headed if outlasts_thread(item.source)])
        stated = [*self._orders, *_grouped(self._headed)]
        stated.sort(key=lambda text: len(text) > _LONG_ITEM)
        self.of["constraint"] = [*stated, *self._in_passing]
        # A later update's steps replace an earlier one's more often than they follow them.
        self._steps.sort(key=lambda step: _date(step[1]), reverse=True)
        self._steps.sort(key=lambda step: step[0])
        last = max(self._verdicts, key=_date, default=None)
        self.of["verdict"] = [
            _said(one) for one in self._verdicts if last and _date(one) == _date(last)
        ]
        self.of["step"] = [_step(item) for _, item in self._steps]

    def standing(self, kind: str) -> list[str]:
        """The texts of an entry's kind. A closed thread's steps and non-goals ended with it."""
        texts = list(dict.fromkeys(self.of.get("step" if kind == "next" else kind, ())))
        if self._is_active or kind not in ("next", "constraint"):
            return texts
        kept = (text for text in texts if text in self.lasting or is_warning(text))
        return list(kept) if kind == "constraint" else []

    def date_of(self, text: str) -> str:
        """The date in the heading over one of the texts, or ""."""
        over = (item for item in self._items if _said(item) and _said(item) in text)
        return next(map(_date, over), "")

    def _sort(self, item: Item) -> None:
        kind, section = item.kind, "".join(item.headings[:1])
        forbids = _prohibition(item.text) if kind != "past" and not item.is_code else None
        unticked = bool(item.box) and not item.done and kind != "past"
        old_session = section.startswith("Session ") and section != self._last_session
        asked = "".join(item.headings[1:2]).lstrip("0123456789.) ")
        if kind in ("constraint", "non-goal"):
            self._headed.append(item)
        elif kind == "dead-end":
            self._add(kind, _under_subheading(item))
        elif kind in ("step", "suggestion") or unticked:
            if item.done:
                self.steps_done += 1
            elif item.label and not item.box and "" < _update_day(item) < self._last_update:
                self.rest.setdefault(section, []).append(item)  # a later update says what is next
            elif not old_session and not item.is_code:
                self._add_step(item)
        elif kind == "verdict" and not item.is_code:
            self._verdicts += [item] if _said(item) else []
        elif kind in ("blocker", "question") and (item.done or not _said(item)):
            pass
        elif kind in ("goal", "blocker") or (kind == "question" and not self._is_asked(item)):
            self._add(kind, _said(item))
        elif forbids and len(item.text) <= _LONG_ITEM and item.text.count(" — ") < 3:  # no table
            is_order = forbids.start() == 0 or kind == "decision"
            (self._orders if is_order else self._in_passing).append(item.text)
        elif kind == "decision" and not item.is_code and not self._only_explains(item):
            self._add(kind, _said(item) if item.label else _under_subheading(item))
        elif kind == "question" and asked in self._questions and asked not in self.details:
            self.details[asked] = item.text
        elif not kind and (told := _told_in_prose(item)):
            self._add(told, item.text)
        else:
            for sentence in sentences(item.text) if forbids else ():
                # A short one, such as "Don't change these.", means nothing by itself.
                if len(sentence) > 40 and _is_order(sentence):
                    self._in_passing.append(sentence)
                    item.text = item.text.replace(sentence, "…")
            if not section.startswith("Session "):  # those are given as entries
                self.rest.setdefault(section, []).append(item)

    def _add_step(self, item: Item) -> None:
        """What is called next comes first, then what remains, unticked boxes and advice."""
        rank = 2 if item.box else 3
        if item.kind == "step":
            rank = 0 if "next" in item.source.lower() else 1
        parts = sentences(_said(item))
        if parts and _is_order(parts[0]) and not item.box:
            self._orders += filter(_is_order, parts)
            item.text = " ".join(part for part in parts if not _is_order(part))
        elif rank == 3 and not item.listed and self._steps:
            self.rest.setdefault("".join(item.headings[:1]), []).append(item)
            return
        if _said(item).lower().startswith(("optional", "(optional")):
            rank = 4
        if self._is_ticked_elsewhere(item):
            rank, item.text = 5, f"{item.text} (ticked elsewhere in the thread)"
        if _said(item):
            self._steps.append((rank, item))

    def _is_ticked_elsewhere(self, item: Item) -> bool:
        """As "Stage 2 rollout" is, if every box that begins "Stage 2" is ticked."""
        name = _said(item).split()[:2]
        if item.box or not (name[1:] and name[0].isalpha() and name[1].rstrip(":").isdigit()):
            return False
        start = rf"{name[0]} {name[1].rstrip(':')}(?![\w.])"
        boxes = [one for one in self._items if one.box and re.match(start, one.text)]
        return bool(boxes) and all(one.done for one in boxes)

    def _is_asked(self, item: Item) -> bool:
        """Whether it is in the section whose questions the thread has read already."""
        return bool(self._questions) and "question" in item.source.lower()

    def _only_explains(self, item: Item) -> bool:
        """A decision with a subheading of its own is that and its first item."""
        if item.label or item.headings[-1] == item.source:
            return False
        self._subheadings.append(item.headings)
        return self._subheadings[-2:-1] == [item.headings]

    def _add(self, kind: str, text: str) -> None:
        self.of.setdefault(kind, []).append(text)


def _prohibition(text: str) -> re.Match[str] | None:
    return re.search(_FORBIDS, text) if is_warning(text) else None  # spares compiling it


def _is_order(text: str) -> bool:
    found = _prohibition(text)
    return found is not None and found.start() == 0


def _told_in_prose(item: Item) -> str:
    """`dead-end` or `decision` for a short item that tells of one, under whatever heading."""
    if item.is_code or item.box or len(item.text) > _LONG_ITEM:
        return ""
    text = ". " + item.text.lower().replace("’", "'")
    tried = any(f". {words}" in text for words in _TRIED)
    if any(words in text for words in _IN_VAIN + _FAILED * tried):
        return "dead-end"
    return "decision" if any(f". {words}" in text for words in _DECIDED) else ""


def _said(item: Item) -> str:
    """The text without its label."""
    text = item.text.removeprefix(item.label).lstrip(":： ") if item.label else item.text
    return "" if text.strip("[]().\"' ").lower() in _NOTHING else text


def _under_subheading(item: Item) -> str:
    """In a list of decisions or attempts, a subheading names the one that the text is about."""
    named = item.headings and not item.label and item.headings[-1] != item.source
    return f"{item.headings[-1]}: {item.text}" if named else item.text


def _step(item: Item) -> str:
    text = _said(item) if item.kind in ("step", "suggestion") else item.text
    if not item.box and not item.label:
        text = _under_subheading(item)
    return f"(begun) {text}" if item.box.strip() else text


def _date(item: Item) -> str:
    return next(filter(None, map(times.find_date, reversed(item.headings))), "")


def _update_day(item: Item) -> str:
    return next(filter(None, map(times.update_day, reversed(item.headings))), "")


def _is_preamble(text: str) -> bool:
    """As in "These were each learned the hard way.", above the list that matters."""
    return text.startswith(("These ", "The following ")) and not is_warning(text)


def _grouped(items: list[Item]) -> list[str]:
    """An item under "Do not build" reads as advice on its own, so it keeps its heading."""
    lines: list[str] = []
    heading = None
    with_lists = {item.source for item in items if item.listed}
    for item in items:
        if item.source in with_lists and not item.listed and _is_preamble(item.text):
            continue
        if item.label or _is_order(item.text) or item.text.startswith("No "):
            lines.append(item.text)
            heading = None
        elif heading == item.source and len(lines[-1]) + len(item.text) < _GROUP_CHARS:
            lines[-1] = f"{lines[-1].removesuffix('.')}; {item.text}"
        else:
            heading = item.source
            lines.append(f"{heading}: {_under_subheading(item)}")
    return lines

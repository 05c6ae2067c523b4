"""Sorting what was typed by hand in a thread into constraints, next steps and the like."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gitthreads import times
from gitthreads.formats.sentences import is_warning, sentences
from gitthreads.formats.traits import traits_of
from gitthreads.knowledge.handwritten.items import FILLER, Item, read_items
from gitthreads.knowledge.handwritten.section_kinds import is_closeout
from gitthreads.knowledge.statement import State
from gitthreads.model import Entry, Thread
from gitthreads.secrets import mask
from gitthreads.text import bare_words

# An order, as opposed to "the docs do not say".
_FORBIDS = r"(?i)(?:^|[.;:—–] )(?:please )?(?:do not|don['’]t|never|avoid) \w|\bmust (?:not|never) "
# How prose tells of an attempt, of its failure and of a decision.
_TRIED = ("tried ", "we tried ", "i tried ")
_FAILED = ("n't work", "not work", "still ", "fail", "no luck", "revert", "too slow")
_IN_VAIN = ("didn't help", "did not help", "made no difference", "to no avail")
_DECIDED = ("decided ", "we decided ", "i decided ", "we agreed ", "we chose ")
_NOTHING = ("none", "nothing", "empty", "null", "n/a")
_LONG_ITEM = 320
_SECTION_CHARS = 100_000
# The order in which constraints are told.
_ORDER, _HEADED, _HEADED_AND_LONG, _IN_PASSING = range(4)


@dataclass(eq=False, repr=False)
class Point:
    """What an item says, or one sentence of it. Of one kind, the lowest `order` is told first."""

    kind: str
    text: str
    item: Item
    order: int = 0
    state: State = "standing"
    is_whole: bool = True


class Handwritten:
    """A thread's `points`, and in `details` the first text under a question that is a heading."""

    def __init__(self, thread: Thread) -> None:
        self.points: list[Point] = []
        self.details: dict[str, str] = {}
        self._thread = thread
        self._questions = {question.text for question in thread.questions}
        self._question_words = set(map(bare_words, self._questions))
        self._subheadings: list[list[str]] = []
        self._has_step = False
        self._sections = list(_sections(thread))
        sessions = [name for name, _, entry in self._sections if entry]
        self._last_session = "".join(sessions[-1:])
        self._items = read_items((name, text[:_SECTION_CHARS]) for name, text, _ in self._sections)
        updates = (_update_day(item) for item in self._items if item.kind == "step")
        self._last_update = max(updates, default="")
        self._with_lists = {item.source for item in self._items if item.listed}
        self._places_of_box: dict[str, set[str]] = {}
        for item in (item for item in self._items if item.box):
            self._places_of_box.setdefault(bare_words(item.text), set()).add(subheading_of(item))
        for item in self._items:
            self._sort(item)
        for at, (name, text, _) in enumerate(self._sections):
            for part in filter(str.strip, text[_SECTION_CHARS:].split("\n\n")):
                self._skip(Item(part, [name], at, lines=[part]))
        self._choose_verdict()
        # A later update's steps replace an earlier one's more often than they follow them.
        self.points.sort(key=lambda one: date_of(one.item) * (one.kind == "next"), reverse=True)
        self.points.sort(key=lambda one: one.order)

    def session_of(self, item: Item) -> Entry | None:
        """The note under a Session heading that the item is part of."""
        return self._sections[item.section][2]

    def _sort(self, item: Item) -> None:
        kind = item.kind
        forbids = _prohibition(item.text) if kind != "past" and not item.is_code else None
        unticked = bool(item.box) and not item.done and kind != "past"
        asked = "".join(item.headings[1:2]).lstrip("0123456789.) ")
        if kind == FILLER or self._is_a_copy(item):
            self._skip(item)
        elif kind in ("constraint", "non-goal"):
            self._add_constraint(item)
        elif kind == "dead-end":
            self._add(kind, _under_subheading(item), item)
        elif kind in ("step", "suggestion") or unticked:
            self._add_step(item)
        elif kind == "verdict" and not item.is_code:
            self._add(kind, _said(item), item)
        elif kind in ("blocker", "question") and item.done:
            self._add(kind, _said(item), item, state="done" if kind == "blocker" else "answered")
        elif kind in ("goal", "blocker") or (kind == "question" and not self._is_asked(item)):
            self._add(kind, _said(item), item)
        elif forbids and len(item.text) <= _LONG_ITEM and item.text.count(" — ") < 3:  # no table
            is_order = forbids.start() == 0 or kind == "decision"
            self._add("constraint", item.text, item, _ORDER if is_order else _IN_PASSING)
        elif kind == "decision" and not item.is_code and not self._only_explains(item):
            self._add(kind, _said(item) if item.label else _under_subheading(item), item)
        elif kind == "question" and asked in self._questions and asked not in self.details:
            self.details[asked] = item.text
            self._skip(item)
        elif not kind and (told := _told_in_prose(item)):
            self._add(told, item.text, item)
        else:
            text = item.text
            for sentence in sentences(text) if forbids else ():
                # A short one, such as "Don't change these.", means nothing by itself.
                if len(sentence) > 40 and _is_order(sentence):
                    self._add_sentence(sentence, item, _IN_PASSING)
                    text = text.replace(sentence, "…")
            self._add("note", text, item)

    def _add_constraint(self, item: Item) -> None:
        """An item under "Do not build" reads as advice on its own, so it keeps its heading."""
        if item.source in self._with_lists and not item.listed and _is_preamble(item.text):
            self._skip(item)
            return
        text = _under_subheading(item)
        if not (item.label or speaks_for_itself(item.text)):
            text = f"{item.source}: {text}"
        # What was out of scope for a thread ends with it.
        ended = not self._thread.active and item.kind == "non-goal" and not is_warning(text)
        order = _HEADED_AND_LONG if len(text) > _LONG_ITEM else _HEADED
        self._add("constraint", text, item, order, "lapsed" if ended else "standing")

    def _add_step(self, item: Item) -> None:
        """What is called next comes first, then what remains, unticked boxes and advice."""
        if item.done:
            self._add("next", self._step(item), item, state="done")
            return
        is_overtaken = item.label and not item.box and "" < _update_day(item) < self._last_update
        in_old_session = self.session_of(item) and item.headings[:1] != [self._last_session]
        if is_overtaken or in_old_session:
            self._add("note", item.text, item)
            return
        if item.is_code:
            self._skip(item)
            return
        order = 2 if item.box else 3
        if item.kind == "step":
            order = 0 if "next" in item.source.lower() else 1
        parts = sentences(_said(item))
        if parts and _is_order(parts[0]) and not item.box:
            for sentence in filter(_is_order, parts):
                self._add_sentence(sentence, item, _ORDER)
            item.text = " ".join(part for part in parts if not _is_order(part))
        elif order == 3 and not item.listed and self._has_step:
            self._add("note", item.text, item)
            return
        if _said(item).lower().startswith(("optional", "(optional")):
            order = 4
        if self._is_ticked_elsewhere(item):
            order, item.text = 5, f"{item.text} (ticked elsewhere in the thread)"
        self._has_step |= bool(_said(item))
        self._add("next", _said(item) and self._step(item), item, order)

    def _step(self, item: Item) -> str:
        """A box has its subheading only where that tells it from another with the same words."""
        text = _said(item) if item.kind in ("step", "suggestion") else item.text
        is_repeated = item.box and len(self._places_of_box.get(bare_words(item.text), ())) > 1
        if not item.label and (is_repeated or not item.box):
            text = _under_subheading(item)
        return f"(begun) {text}" if item.box.strip() and not item.done else text

    def _choose_verdict(self) -> None:
        """The newest verdict stands. A closed thread has one ending, which may be its closeout."""
        verdicts = [point for point in self.points if point.kind == "verdict"]
        newest = max((date_of(point.item) for point in verdicts), default="")
        current = [point for point in verdicts if date_of(point.item) == newest]
        closeouts = [p for p in verdicts if not p.item.label and is_closeout(p.item.source)]
        if self._thread.resolution:
            current = []
        elif closeouts and not self._thread.active:
            last = max(reversed(closeouts), key=lambda point: date_of(point.item))
            first, *others = [one for one in closeouts if one.item.source == last.item.source]
            first.kind, first.text = "resolution", " ".join(one.text for one in (first, *others))
            first.item.lines += [line for one in others for line in one.item.lines]
            joined = set(map(id, others))
            self.points = [point for point in self.points if id(point) not in joined]
            current = []
        standing = set(map(id, current))
        for point in verdicts:
            if point.kind == "verdict" and id(point) not in standing:
                if date_of(point.item) < newest or "verdict" in point.item.source.lower():
                    point.state = "lapsed"
                else:  # such as a root cause, which the ending does not replace
                    point.kind, point.text = "note", point.item.text

    def _is_a_copy(self, item: Item) -> bool:
        """Whether it repeats a listed question, or what closing copied under Resolution."""
        if self._is_asked(item):
            return bare_words(item.text) in self._question_words
        if not "".join(item.headings[:1]).lower().startswith("resolution"):
            return False
        closes = (entry for entry in self._thread.entries if entry.type == "resolution")
        return any(bare_words(item.text) in bare_words(mask(entry.content)) for entry in closes)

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

    def _add(
        self, kind: str, text: str, item: Item, order: int = 0, state: State = "standing"
    ) -> None:
        if text:
            self.points.append(Point(kind, text, item, order, state))
        else:
            self._skip(item)

    def _add_sentence(self, sentence: str, item: Item, order: int) -> None:
        self.points.append(Point("constraint", sentence, item, order, is_whole=False))

    def _skip(self, item: Item) -> None:
        self.points.append(Point(FILLER, "\n".join(item.lines).strip(), item))


def _sections(thread: Thread) -> Iterator[tuple[str, str, Entry | None]]:
    """Each heading with its text, masked now since a secret cut into items is not recognised."""
    context = "" if traits_of(thread).context_is_first_entry else thread.context
    sections = [
        (thread.context_heading or "Context", context),
        (thread.next_steps_heading or "Next steps", thread.next_steps),
        *thread.sections,
    ]
    yield from ((name, mask(text), None) for name, text in sections if text)
    for entry in thread.entries:
        if entry.prose:
            yield f"Session {entry.date or ''}", mask(entry.content), entry


def _prohibition(text: str) -> re.Match[str] | None:
    return re.search(_FORBIDS, text) if is_warning(text) else None  # spares compiling it


def _is_order(text: str) -> bool:
    found = _prohibition(text)
    return found is not None and found.start() == 0


def speaks_for_itself(constraint: str) -> bool:
    """Whether it has its sense without a heading."""
    return _is_order(constraint) or constraint.startswith("No ")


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


def subheading_of(item: Item) -> str:
    """It names what the item is about, as "Staging" does under "Constraints"."""
    is_below = item.headings and not item.label and item.headings[-1] != item.source
    return item.headings[-1] if is_below else ""


def _under_subheading(item: Item) -> str:
    return f"{name}: {item.text}" if (name := subheading_of(item)) else item.text


def date_of(item: Item) -> str:
    return next(filter(None, map(times.find_date, reversed(item.headings))), "")


def _update_day(item: Item) -> str:
    return next(filter(None, map(times.update_day, reversed(item.headings))), "")


def _is_preamble(text: str) -> bool:
    """As in "These were each learned the hard way.", above the list that matters."""
    return text.startswith(("These ", "The following ")) and not is_warning(text)

"""The one place that decides what stands in a thread."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from gitthreads.knowledge.citing import FindMentions, from_attributes, with_citations
from gitthreads.knowledge.rule_terms import CHECKED_KINDS, RuleTerms, terms_in_attributes
from gitthreads.knowledge.selecting import resolution_of
from gitthreads.knowledge.stated import Stated
from gitthreads.knowledge.statement import Statement
from gitthreads.model import Question, Thread, short_hash
from gitthreads.secrets import mask
from gitthreads.text import first_line

THREADS = "threads"

# A note that corrects takes the kind of its target. Up to 0.2.1 a note was also how a constraint
# or dead end was lifted, so a correction that keeps one of those kinds stores it.
_WHEN_CORRECTED = {"constraint": "decision", "dead-end": "finding"}
_SUBJECT_LINKS = ("answers", "done", "confirms", "reopens", "retires", "acks", "to")
_END_WITH_THREAD = ("next", "question", "blocker")
_ENDED_BY_STATUS = ("resolution", *_END_WITH_THREAD)


def statements_of(
    thread: Thread, find_mentions: FindMentions | None = None, source: str = THREADS
) -> list[Statement]:
    """The entries in order, then what was typed by hand, of each kind the most telling first.

    They have citations only with `find_mentions`. `superseded_by` is left to the index.
    """
    thread = thread.as_written or thread
    stated = Stated(thread, source)
    standing = _Standing(thread, [*stated.typed, *stated.entries])
    settled = with_citations(standing.statements, thread, find_mentions)
    count = len(stated.typed)
    typed, entries = settled[:count], settled[count:]
    for at, part in enumerate(typed):
        number = part.is_withdrawn and part.attributes.get("in_entry")
        if number and (whole := entries[number - 1]).stands:
            entries[number - 1] = whole._replace(text=_without(part, whole.text))
            typed[at] = part._replace(attributes={**part.attributes, "cut_from_entry": True})
    return [*entries, *filter(_is_worth_keeping, typed)]


def last_statement(thread: Thread) -> Statement:
    """That of its last entry."""
    return statements_of(thread)[len(thread.entries) - 1]


def as_it_stands(thread: Thread, statements: list[Statement] | None = None) -> Thread:
    """The thread with the resolution that stands, and only the questions that are still open."""
    if statements is None:
        is_linked = any({"corrects", "retires"} & one.attributes.keys() for one in thread.entries)
        closes = sum(one.type == "resolution" for one in thread.entries)
        if not is_linked and (thread.active or (thread.resolution and closes < 2)):
            return thread
        statements = statements_of(thread)
    written = thread.as_written or thread
    ending = resolution_of(statements)
    resolution = ending.text if ending else None
    if ending and not ending.entry:  # a typed statement is masked
        resolution = written.resolution or resolution
    questions, disputed = _questions(written, statements), bool(ending and ending.disputed)
    if (resolution, disputed, questions) == (thread.resolution, thread.disputed, thread.questions):
        return thread
    return replace(
        thread,
        resolution=resolution,
        disputed=disputed,
        questions=questions,
        open_questions=tuple(question.text for question in questions if question.open),
        as_written=written,
    )


def is_unanswered(question: Statement) -> bool:
    """Open, or left open when its thread was closed."""
    return question.stands or (question.state == "lapsed" and "left_open" in question.attributes)


def is_copy(one: Statement, other: Statement) -> bool:
    """The same words may be said of other code, or of another entry, as "Yes" is."""

    def subject(statement: Statement) -> object:
        places = set(map(str, from_attributes(statement.attributes)))
        links = [statement.attributes.get(name) for name in _SUBJECT_LINKS]
        return places, links, set(statement.scope), set(statement.checks)

    return (one.kind, one.words) == (other.kind, other.words) and subject(one) == subject(other)


class _Standing:
    """Follows the links between statements, which are known here by their place in the list."""

    def __init__(self, thread: Thread, stated: list[Statement]) -> None:
        self.statements = stated
        self._changes: dict[int, dict[str, Any]] = {}
        self._linking = [at for at, one in enumerate(stated) if one.entry and one.attributes]
        self._places = {one.id: at for at, one in enumerate(stated)}
        for question in thread.questions:  # an answer names a typed question by a hash of its text
            if question.id in self._places:
                self._places.setdefault(short_hash(question.text), self._places[question.id])
        self._inherit()
        self._retired_by = self._retirements()
        self._replaced_by: dict[int, list[int]] = {}
        if self._linking:
            self._follow_corrections()
            self._finish_steps()
            self._answer_questions()
            self._withdraw()
        self._end_with_thread(thread)
        for at, fields in self._changes.items():
            stated[at] = stated[at]._replace(**fields)

    def _inherit(self) -> None:
        """A correction has the kind, scope and checks of its target, unless it gives its own."""
        for at in self._linking:
            one = self.statements[at]
            kind, terms = one.kind, terms_in_attributes(one.attributes)
            if corrected := [self.statements[place] for place in self._targets(at, "corrects")]:
                if kind == "note" and "kind" not in one.attributes:
                    kind = _WHEN_CORRECTED.get(corrected[-1].kind, corrected[-1].kind)
                scope = tuple(glob for each in corrected for glob in each.scope)
                checks = tuple(check for each in corrected for check in each.checks)
                terms = terms.over(RuleTerms(scope, checks))
            if terms or corrected:
                checks = terms.checks if kind in CHECKED_KINDS else ()
                self.statements[at] = one._replace(kind=kind, scope=terms.scope, checks=checks)

    def _retirements(self) -> dict[int, int]:
        """Newest first, since a retirement that was itself retired does not count."""
        retired_by: dict[int, int] = {}
        for at in reversed(self._linking):
            if at not in retired_by:
                for target in self._targets(at, "retires"):
                    retired_by |= dict.fromkeys(self._with_twins(target, at), at)
        return retired_by

    def _follow_corrections(self) -> None:
        for at in self._linking:
            for target in (*self._targets(at, "corrects"), *self._targets(at, "settles")):
                for place in self._with_twins(target, at):
                    if self.statements[place].id == self.statements[target].id:
                        self._replaced_by.setdefault(place, []).append(at)
        named = {
            self.statements[one].id for at in self._linking for one in self._targets(at, "corrects")
        }
        for target, corrections in self._replaced_by.items():
            if len(corrections) > 1 and self.statements[target].id in named:
                self._dispute("corrections", self.statements[target].id, [target])

    def _finish_steps(self) -> None:
        for at in self._linking:
            for target in self._targets(at, "done") if at not in self._retired_by else ():
                for step in (*self._with_twins(target, at), *self._latest([target])):
                    if step == target or self._now(step, "state") == "standing":
                        self._set(step, state="done", settled_by=self._numbers([at]))

    def _answer_questions(self) -> None:
        answers: dict[str, list[int]] = {}
        for at in self._linking:
            if name := self.statements[at].attributes.get("answers"):
                place = self._places.get(name)
                answers.setdefault(name if place is None else self.statements[place].id, []).append(
                    at
                )
        for name, given in answers.items():
            if len(given) > 1:
                self._dispute("answers", name, given)
            if name in self._places:
                standing = [at for at in self._latest(given) if at not in self._retired_by]
                state = "answered" if standing else "standing"
                self._set(self._places[name], state=state, settled_by=self._numbers(standing))
        # A note that rewords a question has no line of its own in the list of questions.
        for target, corrections in sorted(self._replaced_by.items()):
            if self._now(target, "state") == "answered":
                for at in corrections:
                    if (self.statements[at].type, self.statements[at].kind) == ("note", "question"):
                        self._set(at, state="answered", settled_by=self._now(target, "settled_by"))

    def _withdraw(self) -> None:
        for target, at in self._retired_by.items():
            self._set(target, state="lapsed", settled_by=self._numbers([at]))
            for restored in self._targets(target, "retires"):
                self._set(restored, times_restored=self._now(restored, "times_restored") + 1)
        for target in self._replaced_by:
            self._set(target, state="corrected", settled_by=self._numbers(self._latest([target])))
        for at, statement in enumerate(self.statements):  # what a session's note says goes with it
            if number := not statement.entry and statement.attributes.get("in_entry"):
                whole = len(self.statements) - (self.statements[-1].entry or 0) + number - 1
                if whole in self._replaced_by or whole in self._retired_by:
                    self._set(at, **{k: self._now(whole, k) for k in ("state", "settled_by")})

    def _end_with_thread(self, thread: Thread) -> None:
        reopened = [one for at in self._linking for one in self._targets(at, "reopens")]
        taken_back = set(self._latest(reopened))
        for at, statement in enumerate(self.statements):
            kind = statement.kind
            if kind not in _ENDED_BY_STATUS or self._now(at, "state") != "standing":
                continue
            if kind == "resolution" and (thread.active or at in taken_back):
                self._set(at, state="lapsed")
            elif kind in _END_WITH_THREAD and not thread.active:
                attributes = {**statement.attributes, "left_open": True}
                self._set(at, state="lapsed", attributes=attributes)
        closes = [at for at, one in enumerate(self.statements) if one.type == "resolution"]
        if not thread.active and len(closes := [at for at in closes if at not in reopened]) > 1:
            self._dispute("resolutions", "", closes)

    def _dispute(self, kind: str, subject: str, given: list[int]) -> None:
        sides = [at for at in self._latest(given) if at not in self._retired_by]
        if len({self.statements[at].words for at in sides}) > 1:
            for at in sides:
                self._set(at, disputes=tuple(sorted({*self._now(at, "disputes"), (kind, subject)})))

    def _latest(self, places: Iterable[int]) -> list[int]:
        """The ends of their chains of corrections: themselves, if nothing corrects them."""
        waiting = list(places)
        seen = set(waiting)
        while waiting:
            later = set(self._replaced_by.get(waiting.pop(), ())) - seen
            seen |= later
            waiting += later
        return sorted(seen - self._replaced_by.keys())

    def _with_twins(self, place: int, before: int) -> list[int]:
        """It, and the entries before a place that say the same, as two branches often do."""
        one = self.statements[place]
        earlier = (at for at in self._by_words[one.kind, one.words] if at == place or at < before)
        said = ((at, self.statements[at]) for at in earlier)
        return [at for at, other in said if at == place or (other.entry and is_copy(one, other))]

    @cached_property
    def _by_words(self) -> dict[tuple[str, str], list[int]]:
        found: dict[tuple[str, str], list[int]] = {}
        for at, one in enumerate(self.statements):
            found.setdefault((one.kind, one.words), []).append(at)
        return found

    def _targets(self, place: int, link: str) -> list[int]:
        names = self.statements[place].attributes.get(link, "").split()
        return [self._places[name] for name in names if name in self._places]

    def _numbers(self, places: list[int]) -> tuple[int, ...]:
        return tuple(self.statements[at].entry or 0 for at in places)

    def _now(self, place: int, field: str) -> Any:
        return self._changes.get(place, {}).get(field, getattr(self.statements[place], field))

    def _set(self, place: int, **fields: Any) -> None:
        self._changes.setdefault(place, {}).update(fields)


def _without(part: Statement, note: str) -> str:
    """A session's note, with the fate of a withdrawn part in place of its words."""
    words = r"[\W_]+".join(re.findall(r"[^\W_]+", part.markdown or part.text))
    found = rf"(?<![^\W_]){words}(?![^\W_])\S*"
    return re.sub(found, f"[{part.fate}]", mask(note), count=1) if words else note


def _is_worth_keeping(typed: Statement) -> bool:
    """A title, or a plain part of a session's note, adds nothing but the code that it cites."""
    is_repeat = typed.kind == "title" or (typed.kind == "note" and "in_entry" in typed.attributes)
    return bool(typed.citations) or not is_repeat or "cut_from_entry" in typed.attributes


def _questions(thread: Thread, statements: list[Statement]) -> tuple[Question, ...]:
    """Those that the file lists, then any that a note rewords, which go by the note's id."""
    listed = {one.attributes.get("question"): one for one in statements}
    notes = (
        one for one in statements if one.entry and (one.kind, one.type) == ("question", "note")
    )
    return (
        *(one._replace(open=is_unanswered(listed[one.id])) for one in thread.questions),
        *(Question(one.id, first_line(one.text), is_unanswered(one)) for one in notes),
    )

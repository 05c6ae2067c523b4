"""One thread's statements in the order to read them in. Every briefing is a selection from this."""

from collections.abc import Iterable
from functools import cached_property

from gitthreads.briefing.excerpts import excerpt, gist
from gitthreads.citations.citation import Citation
from gitthreads.citations.marks import Marks, code_mark
from gitthreads.knowledge.duplicates import duplicates_of
from gitthreads.knowledge.selecting import resolution_of, standing, under_one_heading
from gitthreads.knowledge.statement import (
    Disagreement,
    Statement,
    disagreements,
    plain_words,
    replacements,
)
from gitthreads.model import Summary
from gitthreads.text import first_line, one_line, shell_word
from gitthreads.times import update_day

_OPENINGS = ("context", "why", "purpose", "problem", "question", "what", "background", "summary")
# A dispute over these is marked where they are given. Others are given only as a disagreement.
_GIVEN_WHEN_DISPUTED = ("constraint", "next", "resolution")


class Brief:
    """Each list holds only what stands, and no text is in two of them.

    `rest` has the plain text of each section that was typed by hand.
    """

    def __init__(
        self, thread: Summary, statements: list[Statement], marks: Marks | None = None
    ) -> None:
        self.thread = thread
        self.statements = statements
        self._marks = marks
        self._told: set[str] = set()
        self.name = one_line(shell_word(thread.id))
        self.disagreements = disagreements(statements)
        self.duplicates = duplicates_of(statements)
        self.verdict = self._new(filter(None, [resolution_of(statements)])) + self._of("verdict")
        self.constraints = under_one_heading(self._of("constraint"))
        self.questions = self._of("question")
        self.steps = self._of("next")
        self.blockers = self._of("blocker")
        self.decisions = self._of("decision", newest_first=True)
        self.dead_ends = self._of("dead-end", newest_first=True)
        self.findings = self._of("finding", newest_first=True)
        self.rest = _by_section(statements)
        self.status = self._status()
        self.has_goal = bool(standing(statements, "goal"))
        self.goal = self._goal()
        if self.status and self.goal.startswith(self.status):
            self.status = ""
        self._told |= {plain_words(self.goal), plain_words(self.status)}
        self.rest = {name: list(filter(self._is_new, notes)) for name, notes in self.rest.items()}

    def count(self, kind: str, *, left_open: bool = False) -> int:
        """Those of a kind that were left open at the close, or else that were typed as done."""
        of_kind = (one for one in self.statements if one.kind == kind)
        if left_open:
            return len({one.words for one in of_kind if "left_open" in one.attributes})
        return sum(one.state == "done" and not one.entry for one in of_kind)

    def say(self, statement: Statement, limit: int) -> str:
        """On one line, with its marks. A constraint that was recorded as one is never shortened."""
        text = statement.text
        if statement.kind == "question" and statement.entry:
            text = first_line(text)
        if statement.kind == "resolution" and not statement.entry:
            text = gist(text, 2000)
        text = (
            one_line(text)
            if statement.entry and statement.kind == "constraint"
            else excerpt(text, limit)
        )
        is_disputed = statement.disputed and statement.kind in _GIVEN_WHEN_DISPUTED
        return text + code_mark(statement, self._outdated) + " [disputed]" * is_disputed

    def disagreement(self, one: Disagreement, limit: int) -> str:
        about = one.subject and f'"{excerpt(one.subject.text, 100)}"'
        sides = " / ".join(
            f"{self.say(side, limit)} ({side.name}, {one_line(side.author or '', 40)})"
            for side in one.sides
        )
        return f"{one.described(about)}: {sides}"

    @cached_property
    def entries(self) -> list[Statement]:
        """Those other than bookkeeping."""
        return [one for one in self.statements if one.entry and not one.is_bookkeeping]

    def latest(self, count: int) -> list[Statement]:
        """Of the last entries, those that stand and that no list above holds."""
        cuts = {f"[{one.fate}]" for one in self.statements if "cut_from_entry" in one.attributes}
        return [
            one
            for one in [one for one in self.entries if "context" not in one.attributes][-count:]
            if one.stands and not one.disputed and one.text.lstrip("-*+ ") not in cuts
            if one.kind not in ("next", "question") and one.words not in self._told
        ]

    @cached_property
    def _outdated(self) -> list[Citation]:
        return self._marks.outdated(self.statements) if self._marks else []

    def _of(self, kind: str, *, newest_first: bool = False) -> list[Statement]:
        found = standing(self.statements, kind, newest_first=newest_first)
        return self._new(one for one in found if not one.disputed or kind in _GIVEN_WHEN_DISPUTED)

    def _new(self, statements: Iterable[Statement]) -> list[Statement]:
        return [one for one in statements if self._tell(one.words)]

    def _tell(self, words: str) -> bool:
        is_new = words not in self._told
        self._told.add(words)
        return is_new

    def _is_new(self, note: Statement) -> bool:
        """A header such as `Context: …` may have been told already, without its label."""
        unlabelled = plain_words(note.text.partition(": ")[2] or note.text)
        return not (len(unlabelled) > 40 and unlabelled in self._told) and self._tell(note.words)

    def _status(self) -> str:
        """As written, if that says more than the status does, and with the lines it runs on to."""
        written = "".join(one.text for one in standing(self.statements, "status")[:1])
        below = self.rest.get("", [])
        if len(written) > 60 and written[-1].isalpha() and below and ":" not in below[0].text[:20]:
            written += f" {below.pop(0).text}"
        return written

    def _goal(self) -> str:
        """What the thread is for: its Goal, or else the start of its context, which it takes."""
        thread, rest = self.thread, self.rest
        goals = standing(self.statements, "goal")
        for first in self.statements[:1] if not goals else ():
            if first.entry and "context" in first.attributes:
                goals = [
                    one
                    for one in (first, *replacements(first, self.statements))
                    if one.stands and not one.is_bookkeeping
                ]
        text = " ".join(one.text for one in goals)
        for name in sorted(rest, key=lambda name: not name.lower().startswith(_OPENINGS)):
            note = rest[name][0] if rest[name] else None
            if not text and note and "code" not in note.attributes and ":" not in note.text[:20]:
                text = rest[name].pop(0).text
        repeats = (thread.title, thread.wait.why if thread.wait else None)
        return "" if text in repeats else text


def command_name(statement: Statement) -> str:
    """The id to give to `--done` or `--answers`. Empty for any other kind."""
    if statement.kind == "question":
        name: str = statement.attributes.get("question", statement.id if statement.entry else "")
        return name
    return statement.id if statement.kind == "next" else ""


def _by_section(statements: list[Statement]) -> dict[str, list[Statement]]:
    """Dated updates come last, the newest first."""
    sections: dict[str, list[Statement]] = {}
    for one in statements:
        if one.kind == "note" and one.stands and not one.entry and "section" in one.attributes:
            sections.setdefault(one.attributes["section"], []).append(one)
    return dict(sorted(sections.items(), key=lambda each: update_day(each[0]) or "~", reverse=True))

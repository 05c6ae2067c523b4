"""What a reader must know about one thread. Every briefing is a selection from this."""

from __future__ import annotations

from gitthreads.briefing.digest import real_entries
from gitthreads.briefing.excerpts import excerpt, gist, quoted
from gitthreads.citations.marks import Marks
from gitthreads.formats.traits import traits_of
from gitthreads.knowledge.prose.points import TypedPoints
from gitthreads.knowledge.standing import Disagreement, Standing
from gitthreads.model import Entry, Thread
from gitthreads.text import first_line, one_line, shell_word
from gitthreads.times import update_day

_OPENINGS = ("context", "why", "purpose", "problem", "question", "what", "background", "summary")


class Point:
    """One thing to tell. `name` is what a command calls it; typed text has no `entry`."""

    def __init__(self, text: str, entry: Entry | None = None, name: str = "") -> None:
        self.text = text
        self.entry = entry
        self.name = name
        self.suffix = f" (id {name})" if name else ""
        self.key = " ".join(text.casefold().split()).rstrip(".")


class Brief:
    """Each list is in the order to read it in, and no text is in two of them.

    A closed thread has no steps or questions, since they are obsolete: `left_open` counts them.
    """

    def __init__(self, thread: Thread, marks: Marks | None = None) -> None:
        self.thread = thread
        self._marks = marks
        self.name = one_line(shell_word(thread.id))
        self.typed = typed = TypedPoints(thread)
        self.standing = standing = Standing(thread)
        self._told: set[str] = set()
        self.disagreements = standing.disagreements
        self._disputed = standing.disputed
        verdicts = typed.of.get("verdict", [])
        self.verdict = self._new(self._resolution(verdicts))
        self.constraints = self._points(standing.constraints, "constraint")
        superseded = (thread.status_as_written or "").lower().startswith("superseded")
        lasting = () if superseded else typed.lasting
        self.lasting = [one for one in self.constraints if one.entry or one.text in lasting]
        asked = {first_line(e.content): e for e in thread.entries if e.type == "question"}
        fuller = {text: f"{text} — {detail}" for text, detail in typed.details.items()}
        unanswered = (question for question in thread.questions if question.open)
        questions = self._new(
            [Point(fuller.get(q.text, q.text), asked.get(q.text), q.id) for q in unanswered]
        )
        steps = self._points(standing.next_steps, "step")
        self.left_open = (0, 0) if thread.active else (len(steps), len(questions))
        self.steps = steps if thread.active else []
        self.questions = questions + self._points([], "question") if thread.active else []
        self.blockers = self._points([], "blocker") if thread.active else []
        self.decisions = self._points(standing.decisions[::-1], "decision")
        self.dead_ends = self._points(standing.dead_ends[::-1], "dead-end")
        self.findings = self._points(standing.findings[::-1], "")
        self.status = self._status()
        self.goal = self._goal()
        if self.status and self.goal.startswith(self.status):
            self.status = ""
        self._new([Point(self.goal), Point(self.status)])
        # Dated updates come last, the newest first.
        names = sorted(typed.rest, key=lambda name: update_day(name) or "~", reverse=True)
        self.rest = {
            name: [item for item in typed.rest[name] if self._is_new(item.text)] for name in names
        }

    def say(self, point: Point, limit: int) -> str:
        """The point on one line. A constraint that was recorded as one is never shortened."""
        entry = point.entry
        number = entry.number if entry else None
        stale = self._marks.of(self.thread.path, number, point.text) if self._marks else ""
        if entry is None:
            return excerpt(point.text, limit) + stale
        whole = self.standing.kind_of(entry) == "constraint"
        text = quoted(point.text) if whole else excerpt(point.text, limit)
        return text + stale + self.mark(entry)

    def mark(self, entry: Entry) -> str:
        """What follows an entry wherever a briefing quotes it."""
        return " [disputed]" if entry.number in self._disputed and self._is_binding(entry) else ""

    def disagreement(self, one: Disagreement, limit: int) -> str:
        about = f' "{excerpt(one.subject.content, 100)}"' if one.subject else " one question"
        sides = " / ".join(
            f"{self.say(Point(side.content, side), limit)}"
            f" (entry {side.number}, {quoted(side.author, 40)})"
            for side in one.sides
        )
        return f"different {one.kind} {'to' if one.kind == 'answers' else 'of'}{about}: {sides}"

    def latest(self, count: int) -> list[Point]:
        """Of the last entries, those that no list above holds and nothing has replaced."""
        standing, thread = self.standing, self.thread
        entries = real_entries(thread)[1 if traits_of(thread).context_is_first_entry else 0 :]
        points = [
            Point(entry.content, entry)
            for entry in entries[-count:]
            if not standing.is_corrected(entry)
            and standing.kind_of(entry) not in ("next", "question")
            and entry.number not in self._disputed
        ]
        return [point for point in points if point.key not in self._told]

    def _is_binding(self, entry: Entry) -> bool:
        return self.standing.kind_of(entry) in ("constraint", "next")

    def _points(self, entries: list[Entry], typed_kind: str) -> list[Point]:
        points = [
            Point(entry.content, entry, entry.id if typed_kind == "step" else "")
            for entry in entries
            if entry.number not in self._disputed or self._is_binding(entry)
        ]
        return self._new([*points, *map(Point, self.typed.of.get(typed_kind, []))])

    def _new(self, points: list[Point]) -> list[Point]:
        new = []
        for point in points:
            if point.key not in self._told:
                self._told.add(point.key)
                new.append(point)
        return new

    def _is_new(self, text: str) -> bool:
        """A header such as `Context: …` may have been told already, without its label."""
        unlabelled = Point(text.partition(": ")[2] or text).key
        return not (len(unlabelled) > 40 and unlabelled in self._told) and bool(
            self._new([Point(text)])
        )

    def _resolution(self, verdicts: list[str]) -> list[Point]:
        resolution = self.thread.resolution
        entry = next((e for e in reversed(self.thread.entries) if e.content == resolution), None)
        written = (
            [Point(resolution if entry else gist(resolution, 2000), entry)] if resolution else []
        )
        return [*written, *map(Point, verdicts)]

    def _status(self) -> str:
        """As written, if that says more than the status does, and with the lines it runs on to."""
        written = (self.thread.status_as_written or "").replace("**", "")
        below = self.typed.rest.get("", [])
        if len(written) > 60 and written[-1].isalpha() and below and ":" not in below[0].text[:20]:
            written += f" {below.pop(0).text}"
        return "" if written.lower() in (self.thread.status, "closed") else written

    def _goal(self) -> str:
        """What the thread is for: its Goal, or else the start of its context, which it takes."""
        thread, rest = self.thread, self.typed.rest
        text = " ".join(dict.fromkeys(self.typed.of.get("goal", [])))
        if not text and traits_of(thread).context_is_first_entry:
            text = thread.context
        for name in sorted(rest, key=lambda name: not name.lower().startswith(_OPENINGS)):
            first = rest[name][0] if rest[name] else None
            if not text and first and not first.is_code and ":" not in first.text[:20]:
                text = rest[name].pop(0).text
        repeats = (thread.title, thread.wait.why if thread.wait else None)
        return "" if text in repeats else text

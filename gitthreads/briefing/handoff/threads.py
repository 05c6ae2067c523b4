"""What the handoff may say about the threads, as lines in the order in which they earn a place."""

from dataclasses import replace
from itertools import islice, zip_longest

from gitthreads.briefing.brief import Brief
from gitthreads.briefing.budget import Line, lines_of, once_each
from gitthreads.briefing.digest import size_of, wait_state
from gitthreads.briefing.excerpts import excerpt
from gitthreads.briefing.overview import Overview
from gitthreads.knowledge.statement import Statement
from gitthreads.model import Summary
from gitthreads.rules.rulebook import read_rulebook
from gitthreads.text import one_line, plural, shell_word
from gitthreads.times import update_day

CONSTRAINTS = "Constraints and Invariants"
CLOSED = "closed"
ACTIONS = "First 3 Actions"
# The order within a thread's block. One line with the kind NAMED only makes the thread appear.
_KINDS = (
    *("Goal", "About", "Status as written", "Verdict", "Blocked by", "Next", "Open question"),
    *("Disagreement", "Decision", "Dead end", "Finding", "Last entry", "Entry", "Duplicates"),
)
NAMED = "named"
_LINE = 240
# How many of each kind a thread gets before any thread gets more.
_SHARE = 3


class ThreadLines:
    """`urgent` comes before the review rules, `main` after them, and `spare` if room is left."""

    def __init__(
        self, overview: Overview, verdicts: dict[str, str], budget: int, detail: bool
    ) -> None:
        self._overview = overview
        self._verdicts = verdicts
        pressing = [t for t in overview.ranked if t.wait and self._presses(t)]
        pressing.sort(key=lambda thread: not (thread.wait and thread.wait.overdue))
        named = {thread.path for thread in pressing}
        others = [thread for thread in overview.ranked if thread.path not in named]
        read = min(max(budget // 750, 3), 100)
        work = overview.by_urgency([*overview.paused, *others[:read]])
        self.order: list[Summary] = [*pressing, *work, *others[read:]]
        current = [t for t in [*work, *pressing[:3]] if t.path not in overview.superseded_by]
        self.briefs = briefs = list(map(overview.brief, current[: read + 6]))
        closed = list(map(overview.brief, overview.recently_closed(3)))
        first, more = self._constraints(briefs, read * 3)
        actions = self._actions(pressing, briefs)
        self.urgent = once_each([*first, *map(self._naming, pressing), *actions])
        self.urgent += map(self._naming, work[:_SHARE])
        main = [self._naming(thread) for thread in work[_SHARE:]]
        main += [line for brief in briefs for line in self._about(brief)]
        main += more
        spare = []
        for kind, attribute in (
            ("Blocked by", "blockers"),
            ("Next", "steps"),
            ("Open question", "questions"),
            ("Disagreement", ""),
            ("Decision", "decisions"),
            ("Dead end", "dead_ends"),
        ):
            for brief in briefs:
                lines = self._of_kind(brief, kind, attribute)
                share = _SHARE * (
                    2 if lines and lines[0].statement and lines[0].statement.entry else 1
                )
                main += lines[:share]
                spare += lines[share:]
        main += [self._closed(brief) for brief in closed]
        main += [line for brief in briefs for line in self._latest(brief, detail)]
        main += map(self._naming, others[read : read + 10])
        spare += [line for b in briefs for line in _lines(b, "Finding", b.findings[:_SHARE])]
        spare += map(self._naming, others[read + 10 : budget // 60])
        self.main = once_each([*self.urgent, *main])[len(self.urgent) :]
        before = [*self.urgent, *self.main]
        self.spare = once_each([*before, *spare])[len(before) :]

    def block(self, thread: Summary, lines: list[Line], actions: list[Line]) -> list[str]:
        order = {kind: at for at, kind in enumerate(_KINDS)}
        lines = sorted(lines, key=lambda line: order.get(line.kind, len(order)))
        said = [line.statement for line in (*lines, *actions)]
        brief = self._overview.brief(thread)
        # Its first steps are under the actions.
        labels = {"Next": "Later"} if any(line.brief is brief for line in actions) else {}
        text = self._heading(thread)
        text += [f"- {labels.get(line.kind, line.kind)}: {line.text}" for line in lines]
        lists = {
            "next step": brief.steps,
            "open question": brief.questions,
            "decision": brief.decisions,
            "dead end": brief.dead_ends,
        }
        keys = {one.words for one in said if one}
        counts = {noun: sum(p.words not in keys for p in points) for noun, points in lists.items()}
        if left := ", ".join(plural(count, noun) for noun, count in counts.items() if count):
            text.append(f"- Not shown: {left}")
        return text

    def _heading(self, thread: Summary) -> list[str]:
        kind = thread.label or f"{thread.status}, {size_of(thread)}".removesuffix(", 0 entries")
        caveat = self._overview.caveat(thread)
        lines = [
            f"### {one_line(thread.id)}: {one_line(thread.title, 120)}",
            f"{kind}, last active {thread.last_active_on or 'unknown'}{caveat}",
        ]
        if thread.wait:
            lines.append(f"- Waiting ({self._wait_facts(thread)}){_why(thread)}")
        return lines

    def _wait_facts(self, thread: Summary) -> str:
        owner = thread.wait and thread.wait.owner
        owned = f", owner {one_line(owner, 40)}" if owner and owner != "unknown" else ""
        return wait_state(thread, self._verdicts.get(thread.id)) + owned

    def _presses(self, thread: Summary) -> bool:
        """Overdue, or checked and found to be no longer waiting."""
        overdue = bool(thread.wait and thread.wait.overdue)
        return overdue or self._verdicts.get(thread.id, "waiting") != "waiting"

    def _naming(self, thread: Summary) -> Line:
        state = self._wait_facts(thread) if thread.wait else thread.last_active_on or "undated"
        facts = f"{thread.status}; {state}{self._overview.caveat(thread)}"
        text = f"- {one_line(thread.id)}: {one_line(thread.title, 60)} ({facts}){_why(thread)}"
        return Line(thread.path, NAMED, text)

    def _constraints(self, briefs: list[Brief], count: int) -> tuple[list[Line], list[Line]]:
        """First the recorded ones and each thread's share of the typed ones; then the others."""
        others = list(islice(self._overview.constrained({b.thread.path for b in briefs}), count))
        binding = read_rulebook(self._overview.index).ids
        recorded, typed, more = [], [], []
        for brief in (*briefs, *others):
            entries = [one for one in brief.constraints if one.entry]
            found = brief.constraints[len(entries) :]
            first = [one for one in found if brief in briefs or one.is_rule][:_SHARE]
            recorded += _constraint_lines(brief, entries, binding)
            typed += _constraint_lines(brief, first, binding)
            more += _constraint_lines(brief, [one for one in found if one not in first], binding)
        read = {brief.thread.path for brief in (*briefs, *others)}
        self.constraints = len(once_each([*recorded, *typed, *more]))
        self.constraints += self._overview.constraints_outside(read)
        return [*recorded, *typed], more

    def _actions(self, pressing: list[Summary], briefs: list[Brief]) -> list[Line]:
        """Threads of equal urgency take turns, and a question stands in where no step is left."""
        actions = []
        for thread in pressing[: 2 if any(brief.steps for brief in briefs) else 3]:
            name = one_line(shell_word(thread.id))
            text = f"Run `gitthreads check {name}` to look into its wait."
            if self._verdicts.get(thread.id) == "met":
                text = f"Run `gitthreads resume {name}` to act on its met wait."
            actions.append(Line(ACTIONS, "", text))
        for urgency in range(3):
            group = [brief for brief in briefs if self._overview.urgency(brief.thread) == urgency]
            for turn in zip_longest(*(self._as_actions(b, "", b.steps) for b in group)):
                actions += filter(None, turn)
            for brief in group if urgency else ():
                actions += self._as_actions(brief, "Settle: ", brief.questions[:1])
        for brief in briefs:
            actions += self._as_actions(brief, "Settle: ", brief.questions)
        return once_each(actions)[:3]

    def _as_actions(self, brief: Brief, verb: str, statements: list[Statement]) -> list[Line]:
        thread = brief.thread
        source = one_line(thread.id)
        if self._overview.is_dormant(thread):
            source += f", as of {thread.last_active_on}"
        if brief.constraints:  # a step may be one that a constraint puts off
            source += "; mind its constraints"
        lines = _lines(brief, "", statements[:3], ACTIONS)
        return [replace(line, text=f"{verb}{line.text} (from {source})") for line in lines]

    def _about(self, brief: Brief) -> list[Line]:
        facts = {
            "Goal" if brief.has_goal else "About": excerpt(brief.goal, _LINE),
            "Status as written": excerpt(brief.status, 280),
            "Duplicates": one_line(", ".join(brief.duplicates)),
        }
        lines = [Line(brief.thread.path, kind, text) for kind, text in facts.items() if text]
        return lines + _lines(brief, "Verdict", brief.verdict[:1])

    def _of_kind(self, brief: Brief, kind: str, attribute: str) -> list[Line]:
        if attribute:
            return _lines(brief, kind, getattr(brief, attribute)[:200])
        texts = (brief.disagreement(one, 160) for one in brief.disagreements)
        return [Line(brief.thread.path, kind, text) for text in texts]

    def _latest(self, brief: Brief, detail: bool) -> list[Line]:
        points = brief.latest(3 if detail else 1)
        lines = _lines(brief, "Last entry", points[-1:]) + _lines(brief, "Entry", points[:-1])
        rest = [(name, items[0]) for name, items in brief.rest.items() if items]
        shown = [
            (name or "Note", item) for name, item in rest if item.attributes.get("topic") == "state"
        ]
        shown += [(name, item) for name, item in rest if "topic" not in item.attributes and name]
        shown.sort(key=lambda pair: not update_day(pair[0]))
        return lines + [
            Line(brief.thread.path, one_line(name, 60), excerpt(item.text, 160))
            for name, item in shown[: 3 if detail else 1]
            if "code" not in item.attributes
        ]

    def _closed(self, brief: Brief) -> Line:
        thread = brief.thread
        verdict = " ".join(brief.say(point, 200) for point in brief.verdict[:1])
        text = f"- {one_line(thread.id)} ({thread.last_active_on}): "
        return Line(CLOSED, "", text + (verdict or one_line(thread.title, 80)))


def _why(thread: Summary) -> str:
    why = thread.wait and thread.wait.why
    return f": {excerpt(why, 160)}" if why else ""


def _constraint_lines(
    brief: Brief, constraints: list[Statement], binding: set[tuple[str, str]]
) -> list[Line]:
    source = f"{one_line(brief.thread.id)}{'' if brief.thread.active else ' (closed)'}:"
    lines = []
    for one in constraints:
        binds = (one.path, one.id.split()[0]) in binding
        lines += _lines(brief, f"{'Rules from' if binds else 'From'} {source}", [one], CONSTRAINTS)
    return lines


def _lines(brief: Brief, kind: str, statements: list[Statement], place: str = "") -> list[Line]:
    return lines_of(brief, kind, statements, _LINE, place)

"""What a session should know as it starts. No predicate is run."""

from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import islice

from gitthreads.briefing.brief import Brief
from gitthreads.briefing.budget import Line, lines_of, most_that_fit, once_each
from gitthreads.briefing.digest import age_of, overdue_first, title_adds_to_id, wait_state
from gitthreads.briefing.excerpts import excerpt
from gitthreads.briefing.overview import Overview
from gitthreads.briefing.rule_list import RuleList, notes_on_rules
from gitthreads.errors import GitthreadsError
from gitthreads.formats.traits import traits_of
from gitthreads.git.process import Process
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.time_limit import TimeLimit
from gitthreads.knowledge.statement import Statement
from gitthreads.model import Summary
from gitthreads.sources.found import found_in
from gitthreads.sources.others import WITH_RULES, linked
from gitthreads.sources.work_tree import FOUND_IN_HOOK
from gitthreads.store import paths
from gitthreads.store.ledger_location import has_ledger, ledger_path
from gitthreads.store.links import read_links
from gitthreads.store.packages import packages_notice, search_early
from gitthreads.store.sparse import hidden_notice
from gitthreads.text import DATA_LABEL, one_line, plural, shell_word
from gitthreads.threads.elsewhere.worktrees import only_in_other_worktrees
from gitthreads.threads.store import ThreadStore

# In characters. This text enters every session; the rules have a budget of their own.
_BUDGET = 2300
_NAMES_BUDGET = 1100
_THREADS = 10
_WAITS = 5
_DETAILED = 3
_OTHERS_READ = 8
_LINE = 220
_KINDS = (
    "Constraint",
    "Next",
    "Blocked by",
    "Disagreement",
    "Open question",
    "Decision",
    "Dead end",
    "Verdict",
    "Status",
    "Last entry",
    "About",
)


class Surface:
    """`str()` is the text. It is empty, and the object false, when nothing needs saying."""

    def __init__(self, store: ThreadStore) -> None:
        quiet = ThreadStore(store.repository, lambda _: None)
        quiet.progress = store.progress
        search = search_early(store.repository)
        self._overview = Overview(quiet, *WITH_RULES, marks_seconds=0.4)  # a hook waits for this
        self.threads = self._overview.threads
        self.problems = self._overview.problems
        self.rules = RuleList(self._overview)
        self._notes = _notes(self._overview, search)
        self._notes += notes_on_rules(self._overview, self.rules.book)
        self._details = _Details(self._overview, self.rules.rules)

    def __bool__(self) -> bool:
        return bool(str(self))

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.rules.within()[0], self._render(self._shown)]))

    @property
    def unlabelled(self) -> str:
        """Without the rules. For a hook, which puts the label before all that it quotes."""
        return self._render(self._shown, label="")

    def to_json(self) -> dict[str, object]:
        return {
            "text": str(self),
            "threads": [thread.to_json() for thread in self.threads],
            "problems": [problem.to_json() for problem in self.problems],
        }

    @cached_property
    def _shown(self) -> list[Line]:
        return most_that_fit(self._details.lines, lambda some: len(self._render(some)) <= _BUDGET)

    @cached_property
    def _frame(self) -> tuple[list[str], list[str]]:
        """The line of active threads, and those on waits. Long names leave room for fewer."""
        waits = overdue_first([thread for thread in self._overview.ranked if thread.wait])
        for threads_named, waits_named, why_length in (
            (_THREADS, _WAITS, 100),
            (_THREADS, _WAITS, 50),
            (7, _WAITS, 50),
            (5, 3, 50),
            (3, 2, 40),
            (1, 1, 40),
        ):
            names = _active_line(self._overview, threads_named)
            waiting = _wait_lines(waits, waits_named, why_length)
            if len("\n".join([*names, *waiting, *self._notes])) <= _NAMES_BUDGET:
                break
        return names, waiting

    def _render(self, shown: list[Line], label: str = DATA_LABEL) -> str:
        names, waiting = self._frame
        text = [*waiting, *self._details.render(shown)]
        return "\n".join([*names, *([label] if label and text else []), *text, *self._notes])


class _Details:
    """Lines on the few threads that matter most, and others' constraints, the weightiest first."""

    def __init__(self, overview: Overview, rules: list[Statement]) -> None:
        """A constraint that is among the `rules` is not repeated."""
        self._overview = overview
        ranked = sorted(overview.ranked[:_THREADS], key=_is_only_a_wait)[:_DETAILED]
        current = [thread for thread in ranked if thread.path not in overview.superseded_by]
        live = [thread for thread in current if not overview.is_dormant(thread)]
        self._paused = overview.paused[:_DETAILED]
        work = overview.by_urgency([*self._paused, *(live or current)])
        main = list(map(overview.brief, work))
        binding = {(rule.path, rule.id) for rule in rules if rule.kind == "constraint"}
        left = Counter(overview.constraint_counts()) - Counter(path for path, _ in binding)
        besides = {t.path for t in work} | (overview.constraint_counts().keys() - left.keys())
        others = list(islice(overview.constrained(besides), _OTHERS_READ))
        self._briefs = [*main, *others]

        def constraints(brief: Brief) -> list[Line]:
            unbound = (s for s in brief.constraints if (s.path, s.id.split()[0]) not in binding)
            return _lines(brief, "Constraint", list(unbound))

        own = list(map(constraints, main))
        recorded = [[line for line in lines if _is_entry(line)] for lines in own]
        typed = [[line for line in lines if not _is_entry(line)] for lines in own]
        elsewhere = _flat(list(map(constraints, others)))
        lasting = [line for line in elsewhere if line.statement and line.statement.is_rule]
        self._constraints = once_each([*_flat(recorded), *elsewhere, *_flat(typed)])
        self._unread = left.total() - sum(left[brief.thread.path] for brief in self._briefs)
        first = [*_flat(recorded), *lasting[:3], *_flat([lines[:2] for lines in typed])]
        leads = [line for brief in main for line in _lead(brief)]
        # However many constraints there are, the reader is told one thing to do.
        lines = [*leads[:1], *first, *leads[1:], *lasting[3:]]
        for brief in main:
            texts = [brief.disagreement(one, 100) for one in brief.disagreements[:2]]
            lines += [Line(brief.thread.path, "Disagreement", text, brief) for text in texts]
        lines += _flat([_lines(b, "Verdict", b.verdict[:1]) for b in main])
        lines += [_status(b) for b in main if len(b.status.split()) > 3]
        lines += _flat([_lines(b, "Blocked by", b.blockers[:1]) for b in main])
        lines += _flat([_lines(b, "Dead end", b.dead_ends[:2]) for b in main])
        lines += _flat([some[2:] for some in typed])
        lines += _flat([_lines(b, "Next", b.steps[1:2]) for b in main])
        self.lines = once_each([*lines, *elsewhere])

    def render(self, shown: list[Line]) -> list[str]:
        text = []
        for brief in self._briefs:
            own = [line for line in shown if line.brief is brief]
            if own or brief.thread.label:
                own.sort(key=lambda line: _KINDS.index(line.kind))
                text += [_title(brief), *(f"  {line.kind}: {line.text}" for line in own)]
        if more := self._overview.paused[len(self._paused) :]:
            names = _and_the_rest([one_line(work.path, 80) for work in more[:2]], len(more))
            text.append(f"More paused work: {names}.")
        told = sum(line.kind == "Constraint" for line in shown)
        if (left := len(self._constraints) + self._unread - told) > 0:
            where = "`gitthreads resume <name>`, or `gitthreads log --type constraint`"
            text.append(f"{plural(left, 'more constraint')}: {where}.")
        return text


def _is_entry(line: Line) -> bool:
    return bool(line.statement and line.statement.entry)


def _is_only_a_wait(thread: Summary) -> bool:
    """Its own line says all that there is."""
    return bool(thread.wait) and thread.entry_count <= traits_of(thread).context_is_first_entry


def _lines(brief: Brief, kind: str, statements: list[Statement]) -> list[Line]:
    return lines_of(brief, kind, statements, _LINE)


def _lead(brief: Brief) -> list[Line]:
    """The next step, or else the nearest thing to one that the thread has."""
    for kind, points in (
        ("Next", brief.steps),
        ("Open question", brief.questions),
        ("Verdict", brief.verdict),
        ("Last entry", brief.latest(1)),
        ("Decision", brief.decisions),
    ):
        if points:
            return _lines(brief, kind, points[:1])
    about = excerpt(brief.goal, _LINE)
    return [Line(brief.thread.path, "About", about, brief)] if about else []


def _status(brief: Brief) -> Line:
    return Line(brief.thread.path, "Status", excerpt(brief.status, 280), brief)


def _flat(groups: list[list[Line]]) -> list[Line]:
    return [line for group in groups for line in group]


def _title(brief: Brief) -> str:
    thread = brief.thread
    if thread.label:
        state = f"{thread.label}, {age_of(thread)}"
        return f'{one_line(thread.path)} "{one_line(thread.title, 80)}" ({state}):'
    title = f' "{one_line(thread.title, 80)}"' if title_adds_to_id(thread) else ""
    return f"{one_line(thread.id, 80)}{title}{'' if thread.active else ' (closed)'}:"


def _active_line(overview: Overview, count: int) -> list[str]:
    if not overview.ranked:
        return []
    names = [
        f"{one_line(thread.id, 80)} ({thread.status}, {age_of(thread)}{overview.caveat(thread)})"
        for thread in overview.ranked[:count]
    ]
    listed = _and_the_rest(names, len(overview.ranked))
    return [f"Active threads: {listed}. Resume one with `gitthreads resume <name>`."]


def _notes(overview: Overview, search: Process | None) -> list[str]:
    repository = overview.repository
    notes = []
    if problems := overview.problems:
        files = _and_the_rest([one_line(str(p), 150) for p in problems[:2]], len(problems))
        notes.append(f"Unreadable: {files}. Run `gitthreads doctor`.")
    notes += [f"Unreadable: {one_line(str(p), 150)}." for p in overview.unreadable_paused[:1]]
    if read := found_in(Index(repository, *FOUND_IN_HOOK, limit=TimeLimit(0.2))):
        places = _and_the_rest(list(map(str, read[:3])), len(read))
        notes.append(f"`gitthreads recall` and `why` also read {places}.")
    if links := [one_line(link.name) for link in read_links(repository) if not link.gone]:
        notes.append(f"Linked repositories: {_and_the_rest(links[:5], len(links))}.")
    for _, (_, cause, hint) in sorted(overview.index.failures(linked).items())[:2]:
        notes.append(one_line(f"Not read: {cause}" + f"; {hint}" * bool(hint), 200) + ".")
    if hidden := hidden_notice(repository):
        notes.append(f"Not shown: {hidden}.")
    try:
        notes += _uncommitted(overview) if overview.threads else []
        if packages := packages_notice(repository, search):
            notes.append(f"Not shown: {packages}.")
        if found := only_in_other_worktrees(repository):
            names = _and_the_rest([one_line(name, 60) for name, _ in found[:2]], len(found))
            notes.append(f"Only in other worktrees: {names}. See `gitthreads list --everywhere`.")
    except GitthreadsError as error:
        notes.append(f"Could not ask git: {one_line(str(error), 120)}")
    return notes + _on_the_ledger(repository)


def _on_the_ledger(repository: Repository) -> list[str]:
    with suppress(GitthreadsError):  # which is said below
        if not has_ledger(repository, ledger_path(repository)):
            return []
    from gitthreads.ledger.prompt import due_classes  # 4 ms of each session's start

    notes = []
    due, problem = due_classes(repository)
    if due:
        classes = _and_the_rest([f"{name} ({hits} hits)" for name, hits in due[:3]], len(due))
        notes.append(f"Due a rule: {classes}. See `gitthreads ledger due`.")
    if problem:
        notes.append(f"Unreadable ledger: {one_line(problem, 150)}")
    return notes


def _uncommitted(overview: Overview) -> list[str]:
    if overview.changed is None:
        why = one_line(overview.git_error or "", 120)
        return [f"Could not run git, so uncommitted threads are not counted: {why}"]
    states = [state for path, state in overview.changed.items() if paths.is_thread_path(path)]
    if ignored := states.count("!!"):
        return [f"Uncommitted: git ignores {plural(ignored, 'thread')}. Run `gitthreads init`."]
    if not states:
        return []
    return [f"Uncommitted changes in {plural(len(states), 'thread')}. Run `gitthreads commit`."]


def _wait_lines(waits: list[Summary], count: int, why_length: int) -> list[str]:
    lines = []
    for thread in waits[:count]:
        why = one_line((thread.wait and thread.wait.why) or thread.title, why_length)
        name = one_line(shell_word(thread.id), 80)
        lines.append(f"Waiting: {name}: {why} ({one_line(wait_state(thread), 100)})")
    if len(waits) > count:
        lines.append(f"And {plural(len(waits) - count, 'more wait')}: `gitthreads check`.")
    return lines


def _and_the_rest(names: list[str], total: int) -> str:
    return ", ".join(names) + (f", and {total - len(names)} more" if total > len(names) else "")

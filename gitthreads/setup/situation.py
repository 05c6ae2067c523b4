"""Where things stand in a repository, and what to do next, on one screen."""

from collections.abc import Iterator

from gitthreads.agents.adapters import WITH_HOOKS
from gitthreads.agents.install.survey import Survey
from gitthreads.audit.queue_line import queue_line
from gitthreads.briefing.digest import age_of
from gitthreads.briefing.overview import Overview
from gitthreads.index.index import Index
from gitthreads.index.time_limit import TimeLimit
from gitthreads.model import Summary
from gitthreads.rules.rulebook import read_rulebook
from gitthreads.sources import threads
from gitthreads.sources.found import found_in
from gitthreads.sources.others import WITH_RULES, YOURS
from gitthreads.sources.work_tree import FOUND_IN_HOOK
from gitthreads.store import paths
from gitthreads.text import one_line, plural, shell_word
from gitthreads.threads.store import ThreadStore

_THREADS = 4
_WIDTH = 79


def situation(store: ThreadStore) -> str:
    overview = Overview(store, *WITH_RULES)
    steps = (f"  `gitthreads {command}` {reason}" for command, reason in _next_steps(overview))
    return "\n".join([*_standing(overview), "", "What next:", *steps])


def _standing(overview: Overview) -> Iterator[str]:
    files = sum(len(overview.index.paths(source)) for source in (threads, *YOURS))
    active, total = overview.ranked, files - len(overview.problems)
    if active:
        others = f", and {total - len(active)} resolved" * (total > len(active))
        yield f"{plural(len(active), 'active thread')}{others}:"
    else:
        yield f"{plural(total, 'thread')}, and none is active." if total else "No threads yet."
    for thread in active[:_THREADS]:
        yield from _about(thread, overview)
    if rules := read_rulebook(overview.index).rules:
        checked = sum(bool(rule.statement.checks) for rule in rules)
        yield f"{plural(len(rules), 'rule')}, {checked} with a check: see `gitthreads rules`."
    if found := found_in(Index(overview.repository, *FOUND_IN_HOOK, limit=TimeLimit(1))):
        yield one_line(f"Also read: {', '.join(map(str, found))}.", _WIDTH)
    if queue := queue_line(overview.repository):
        yield queue


def _about(thread: Summary, overview: Overview) -> Iterator[str]:
    brief = overview.brief(thread)
    yield f"  {one_line(thread.id)} ({age_of(thread)}{overview.caveat(thread)})"
    for step in brief.steps[:1]:
        yield f"    {one_line(f'Next: {brief.say(step, _WIDTH)}', _WIDTH - 4)}"


def _next_steps(overview: Overview) -> Iterator[tuple[str, str]]:
    """The most urgent first."""
    if problems := overview.problems:
        yield "doctor", f"to mend {plural(len(problems), 'file')} that cannot be read"
    surveys = (Survey(agent, overview.repository) for agent in WITH_HOOKS)
    if not any(one.entries or one.plugin or one.has_hooks_script for one in surveys):
        yield "install", "to set up this repository and your coding agents"
    if overdue := sum(bool(one.wait and one.wait.overdue) for one in overview.ranked):
        yield "check", f"for {plural(overdue, 'wait')} past deadline"
    if changed := sum(map(paths.is_thread_path, overview.changed or ())):
        yield "commit", f"for uncommitted changes in {plural(changed, 'thread')}"
    if overview.ranked:
        yield f"resume {one_line(shell_word(overview.ranked[0].id))}", "to carry on"
    else:
        yield 'recall "QUESTION"', "to ask what the repository knows"
        yield 'open "TITLE"', "to start a thread on what you are doing"

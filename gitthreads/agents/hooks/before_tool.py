"""Before an edit or a shell command: find the rules and the reverts that bear on it."""

from collections.abc import Callable

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation, subject_of
from gitthreads.citations.reference import paths_in
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.time_limit import TimeLimit
from gitthreads.knowledge.patterns import in_scope
from gitthreads.knowledge.rule_terms import FORBID_COMMAND
from gitthreads.rules.rule import Rule
from gitthreads.rules.rulebook import is_in_use, read_rulebook
from gitthreads.sources import threads
from gitthreads.sources.history import History
from gitthreads.sources.history.lines import removed_from
from gitthreads.sources.others import WITH_RULES
from gitthreads.store import paths
from gitthreads.store.project import worktree_of
from gitthreads.system.shell_words import commands_run
from gitthreads.system.shell_writes import files_written

_HISTORY = History(in_hook=True)
_READING_SECONDS = 3


def refusal(repository: Repository, event: Event, notify: Callable[[str], None]) -> str:
    """Why the tool must not run, or nothing. `notify` is told what could not be checked."""
    shell = event.shell
    run = list(commands_run(shell.command, shell.folder)) if shell else []
    locations = [*(edit.path for edit in event.edits), *files_written(run, event.folder)]
    repository = worktree_of(repository, locations)
    if not (locations or shell) or not is_in_use(repository):
        return ""
    sources = (threads, _HISTORY) if event.edits else (threads,)
    index = Index(repository, *sources, *WITH_RULES, limit=TimeLimit(_READING_SECONDS))
    book = read_rulebook(index)
    if index.unread:
        notify(f"{len(index.unread):,} threads are not read yet")
    has_revert = any(index.facts(removed_from(edit.path)) for edit in event.edits)
    if not (book.rules or has_revert):
        return ""
    commands = [command for command, _ in run]
    if shell and not commands and any(FORBID_COMMAND in dict(s.checks) for s, _ in book.checked):
        notify("the command could not be split into simple commands")
    written = [path for path in paths_in(repository, locations) if not paths.is_ours(path)]
    conversation = Conversation(repository, event)
    untold = _untold(conversation, book.rules) if written else []
    checked = [
        rule
        for rule in book.checked
        if (commands and FORBID_COMMAND in dict(rule.statement.checks))
        or any(in_scope(rule.scope, path) for path in written)
    ]
    if not (checked or untold or has_revert):
        return ""
    from gitthreads.agents.hooks.judging import verdict  # 2 ms, which most calls can save

    return verdict(index, event, conversation, commands, written, checked, untold)


def _untold(conversation: Conversation, rules: list[Rule]) -> list[Rule]:
    """Those with a place and no check."""
    return [
        rule
        for rule in rules
        if (rule.scope or (rule.statement.citations and rule.statement.kind != "rule"))
        and not rule.statement.checks
        and not any(subject_of(rule.statement, how) in conversation for how in ("note", "rule"))
    ]

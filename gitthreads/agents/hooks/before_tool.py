"""Before an edit or a shell command: deny what breaks a rule, and hold what a rule is about."""

from collections.abc import Callable

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation, subject_of
from gitthreads.agents.hooks.framing import framed
from gitthreads.agents.hooks.touched import paths_in, planned_changes, worktree_of
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.time_limit import TimeLimit
from gitthreads.knowledge.patterns import in_scope
from gitthreads.knowledge.rule_terms import FORBID, FORBID_COMMAND
from gitthreads.rules.change import only_new
from gitthreads.rules.rule import Rule, Violation, described, violations
from gitthreads.rules.rulebook import is_enforced, is_in_use, read_rulebook
from gitthreads.rules.work import Work
from gitthreads.sources import threads
from gitthreads.sources.history import History
from gitthreads.sources.history.lines import removed_from
from gitthreads.sources.others import WITH_RULES
from gitthreads.store import paths
from gitthreads.system.shell_words import commands_run
from gitthreads.system.shell_writes import files_written

_HISTORY = History(in_hook=True)
_READING_SECONDS = 3
_GIT_SECONDS = 2
_DENIED = "gitthreads stopped this {}, which breaks a rule of this project:\n{}"
_ASK = "Keep the rule. If it should not hold here, ask the user; do not work around it."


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
    checked = [r for r in book.checked if commands or any(in_scope(r.scope, p) for p in written)]
    edits = event.edits if checked or untold or has_revert else ()
    changes = [one for one in planned_changes(repository, edits) if one.path in written]
    work = Work(only_new(changes), commands, written)
    if broken := list(violations(checked, work)):
        if not is_enforced(repository):
            return ""
        if broken := _confirmed(repository, checked, work, broken):
            what = "edit" if event.edits else "command"
            conversation.receipt(what, (one.rule for one in broken))
            text = _DENIED.format(what, described(broken))
            return framed("", rules=text, advice=_ASK)
    held = []
    if untold:
        from gitthreads.agents.hooks.hold import hold  # citations are a fifth of the hook's time

        held.append(hold(index, conversation, untold, written, changes))
    if has_revert:
        from gitthreads.agents.hooks.hold_redoing import hold_redoing  # few files have one

        held.append(hold_redoing(index, conversation, changes))
    return "\n".join(filter(None, held))


def _confirmed(
    repository: Repository, rules: list[Rule], work: Work, broken: list[Violation]
) -> list[Violation]:
    """As `lint` will see it: an ignored file is no part of it, and a line may be half moved."""
    if all(one.check[0] != FORBID for one in broken):
        return broken
    # Only a denial needs git.
    from gitthreads.git.refs import resolve_commit
    from gitthreads.git.timed import TimedGit
    from gitthreads.git.work_tree.status import is_ignored
    from gitthreads.rules.diffs import of_tracked

    head = resolve_commit(repository, "HEAD")
    earlier = of_tracked(TimedGit(repository, _GIT_SECONDS), head) if head else []
    suspects = {one.path for one in broken}
    shared = [c for c in work.changes if c.path in suspects and not is_ignored(repository, c.path)]
    changes = only_new([one._replace(removed=[]) for one in shared], earlier)
    return list(violations(rules, work._replace(changes=changes)))


def _untold(conversation: Conversation, rules: list[Rule]) -> list[Rule]:
    """Those with a place and no check."""
    return [
        rule
        for rule in rules
        if (rule.scope or (rule.statement.citations and rule.statement.kind != "rule"))
        and not rule.statement.checks
        and not any(subject_of(rule.statement, how) in conversation for how in ("note", "rule"))
    ]

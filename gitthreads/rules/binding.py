"""Which rules bind: those on the default branch, and those written in this clone."""

import os
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

from gitthreads.errors import FileError, GitthreadsError, UsageError
from gitthreads.git.changes import IN_WORK_TREE, changed_blobs
from gitthreads.git.refs import resolve_commit, short_ref
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.knowledge.redaction import redacted_rules
from gitthreads.knowledge.rule_terms import TERM_NAMES
from gitthreads.knowledge.statement import Statement
from gitthreads.ledger.file.grammar import parse
from gitthreads.ledger.file.storage import read_ledger, read_ledger_at
from gitthreads.ledger.statements import rules_in
from gitthreads.rules.rule import Rule, Rulebook, Trouble, origin_of
from gitthreads.secrets import REDACTED
from gitthreads.sources import threads
from gitthreads.sources.thread_record import statements_in
from gitthreads.store.fragments import folder as fragments
from gitthreads.store.ledger_location import ledger_path
from gitthreads.store.own_rules import mark_of, note_as_own, own_marks
from gitthreads.store.packages import every_folder
from gitthreads.text import one_line
from gitthreads.threads.elsewhere.committed import read_versions, thread_versions

NOT_CHECKED = "is not checked"


def find_binding(index: Index, ref: str | None) -> Rulebook:
    """A rule that is on `ref` binds until a commit of this branch withdraws or redacts it."""
    repository, troubles = index.repository, list[Trouble]()
    head = resolve_commit(repository, "HEAD")
    folders = every_folder(repository)
    said = index.statements(index.facts("rules", threads))
    here = [one._replace(elsewhere="") for one in said if one.is_rule and one.stands]
    changed = _changed_threads(repository, ref, IN_WORK_TREE, folders, here)
    # Only what the work tree has otherwise, or not at all, is read from the commits.
    same = index.paths(threads).keys() - changed
    landed = [one for one in here if one.path not in changed]
    landed += _rules_at(repository, ref, folders, same, troubles)
    committed = _rules_at(repository, head, folders, same, [])
    here += _ledger_rules(repository, None, troubles)

    known = {_key(one): one for one in landed}
    new = [one for one in here if one.stands and _is_new(one, known.get(_key(one)))]
    own = _own(repository, head, new, committed, folders)
    unlanded = [one for one in new if one not in own]
    redacted = {_key(was) for was, _ in redacted_rules(landed, committed)}
    withdrawn = redacted | {_key(one) for one in committed if not one.stands}
    withdrawn -= {_key(one) for one in here if one.stands}
    # Someone else's rewording does not bind, so the check stays with the words that do.
    reworded = {(one.scope, one.checks) for one in unlanded if one.checks}
    kept = [
        one._replace(text=REDACTED, markdown="") if _key(one) in redacted else one
        for one in landed
        if one.stands and (_key(one) not in withdrawn or (one.scope, one.checks) in reworded)
    ]
    disputes = {_key(one): one.disputes for one in here}
    kept = [one._replace(disputes=disputes.get(_key(one), one.disputes)) for one in kept]
    # What another thread has superseded is no longer advice, but only retiring ends a check.
    by, days = index.successors.of, {row[2]: row[3] for row in index.facts("constraints").values()}
    current = [
        one for one in (*kept, *own) if one.checks or not by(one.thread, days.get(one.thread))
    ]
    troubles += [(path, *cause) for path, cause in index.failures(threads).items()]
    return usable(current, troubles)._replace(unlanded=len(unlanded))


def _key(rule: Statement) -> tuple[str, str]:
    return rule.id, mark_of(rule)


def _is_new(rule: Statement, landed: Statement | None) -> bool:
    """So is one that was brought back since its retirement landed."""
    if landed is None:
        return True
    return landed.state == "lapsed" and rule.times_restored > landed.times_restored


def _changed_threads(
    repository: Repository, old: str | None, new: str, folders: Iterable[str], here: list[Statement]
) -> set[str]:
    """Which differ, of the threads in git and in `here`. A fragment counts for its thread."""
    named = {one.path for one in here}
    real = [_through_links(repository, folder) for folder in folders]
    changed = changed_blobs(repository, old, new, [*filter(None, real), fragments.FOLDER])
    linked = (path for path in named if _through_links(repository, path) in changed)
    keys = {fragments.key_in(path) for path in changed if fragments.is_fragment_path(path)}
    in_git = changed_blobs(repository, None, old, list(folders)) if keys and old else {}
    with_fragments = (path for path in (*named, *in_git) if fragments.key_of(path) in keys)
    return {*changed, *linked, *with_fragments, *(() if old else named)}


def _through_links(repository: Repository, path: str) -> str:
    """Empty if it is outside the work tree."""
    real = os.path.relpath(os.path.realpath(repository.path(path)), repository.root)
    return "" if real.startswith("../") else real


def _rules_at(
    repository: Repository,
    revision: str | None,
    folders: Iterable[str],
    besides: Collection[str],
    troubles: list[Trouble],
) -> list[Statement]:
    """Those that are withdrawn too."""
    if revision is None:
        return []
    versions = thread_versions(repository, [revision], *folders)
    found = _ledger_rules(repository, revision, troubles)
    wanted = [version for version in versions if version[0][0] not in besides]
    for version, document in read_versions(repository, wanted).items():
        if isinstance(document, FileError):
            troubles.append(_trouble(f"{short_ref(revision)}:{version[0][0]}", document))
        else:
            found += [one for one in statements_in(repository, document.thread) if one.is_rule]
    return found


def _ledger_rules(
    repository: Repository, revision: str | None, troubles: list[Trouble]
) -> list[Statement]:
    """Those of a commit, or of the work tree."""
    path = ledger_path(repository)
    try:
        data = (
            read_ledger_at(repository, revision, path)
            if revision
            else read_ledger(repository, path)
        )
        return rules_in(parse(data, path), path) if data else []
    except GitthreadsError as error:
        troubles.append(_trouble(f"{short_ref(revision)}:{path}" if revision else path, error))
        return []


def _own(
    repository: Repository,
    head: str | None,
    new: list[Statement],
    committed: list[Statement],
    folders: Iterable[str],
) -> list[Statement]:
    """What git has neither committed nor staged was written here, by hand or in a sandbox."""
    marks = own_marks(repository) if new else set()
    in_git = marks | {mark_of(one) for one in committed if one.stands}
    if fresh := [one for one in new if mark_of(one) not in in_git]:
        ledger = ledger_path(repository)
        under = [*folders, *[ledger] * (not os.path.isabs(ledger))]
        staged = _changed_threads(repository, head, "--cached", under, fresh) if head else set()
        if any(path.endswith(".txt") and not fragments.is_thread_fragment(path) for path in staged):
            staged.add(ledger)
        typed = [
            one
            for one in fresh
            if one.path not in staged and _through_links(repository, one.path) in (one.path, "")
        ]
        note_as_own(repository, typed)
        marks |= set(map(mark_of, typed))
    return [one for one in new if mark_of(one) in marks]


def usable(statements: list[Statement], known: Iterable[Trouble] = ()) -> Rulebook:
    """Each once. One with a bad glob or pattern keeps only its words."""
    rules, troubles = [], [*known]
    same = {(mark_of(s), s.id if s.kind == "rule" else s.citations): s for s in statements}
    for one in same.values():
        troubles += _misspelt(one)
        try:
            rules.append(Rule.of(one))
        except UsageError as error:
            cause = f"{origin_of(one)} {NOT_CHECKED}: {error.message}"
            troubles.append((one.path, None, cause, f"correct or retire it; {error.hint}"))
            rules.append(Rule(one._replace(scope=(), checks=()), []))
    return Rulebook(rules, 0, troubles)


def _misspelt(rule: Statement) -> Iterator[Trouble]:
    for key in sorted(rule.attributes.keys() - {"retires"}):
        name = key.rstrip("0123456789")
        if (meant := get_close_matches(name.lower(), TERM_NAMES, 1, 0.8)) and meant != [name]:
            cause = f"`{one_line(key)}` in {origin_of(rule)} {NOT_CHECKED}: no such attribute"
            yield rule.path, None, cause, f"write `{meant[0]}`"


def _trouble(path: str, error: GitthreadsError) -> Trouble:
    return path, error.line, error.message, error.hint

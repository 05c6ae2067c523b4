"""Deriving the state of many citations at once, with a few git processes in all."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial

from gitthreads.citations.baselines import UNCOMMITTED, find_baselines
from gitthreads.citations.causes import find_causes
from gitthreads.citations.citation import CHANGED, CURRENT, GONE, UNKNOWN, Citation
from gitthreads.citations.fingerprint import Code
from gitthreads.citations.locator import Locator
from gitthreads.citations.moves import Moves
from gitthreads.citations.reference import covers, is_folder, on_disk
from gitthreads.errors import FileError, GitError
from gitthreads.git.process import literal
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.knowledge.statement import BINDING, Reference, Span, Statement
from gitthreads.text import UNMERGED


def citations_of(repository: Repository, statements: Iterable[Statement]) -> list[Citation]:
    """What those that stand cite, each with its state."""
    locator = Locator(TimedGit(repository))
    return with_states(locator, located(locator, statements))


def by_importance(citations: list[Citation], asked: Sequence[str]) -> list[Citation]:
    """Constraints and decisions first; then the nearest to what was asked, then the newest."""

    def importance(citation: Citation) -> tuple[int, bool, bool, bool]:
        rank = 10 if citation.superseded_by else citation.statement.rank
        is_above = not any(covers(path, citation.path) for path in asked)
        rank = 10 if is_above and rank > BINDING else rank
        return rank, is_above, bool(citation.origin or citation.store), citation.state == GONE

    newest = sorted(citations, key=lambda one: (one.date or "", one.entry or 0), reverse=True)
    return sorted(newest, key=importance)


def located(locator: Locator, statements: Iterable[Statement], *asked: str) -> list[Citation]:
    """The standing citations that name a file, or a path `asked`, as yet without a state."""
    statements = [one for one in statements if one.stands and one.citations]
    fingerprints: dict[str, list[str]] = {}
    for reference in (each for one in statements for each in one.citations if each.fingerprint):
        fingerprints.setdefault(reference.name, []).append(reference.fingerprint)
    found = []
    for statement in statements:
        places: dict[tuple[str, Span | None], Reference] = {}
        for reference in statement.citations:
            name = reference.name
            path = locator.find(name, fingerprints.get(name, ()))
            if path or reference.fingerprint or name in asked:
                places.setdefault((path or name, reference.lines), reference)
        with_lines = {path for path, lines in places if lines}
        found += [
            Citation(statement, reference, path)
            for (path, lines), reference in places.items()
            if lines or reference.fingerprint or path not in with_lines
        ]
    return found


def with_states(locator: Locator, citations: list[Citation]) -> list[Citation]:
    """Set each state, and follow changed lines to where they are now."""
    undecided = []
    for citation in citations:
        try:
            if not _judge_by_fingerprint(locator, citation):
                undecided.append(citation)
        except FileError:
            citation.state = UNKNOWN
    if undecided:
        with suppress(GitError):  # they keep the state that they have
            _judge_by_history(locator, undecided)
    if outdated := [one for one in citations if one.outdated]:
        with suppress(GitError):
            find_causes(locator, outdated)
    # A correction inherits no file that had gone by then.
    return [
        one for one in citations if one.outdated or one.state != GONE or not one.reference.inherited
    ]


def _set_state(citation: Citation, state: str) -> None:
    citation.state, citation.outdated = state, state in (CHANGED, GONE)


def _judge_by_fingerprint(locator: Locator, citation: Citation) -> bool:
    """True if history has nothing to add."""
    reference, path = citation.reference, citation.path
    if citation.thread.startswith(UNMERGED) and citation.store:
        # It cites its own branch's code, so a difference here does not mean that it is outdated.
        if reference.lines and reference.fingerprint and on_disk(locator.repository, path):
            citation.lines = locator.work_tree.code(path).find(
                reference.fingerprint, reference.lines
            )
            citation.state = CURRENT if citation.lines else UNKNOWN
        return True
    if not on_disk(locator.repository, path):
        never_seen = not reference.fingerprint and not locator.found.get(reference.name)
        if never_seen or reference.name in locator.unsure or locator.work_tree.leaves_out(path):
            return True
        citation.state, citation.outdated = GONE, bool(reference.fingerprint)
        return citation.outdated or bool(citation.origin)
    if citation.origin:  # a document or a commit does not say which code it saw
        return True
    if is_folder(path) or not reference.lines:
        _set_state(citation, CURRENT)  # it says where the statement applies, and no more
        return True
    if not reference.fingerprint:
        return False
    _compare(citation, reference.lines, locator.work_tree.code(path))
    return not citation.outdated


def _compare(citation: Citation, lines: Span, code: Code) -> None:
    fingerprint = citation.reference.fingerprint
    found = code.find(fingerprint, lines)
    citation.lines = found or code.guess(fingerprint, lines)
    is_current = found and code.is_nested_as(fingerprint, citation.path, found)
    _set_state(citation, CURRENT if is_current else CHANGED)


def _judge_by_history(locator: Locator, citations: list[Citation]) -> None:
    baselines = find_baselines(locator.history, [one.statement for one in citations])
    commits = {}
    for citation, baseline in zip(citations, baselines, strict=True):
        is_mention = not citation.reference.fingerprint
        if citation.store and is_mention:
            continue  # no commit says which code a private thread saw
        if baseline == UNCOMMITTED and is_mention and citation.state != GONE:
            _set_state(citation, CURRENT)  # the text is as new as the code
        elif baseline == UNCOMMITTED:
            commits[citation] = "HEAD"
        elif baseline:
            commits[citation] = baseline
    files = {one: commit for one, commit in commits.items() if not is_folder(one.path)}
    cut = []
    for citation, old in code_at(locator, files).items():
        with suppress(FileError):
            if was := _judge_file(locator, citation, old):
                cut.append((citation, old, was))
    had_folder = cache(partial(_had_folder, locator.git))
    for citation, commit in commits.items():
        if is_folder(citation.path):  # only one that has gone comes here
            citation.outdated = had_folder(commit, citation.reference.name)
    moves = Moves(locator)
    for citation, old, was in cut:
        if moved := moves.find(citation.path, commits[citation], old, was):
            citation.path, citation.lines = moved
            _set_state(citation, CURRENT)


def code_at(locator: Locator, commits: dict[Citation, str]) -> dict[Citation, Code]:
    """Each cited file as it was in its commit, under whatever name it had, if it was there."""

    def read(names: dict[Citation, list[str]]) -> dict[Citation, Code]:
        wanted = {one: [f"{commits[one]}:{path}" for path in names[one]] for one in names}
        blobs = locator.git.read_blobs([name for each in wanted.values() for name in each])
        codes = {name: Code(data) for name, data in blobs.items()}
        return {one: codes[name] for one in wanted for name in wanted[one][::-1] if name in codes}

    found = read({one: [one.path, one.reference.name] for one in commits})
    return found | read(
        {one: locator.former_paths(one.path) for one in commits if one not in found}
    )


def _judge_file(locator: Locator, citation: Citation, old: Code) -> Span | None:
    """Where the lines were in `old`, if they have changed."""
    reference = citation.reference
    if citation.state == GONE:
        citation.outdated = True
        return None
    code = locator.work_tree.code(citation.path)
    was = reference.lines
    if reference.fingerprint:
        was = old.find(reference.fingerprint, was)
    elif was and (fingerprint := old.with_nesting(citation.path, was)):
        citation.reference = reference._replace(fingerprint=fingerprint)
        _compare(citation, was, code)
    elif old.lines == code.lines:  # the line is blank, or past the end
        _set_state(citation, CURRENT)
    if not was or not citation.outdated:
        return None
    if not code.holds(citation.reference.fingerprint):  # else only their nesting changed
        if same := old.reformatted(citation.path, was, code):
            citation.lines = same
            _set_state(citation, CURRENT)
            return None
        citation.lines = None if old.was_deleted(was, code) else old.trace(was, code)
    return was


def _had_folder(git: TimedGit, commit: str, name: str) -> bool:
    return bool(git.ask("ls-tree", commit, "--", literal(name.rstrip("/"))).output)

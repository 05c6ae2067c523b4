"""The commits that bear on a question, or that explain some lines."""

import os
import re
from contextlib import suppress

from gitthreads.errors import FileError, GitError, Note
from gitthreads.git.clone import shallow_commits
from gitthreads.git.messages import FORMAT, LOG, Commit, parse, read_commits
from gitthreads.git.process import ask, literal
from gitthreads.git.repository import Repository, in_work_tree
from gitthreads.git.timed import TimedGit
from gitthreads.index.index import Index
from gitthreads.index.messages import Messages
from gitthreads.index.summaries import problems
from gitthreads.knowledge.statement import Reference, Span
from gitthreads.recall.ranking.question import QuestionTerms
from gitthreads.recall.ranking.rank import Ranking
from gitthreads.recall.ranking.vocabulary import EVERYDAY_WORDS
from gitthreads.sources import registry
from gitthreads.store.settings import Settings
from gitthreads.system.files import read_file
from gitthreads.text import one_line
from gitthreads.threads.store import ThreadStore

_SHOWN = 3
_TEXT_CHARACTERS = 400
_CANDIDATES = 30
_EVERYDAY = 0.4
# A long question needs no more weight than this.
_PLENTY = 2.0
_LINE_COMMITS = 30
_EXPLAINING = 5
_IGNORED = ".git-blame-ignore-revs"
_FIX = r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd])?|revert\w*|work ?around|regression)\b"
_FORMATTING = (
    r"(?i)^(?:style|lint\w*|format(?:ting)?(?= code| with|:|$))\b|\b(?:re-?format\w*|pyupgrade"
    r"|(?:run|apply) (?:black|prettier|\S*fmt|(?:\S+[- ])?format\w*)|whitespace cleanup|typos?)\b"
)


def commits_about(index: Index, question: QuestionTerms, besides: set[str]) -> list[Commit]:
    """The best first. History has some word of any question, so a commit needs half of them."""
    messages = Messages(index)

    def rank(_: object) -> tuple[Ranking, list[str]]:
        ranking = Ranking(messages, question)
        return ranking, [id for _, id in ranking.best(_CANDIDATES) if id not in besides]

    try:
        ranking, ids = index.query(rank, prepare=messages.prepare)
        commits = read_commits(TimedGit(index.repository), ids)
    except GitError:  # the source of history names it
        return []
    everyday = question.among(EVERYDAY_WORDS) if commits else set()
    weights = {t: ranking.rarity(t) * (_EVERYDAY if t in everyday else 1) for t in question.terms}
    read = question.read([f"{one.subject}\n{one.explanation[:4000]}" for one in commits])
    scores = [sum(weights[term] for term in set(words) - {""}) for words in read]
    needed = max(min(sum(weights.values()) * 0.51, _PLENTY), max(scores, default=0) * 0.7)
    ranked = sorted(
        zip(commits, scores, strict=True), key=lambda p: (-round(p[1], 3), not p[0].explanation)
    )
    return [commit for commit, score in ranked if score >= needed][:_SHOWN]


def commits_explaining(
    store: ThreadStore, places: list[Reference], besides: set[str]
) -> list[Commit]:
    """Those behind each of the places that has lines."""
    found: list[Commit] = []
    for place in dict.fromkeys(place for place in places if place.lines):
        try:
            if Settings(store.repository, in_hook=True).get("sources.history"):
                found += _commits_behind(store.repository, place)
        except GitError as error:
            if not history_gap(store.repository):  # which says more
                store.notify(f"the commits behind {place} were not read: {error.message}")
    return [commit for commit in dict.fromkeys(found) if commit.id not in besides]


def _commits_behind(repository: Repository, place: Reference) -> list[Commit]:
    """Fixes, reverts and commits with a body, newest first. Failing those, the last real change."""
    git = TimedGit(repository)
    if not place.lines or not (lines := _in_head(git, place.name, place.lines)):
        return []
    options = (f"{FORMAT}%x00", f"-n{_LINE_COMMITS}", "--no-ext-diff", "--no-textconv")
    fields = git.ask(*LOG, *options, f"-L{lines[0]},{lines[1]}:{place.name}").text.split("\0")
    # The first commit of a shallow clone seems to add every line.
    ignored = (*_ignored_revisions(repository), *shallow_commits(repository))
    changes = [
        commit
        for commit, patch in zip(map(parse, fields[1::2]), fields[2::2], strict=False)
        if not (commit.is_merge or commit.id.startswith(ignored) or _only_formats(commit, patch))
    ]
    explaining = [one for one in changes if one.explanation or re.search(_FIX, one.subject)]
    return explaining[:_EXPLAINING] or changes[:1]


def commit_text(commit: Commit) -> str:
    """Its subject and the start of its body, on one line."""
    said = (
        f"{commit.subject.rstrip('.')}. {commit.explanation}"
        if commit.explanation
        else commit.subject
    )
    return one_line(said, _TEXT_CHARACTERS)


def warn_of_gaps(store: ThreadStore, index: Index) -> None:
    """A document that cannot be read fails no command, since it is not gitthreads' own."""
    for problem in [one for source in registry.FOUND for one in problems(index, source)][:_SHOWN]:
        store.notify(f"not read: {problem}")
    if gap := history_gap(store.repository):
        store.notify(Note(gap))


def history_gap(repository: Repository) -> str | None:
    """What a shallow or partial clone lacks, and how to get it."""
    if shallow_commits(repository):
        return "this clone is shallow, so older commits are not read; run `git fetch --unshallow`"
    with suppress(OSError):
        if any(
            n.endswith(".promisor") for n in os.listdir(f"{repository.common_dir}/objects/pack")
        ):
            return (
                "this clone is partial, so the lines that old commits changed may be unknown; "
                "run `git fetch --refetch --no-filter`"
            )
    return None


def _in_head(git: TimedGit, path: str, lines: Span) -> Span | None:
    """Where the lines were before any change that is not committed."""
    try:
        data = git.ask("cat-file", "blob", f"HEAD:{path}").output
    except GitError:
        return None
    options = ("-U0", "--no-color", "--no-ext-diff", "--no-textconv")
    patch = git.ask("diff-index", *options, "HEAD", "--", literal(path)).text
    hunks = re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", patch)

    def before(line: int, is_last: bool) -> int:
        shift = 0
        for old, removed, new, added in ([int(part or 1) for part in hunk] for hunk in hunks):
            if added and new <= line < new + added:
                return old + max(removed - 1, 0) if is_last else old + (not removed)
            shift += removed - added if line > new else 0
        return line + shift

    count = data.count(b"\n") + (not data.endswith(b"\n") and bool(data))
    first, last = before(lines[0], False), min(before(lines[1], True), count)
    return (first, last) if 0 < first <= last else None


def _ignored_revisions(repository: Repository) -> list[str]:
    configured = ask(repository, "config", "--path", "--get-all", "blame.ignoreRevsFile").text
    found = []
    for name in {_IGNORED, *filter(None, configured.split("\n"))}:
        with suppress(FileError):
            location = name if os.path.isabs(name) else in_work_tree(repository, name)
            text = (read_file(location, 1 << 20) or b"").decode("utf-8-sig", "replace")
            found += re.findall(r"(?m)^\s*([0-9a-f]{7,64})\b", text)
    return found


def _only_formats(commit: Commit, patch: str) -> bool:
    hunks = patch.partition("\n@@")[2]
    old, new = (
        re.sub(r"[\s\"',;()\\]", "", "".join(re.findall(rf"\n\{sign}(.*)", hunks))) for sign in "-+"
    )
    is_fix = re.search(_FIX, commit.subject) and commit.explanation
    return not is_fix and (old == new or bool(re.search(_FORMATTING, commit.subject)))

"""`verify`: checks that a branch only adds, and lays out what it finds as a report.

Findings never quote removed text, which may be a secret.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product

from gitthreads.branches.identity import is_same, written_entries
from gitthreads.branches.merge.duplicate_lines import is_timed
from gitthreads.branches.reconcile.renamed import renamed_threads
from gitthreads.branches.redact.copies import returned_fragments
from gitthreads.branches.redact.past_redactions import TRAILER, changes_in, redactions
from gitthreads.branches.report.changes import STAGED, Changes, is_reformatted
from gitthreads.branches.report.layout import Detail, ReportItem, ReportLayout
from gitthreads.branches.report.pairing import pair_entries
from gitthreads.branches.report.reverts import unreverted
from gitthreads.errors import FileError, located
from gitthreads.formats.markdown.formatters import unformatted
from gitthreads.git.changes import IN_WORK_TREE, commits_touching, commits_with_trailer
from gitthreads.git.commit import is_hook_of_rewrite
from gitthreads.git.merge_base import MergeBase, find_base
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.conflicts import merge_bases, merging_heads
from gitthreads.ledger.file import grammar
from gitthreads.ledger.file.entries import LedgerHit
from gitthreads.ledger.file.storage import read_ledger_at
from gitthreads.model import Entry, Thread
from gitthreads.secrets import secrets_in_file
from gitthreads.store import paths
from gitthreads.store.fragments.folder import FOLDER, is_fragment_path
from gitthreads.text import one_line, plural, shell_word
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.index_json import regenerate_index

_WARNINGS = (
    "still-unreadable",
    "note-reworded",
    "index-stale",
    "reformatted",
    "secret",
    "revert-incomplete",
)
_SWAPPED = ": a formatter swapped `_` and `*` in a name; put them back, and run `gitthreads doctor`"


@dataclass(frozen=True)
class VerifyFinding:
    """`lost` identifies a removed thread, entry or hit. The rewrite trailer can excuse that."""

    kind: str
    path: str
    message: str
    line: int | None = None
    lost: object = field(default=None, repr=False)

    def __str__(self) -> str:
        return located(self.message, self.path, self.line)

    def to_json(self) -> dict[str, object]:
        return {"kind": self.kind, "path": self.path, "line": self.line, "message": self.message}


@dataclass(frozen=True)
class Rewrite:
    """A commit with the `Threads-Rewrite` trailer, and what it removed."""

    commit: str
    reason: str
    findings: list[VerifyFinding]

    def to_json(self) -> dict[str, object]:
        findings = [finding.to_json() for finding in self.findings]
        return {"commit": self.commit, "reason": self.reason, "findings": findings}


@dataclass(frozen=True)
class BranchVerification:
    base: MergeBase
    files: int
    errors: list[VerifyFinding]
    warnings: list[VerifyFinding]
    rewrites: list[Rewrite]

    @property
    def ok(self) -> bool:
        return not self.errors

    def to_json(self) -> dict[str, object]:
        return {
            "ok": self.ok,
            "base": self.base.first,
            "errors": [finding.to_json() for finding in self.errors],
            "warnings": [finding.to_json() for finding in self.warnings],
            "rewrites": [rewrite.to_json() for rewrite in self.rewrites],
        }


def verify(
    repository: Repository, base: str | None = None, *, staged: bool = False
) -> BranchVerification:
    """Compare the work tree with the merge base; with `staged`, git's index with HEAD."""
    heads = merging_heads(repository)
    start = MergeBase("HEAD", heads[:1]) if staged and base is None else find_base(repository, base)
    span = [*heads, "--not", *start.commits]
    rewrites = [
        Rewrite(commit, reason, list(_losses(changes_in(repository, commit))))
        for commit, reason in (commits_with_trailer(repository, TRAILER, *span) if heads else ())
    ]
    allowed = {finding.lost for rewrite in rewrites for finding in rewrite.findings}
    findings: dict[object, VerifyFinding] = {}
    files = set()
    for commit in start.commits or (None,):
        changes = Changes(repository, commit, STAGED if staged else IN_WORK_TREE)
        files |= changes.paths
        damage = (*_damage(repository, changes), *_undone_redactions(repository, changes, heads))
        losses = () if staged and is_hook_of_rewrite() else _losses(changes)
        for finding in (*losses, *damage, *_reformatted(changes), *_new_secrets(changes)):
            if finding.lost not in allowed and not (
                finding.kind == "hit-changed"
                and _recorded_twice(repository, changes, finding.lost, commit or "", span)
            ):
                findings.setdefault(finding.lost or finding, finding)
    found = [*findings.values(), *_stale_indexes(repository)]
    for path, cause, hint in unreverted(repository, *span) if heads else ():
        found.append(VerifyFinding("revert-incomplete", path, f"{cause}; {hint}"))
    errors = [finding for finding in found if finding.kind not in _WARNINGS]
    warnings = [finding for finding in found if finding.kind in _WARNINGS]
    return BranchVerification(start, len(files), errors, warnings, rewrites)


def _losses(changes: Changes) -> Iterator[VerifyFinding]:
    """One finding for each thing lost, at its fragment if it had one."""
    ledgers = {} if changes.ledger_path in changes.broken else {changes.ledger_path: changes.ledger}
    found = list(changes.fragments.losses(changes.old_documents, changes.documents, ledgers))
    for how, path, lost in found:
        fate = "changed" if how == "changed" else "removed, and not folded"
        yield VerifyFinding(f"fragment-{how}", path, f"the fragment was {fate}", lost=lost)
    named = {loss.lost for loss in found}
    yield from (finding for finding in _lost_content(changes) if finding.lost not in named)


def _lost_content(changes: Changes) -> Iterator[VerifyFinding]:
    for old, new in changes.threads:
        if old and new is None:
            how = "replaced by another" if old.path in changes.documents else "deleted"
            message = f"the thread {old.id} was {how}"
            yield VerifyFinding("thread-deleted", old.path, message, lost=(old.id, old.opened))
        elif old and new and old.entries != new.entries:
            yield from _lost_entries(old, new, changes)
    path, ledger = changes.ledger_path, changes.ledger
    no_longer = changes.was_broken.keys() - {path, *changes.broken, *changes.documents}
    for gone in sorted(filter(paths.is_thread_path, no_longer)):
        message = f"the thread {paths.id_of(gone)} was deleted"
        yield VerifyFinding("thread-deleted", gone, message, lost=gone)
    just_broken = path in changes.broken and path not in changes.was_broken
    now = {hit.thread: hit for hit in ledger.hits}
    for hit in () if just_broken else changes.old_ledger.hits:
        current = now.get(hit.thread)
        if current != hit and not (current and is_reformatted(hit, current)):
            how = "changed" if current else "removed"
            message = f"the hit {hit.thread} ({hit.class_name}, PR #{hit.pr}) was {how}"
            if current and hit.summary != current.summary:
                said = {unformatted(one.summary or "") for one in (hit, current)}
                message += _SWAPPED * (len(said) == 1)
            line = ledger.line_of(current) if current else None
            yield VerifyFinding(f"hit-{how}", path, message, line, hit)


def _reformatted(changes: Changes) -> Iterator[VerifyFinding]:
    now = {hit.thread: hit for hit in changes.ledger.hits}
    hits = ((hit, now.get(hit.thread, hit)) for hit in changes.old_ledger.hits)
    in_ledger = any(old != new and is_reformatted(old, new) for old, new in hits)
    for path in (*changes.reformatted, *[changes.ledger_path] * in_ledger):
        yield VerifyFinding("reformatted", path, "it was reformatted, and its words are the same")


def _lost_entries(old: Thread, new: Thread, changes: Changes) -> Iterator[VerifyFinding]:
    kept = Counter(new.entries)
    edits = pair_entries(old, new)
    for entry in old.entries:
        if kept[entry] > 0:
            kept[entry] -= not is_timed(entry)  # equal entries with no time count separately
            continue
        edited = edits.get(entry.number)
        kind, how = ("entry-changed", "changed") if edited else ("entry-removed", "removed")
        if entry.prose:
            if _has_grown(entry, new):
                continue
            kind, how = ("note-reworded", "reworded") if edited else (kind, how)
        about = one_line(f"{entry.kind} by {entry.author}, {entry.timestamp or 'undated'}", 100)
        message = f"entry {entry.number} ({about}) was {how}"
        if edited and unformatted(entry.content) == unformatted(edited.content):
            message += _SWAPPED if entry.content != edited.content else ""
        line = changes.entry_line(new.path, edited) if edited else None
        # A typed note is identified by its date: its text may have grown since the base.
        lost = (old.id, entry.timestamp) if entry.prose else (old.opened, entry)
        yield VerifyFinding(kind, new.path, message, line, lost)


def _has_grown(note: Entry, thread: Thread) -> bool:
    """Whether all of the note's words are still there, in order."""
    notes = (entry for entry in thread.entries if entry.prose and entry.date == note.date)
    words = iter(word for entry in notes for word in entry.content.split())
    return all(any(word.startswith(wanted) for word in words) for wanted in note.content.split())


def _damage(repository: Repository, changes: Changes) -> Iterator[VerifyFinding]:
    """Unparsable files, and duplicates left by a merge. The trailer excuses neither."""
    for path, error in changes.broken.items():
        kind = "still-unreadable" if path in changes.was_broken else "unreadable"
        is_from_merge = "repeated from" in error.message or "conflict" in error.message
        advice = "; run `gitthreads reconcile`" if is_from_merge else ""
        where = error.path if error.path and is_fragment_path(error.path) else path
        yield VerifyFinding(kind, where, error.message + advice, error.line)
    for old, new in changes.threads:
        if new is None or (old and old.entries == new.entries):
            continue
        before = Counter(written_entries(old))
        for entry, count in Counter(filter(is_timed, new.entries)).items():
            if count > max(1, before[entry]):
                message = f"entry {entry.number} is there {count} times; run `gitthreads reconcile`"
                line = changes.entry_line(new.path, entry)
                yield VerifyFinding("entry-doubled", new.path, message, line)
    adds_thread = any(old is None or (new and new.path != old.path) for old, new in changes.threads)
    suspects = [one.thread for one in renamed_threads(repository)] if adds_thread else []
    for one, other in combinations(suspects, 2):
        if is_same(one, other):
            message = f"{one.id} and {other.id} are one thread; run `gitthreads reconcile`"
            yield VerifyFinding("thread-doubled", one.path, message)


def _undone_redactions(
    repository: Repository, changes: Changes, heads: list[str]
) -> Iterator[VerifyFinding]:
    for document in changes.documents.values():
        step = f"run `gitthreads redact {shell_word(document.summary.id)}`"
        for path in returned_fragments(document):
            yield VerifyFinding("redaction-undone", path, f"it brings redacted text back; {step}")
    threads = [new for _, new in changes.threads if new]
    suspects = (entry for thread in threads for entry in written_entries(thread))
    for redaction, thread in product(redactions(repository, heads, suspects), threads):
        back = redaction.found_in(thread)
        for entry in (entry for entry in thread.entries if entry in back):
            message = f"entry {entry.number} is back, though {redaction.commit[:7]} redacted it"
            line = changes.entry_line(thread.path, entry)
            yield VerifyFinding(
                "redaction-undone", thread.path, f"{message}; redact it again", line
            )


def _recorded_twice(
    repository: Repository, changes: Changes, old: object, base: str, span: list[str]
) -> bool:
    """Whether the branch recorded the same review thread itself, and a merge kept that line."""
    assert isinstance(old, LedgerHit)
    path = changes.ledger_path

    def hit_at(commit: str) -> LedgerHit | None:
        hits = grammar.scan(read_ledger_at(repository, commit, path), path).hits
        return next((hit for hit in hits if hit.thread == old.thread), None)

    return any(
        hit_at(commit) in changes.ledger.hits
        and not any(map(hit_at, merge_bases(repository, commit, base)))
        for place in (path, FOLDER)
        for commit in commits_touching(repository, place, "--full-history", "--no-merges", *span)
    )


def _stale_indexes(repository: Repository) -> list[VerifyFinding]:
    try:
        stale = regenerate_index(ThreadStore(repository, lambda _: None), check=True)
    except FileError as error:
        return [VerifyFinding("index-stale", error.path or paths.INDEX_NAME, error.message)]
    return [
        VerifyFinding("index-stale", path, "it is stale; run `gitthreads index`") for path in stale
    ]


def _new_secrets(changes: Changes) -> Iterator[VerifyFinding]:
    old = {"", *changes.texts(0).values()}
    new = {p: secrets_in_file(text) for p, text in changes.texts(1).items() if text not in old}
    earlier = old if any(new.values()) else ()
    seen = {secret for text in earlier for _, secret, _ in secrets_in_file(text)}
    for path, secrets in new.items():
        found = {secret: (line, shape) for line, secret, shape in reversed(secrets)}
        for line, shape in sorted({found[secret] for secret in found.keys() - seen}):
            step = "take it out"
            if paths.is_thread_path(thread := changes.fragments.targets.get(path, path)):
                step = f"run `gitthreads redact {shell_word(paths.id_of(thread))}`"
            message = f"this looks like {shape}; if it is real, revoke it and {step}"
            yield VerifyFinding("secret", path, message, line)


def verification_layout(verification: BranchVerification) -> ReportLayout:
    groups = {
        "Errors": [_finding(one, "error") for one in verification.errors],
        "Warnings": [_finding(one, "warning") for one in verification.warnings],
    }
    groups["Rewritten on purpose"] = [
        ReportItem(
            "commit",
            rewrite.commit[:7],
            rewrite.reason,
            [Detail("", str(finding)) for finding in rewrite.findings],
            "warning",
        )
        for rewrite in verification.rewrites
    ]
    since = f"since {verification.base.described()}"
    if verification.errors:
        return ReportLayout(f"Failed: {plural(len(verification.errors), 'error')} {since}.", groups)
    rewrites = len(verification.rewrites)
    apart = f", apart from {plural(rewrites, 'rewrite')}" if rewrites else ""
    changed = f"{plural(verification.files, 'file')} changed"
    return ReportLayout(f"Verified: nothing lost {since}{apart}; {changed}.", groups)


def _finding(finding: VerifyFinding, level: str) -> ReportItem:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    return ReportItem("", place, finding.message, [], level, finding.path, finding.line)

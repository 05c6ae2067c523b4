"""Whether the rules work: when each was added, and its hits before and after.

The ledger's history is read by first parents, which see a pull request as one step, whether it was
merged or squashed.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from gitthreads.errors import FileError
from gitthreads.formats.encoding import Source, decode
from gitthreads.git.changes import first_parent_changes, first_parent_versions
from gitthreads.git.clone import shallow_commits
from gitthreads.git.objects import read_objects
from gitthreads.git.repository import Repository
from gitthreads.ledger.file.entries import LedgerHit, Retired, Rule, as_json
from gitthreads.ledger.file.fragments import with_fragments
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.ledger.file.markers import HITS_BEGIN, HITS_END
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.storage import files_among


class LedgerVersion(NamedTuple):
    """The ledger in one commit, or in the work tree (`commit` is None)."""

    commit: str | None
    date: str | None
    threads: frozenset[str]


Span = tuple[LedgerVersion, LedgerVersion]  # where a rule was added, and where it was retired


class RuleHistory:
    """A rule keeps its start when it is reworded, and gets a new one when promoted again."""

    def __init__(self, repository: Repository, path: str, current: LedgerDocument) -> None:
        self.starts: dict[str, LedgerVersion] = {}
        self._spans: dict[tuple[object, ...], Span] = {}
        self._starts_by_wording: dict[tuple[str, str], LedgerVersion] = {}
        versions = () if os.path.isabs(path) else _ledger_versions(repository, path)
        for commit, date, data in versions:
            # Hits are most of the file, and matter only in the few commits that change the rules.
            outline = _without_hits(data)
            if outline and not outline.problems and self._differs(outline):
                self._advance(outline, LedgerVersion(commit, date, _thread_ids(data)))
        self.now = LedgerVersion(None, None, frozenset(hit.thread for hit in current.hits))
        self._advance(current, self.now)

    def span_of(self, retired: Retired) -> Span:
        return self._spans[_identity(retired)]

    def _differs(self, document: LedgerDocument) -> bool:
        classes = {rule.class_name for rule in document.rules}
        return classes != self.starts.keys() or any(
            _identity(retired) not in self._spans for retired in document.retired
        )

    def _advance(self, document: LedgerDocument, version: LedgerVersion) -> None:
        classes = {rule.class_name for rule in document.rules}
        ended = set()
        for retired in document.retired:
            if _identity(retired) in self._spans:
                continue
            name, wording = retired.class_name, (retired.class_name, retired.text)
            just_left = name in self.starts and name not in classes
            # Otherwise a wording seen before is the same rule, retired on a second branch too.
            if just_left or wording not in self._starts_by_wording:
                self._starts_by_wording[wording] = self.starts.get(name, version)
                ended.add(name)
            self._spans[_identity(retired)] = self._starts_by_wording[wording], version
        self.starts = {
            name: version if name in ended else self.starts.get(name, version) for name in classes
        }


def _identity(retired: Retired) -> tuple[object, ...]:
    return retired.class_name, retired.date, retired.threads


def _without_hits(data: bytes) -> LedgerDocument | None:
    try:
        text = decode(data, "").text
    except FileError:
        return None
    begin, end = _marker_at(text, HITS_BEGIN), _marker_at(text, HITS_END)
    if not 0 <= begin < end:
        return None
    newline = "\n" if "\n" in text else "\r"
    return LedgerDocument(Source(f"{text[:begin]}{HITS_BEGIN}{newline}{text[end:]}"))


def _marker_at(text: str, marker: str) -> int:
    """Where the marker is on a line of its own, or -1: prose and sites may mention it."""
    position = text.find(marker)
    while position >= 0:
        after = position + len(marker)
        before, behind = text[max(0, position - 80) : position], text[after : after + 80]
        if before.rstrip(" \t")[-1:] in "\r\n" and behind.lstrip(" \t")[:1] in "\r\n":
            break
        position = text.find(marker, after)
    return position


def _thread_ids(data: bytes) -> frozenset[str]:
    # An old version may have had a bad line. Its good lines still say which hits were there.
    return frozenset(hit.thread for hit in LedgerDocument(decode(data, "")).hits)


def _ledger_versions(repository: Repository, path: str) -> Iterator[tuple[str, str, bytes]]:
    """Commit, date and bytes with fragments applied, oldest first.

    A commit that only adds hits may be left out.
    """
    key = folder.key_of(path, ledger=True)
    log = first_parent_changes(repository, path, folder.FOLDER)
    steps = [
        (commit, date, {name: blob for name, blob in blobs.items() if folder.key_in(name) == key})
        for commit, date, blobs in log
    ]
    if not any(blobs for *_, blobs in steps):
        yield from first_parent_versions(repository, path)
        return
    contents = read_objects(repository, (b for *_, blobs in steps for b in blobs.values() if b))
    rewritten = {commit for commit, _, blobs in log if blobs.get(path)}
    # Those under an earlier name come first.
    versions = first_parent_versions(repository, path)
    data, waiting = None, dict[str, str]()
    for commit, date, blobs in steps:
        for version in versions if commit in rewritten else ():
            data = version[2]
            if version[0] == commit:
                break
            yield version
        waiting = {name: blob for name, blob in (waiting | blobs).items() if blob}
        added = (contents.get(blob, b"") for blob in blobs.values() if blob)
        if commit in rewritten or any(b"change: hit" not in one for one in added):
            with suppress(FileError):  # like a version that is malformed, it says nothing
                yield commit, date, with_fragments(data, files_among(waiting, contents), path)


class RuleOutcome(NamedTuple):
    """`commit` and `date` say when the rule was added, and are None until it is committed.

    `later_prs` counts the pull requests whose first hit, of any class, came while the rule applied.
    It and the hit counts are None when the history is missing, as in a shallow clone.
    """

    rule: Rule
    commit: str | None
    date: str | None
    before: int | None
    after: int | None
    later_prs: int | None
    retired: Retired | None

    @property
    def verdict(self) -> str:
        """`retired`, `unknown`, `recurring`, `holding`, or `untested` with no review since."""
        if self.retired:
            return "retired"
        if self.after is None:
            return "unknown"
        if self.after:
            return "recurring"
        return "holding" if self.later_prs else "untested"

    def to_json(self) -> dict[str, object]:
        fields = self._asdict()
        del fields["rule"], fields["retired"]
        retired = self.retired and {"date": self.retired.date, "reason": self.retired.reason}
        return {
            **as_json(self.rule._asdict()),
            **fields,
            "verdict": self.verdict,
            "retired": retired,
        }


def rule_outcomes(repository: Repository, path: str, document: LedgerDocument) -> list[RuleOutcome]:
    if not (document.rules or document.retired):
        return []
    history = RuleHistory(repository, path, document)
    shallow = shallow_commits(repository)
    by_class: dict[str, list[LedgerHit]] = defaultdict(list)
    for hit in document.hits:
        by_class[hit.class_name].append(hit)

    @cache
    def pull_requests(version: LedgerVersion) -> set[int]:
        return {hit.pr for hit in document.hits if hit.thread in version.threads}

    @cache
    def earlier_than(version: LedgerVersion) -> set[int]:
        """The pull requests that it has, and older ones whose hits were recorded late."""
        known = pull_requests(version)
        newest, day = max(known, default=0), version.date or ""
        return known | {hit.pr for hit in document.hits if hit.pr < newest and hit.date <= day}

    def outcome(rule: Rule, span: Span, retired: Retired | None = None) -> RuleOutcome:
        start, end = span
        if start.commit in shallow or os.path.isabs(path):
            return RuleOutcome(rule, None, None, None, None, None, retired)
        threads = {hit.thread for hit in by_class[rule.class_name]}
        if retired:
            threads &= set(retired.threads)
        earlier = earlier_than(start)
        # Code that was in review before the rule came says nothing about whether it works.
        old = {hit.thread for hit in by_class[rule.class_name] if hit.pr in earlier}
        before = len(threads & old)
        later = pull_requests(end) - earlier
        after = len(threads) - before
        return RuleOutcome(rule, start.commit, start.date, before, after, len(later), retired)

    active = [
        outcome(rule, (history.starts[rule.class_name], history.now)) for rule in document.rules
    ]
    return active + [
        outcome(Rule(old.class_name, old.text), history.span_of(old), old)
        for old in dict.fromkeys(document.retired)
    ]

"""`Ledger`: everything that `gitthreads ledger` does."""

import os
from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import NamedTuple, Self
from warnings import warn

from gitthreads import times
from gitthreads.config.agents_toml import SettingsError, Threshold, read_threshold
from gitthreads.errors import CommitError, UsageError
from gitthreads.git.commit import commit_paths
from gitthreads.git.refs import require_commit, resolve_commit
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.activity import unexplained_lock
from gitthreads.knowledge.rule_terms import Texts, given_terms, split_terms
from gitthreads.ledger import errors
from gitthreads.ledger.analysis import counting
from gitthreads.ledger.analysis.counting import ClassCount, Stats
from gitthreads.ledger.analysis.report import Report, build_report
from gitthreads.ledger.commit_message import describe_change
from gitthreads.ledger.file import entries, grammar, storage
from gitthreads.ledger.file.editing import edit_ledger, read_unless_hidden
from gitthreads.ledger.file.entries import LedgerHit, Retired, Rule, accepted
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.ledger.file.lock import LedgerLock
from gitthreads.ledger.file.syntax import LineProblem
from gitthreads.ledger.promotion import did_you_mean, require_due, rule_for
from gitthreads.ledger.statements import statement_of
from gitthreads.store.ledger_location import ledger_path
from gitthreads.store.merge_registration import register_driver
from gitthreads.store.own_rules import note_as_own
from gitthreads.store.secret_guard import screen
from gitthreads.store.settings import Settings
from gitthreads.text import shell_word


class Recorded(NamedTuple):
    """`hits` and `due` describe the hit's class, counting this hit."""

    hit: LedgerHit
    hits: int
    due: bool
    warnings: list[str]


class Promotion(NamedTuple):
    rule: Rule
    hits: list[LedgerHit]
    threshold: Threshold
    commit: str | None


class Retirement(NamedTuple):
    retired: Retired
    commit: str | None


class Verification(NamedTuple):
    """With `problems`, the counts are None. `stray_lines` are hits outside the markers."""

    problems: list[LineProblem]
    stray_lines: list[int]
    hits: int | None
    rules: int | None
    checklist_bytes: int | None


class Ledger:
    """One repository's ledger. Each call reads the file afresh, and refuses a malformed one."""

    def __init__(self, repository: Repository, path: str | os.PathLike[str] | None = None) -> None:
        """`path` names another ledger file; a relative one counts from the repository's root."""
        self.repository = repository
        self.path = ledger_path(repository, path)
        self.notify: Callable[[str], None] = warn

    @classmethod
    def discover(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        file: str | os.PathLike[str] | None = None,
    ) -> Self:
        """The ledger of the repository that holds the folder `path`, by default the current one."""
        return cls(Repository.discover(path), file)

    def threshold(self, value: int | None = None) -> Threshold:
        return read_threshold(self.repository, value)

    def hits(self) -> list[LedgerHit]:
        return self._document().hits

    def retired(self) -> list[Retired]:
        return self._document().retired

    def classes(self) -> list[ClassCount]:
        return counting.count_classes(self._document())

    def due(self, *, threshold: int | None = None) -> list[ClassCount]:
        """The classes that have earned a rule and have none."""
        needed = self.threshold(threshold).value
        return counting.count_due(self._document(), needed)

    def checklist(self, *, base: str | None = None) -> list[Rule]:
        """The rules in the work tree, or those in the commit `base`."""
        if base is None:
            self._warn((document := self._document()).remarks())
            return entries.within_budget(document.rules, self.path)
        commit = require_commit(self.repository, base)
        data = storage.read_ledger_at(self.repository, commit, self.path)
        shown_as = f"{base}:{self.path}"
        return entries.within_budget(grammar.parse(data, shown_as).rules, shown_as)

    def stats(self, *, pr: int | None = None, threshold: int | None = None) -> Stats:
        if pr is not None and (cause := entries.why_invalid("PR number", str(pr))):
            raise UsageError(cause)
        needed = self.threshold(threshold)
        return counting.count_stats(self._read(), needed, pr)

    def report(self, *, threshold: int | None = None) -> Report:
        """Whether the rules work: hits before and after each, and the trend by pull request."""
        needed = self.threshold(threshold)
        return build_report(self.repository, self.path, self._read(), needed)

    def verify(self) -> Verification:
        """List every bad line. The other methods raise at the first one."""
        data = read_unless_hidden(self.repository, self.path)
        if data is None:
            hint = "`gitthreads ledger record` starts one"
            raise errors.LedgerFileError("there is no ledger", path=self.path, hint=hint)
        document = grammar.scan(data, self.path)
        if document.problems:
            return Verification(document.problems, [], None, None, None)
        self._warn(document.remarks())
        size = entries.checklist_size(document.rules)
        return Verification([], document.stray_lines, len(document.hits), len(document.rules), size)

    def record(
        self,
        class_name: str,
        site: str,
        pr: int,
        *,
        fix: str | None = None,
        thread: str | None = None,
        summary: str | None = None,
        date: str | None = None,
    ) -> Recorded:
        """Add one hit, without committing. The fix defaults to HEAD, and the date to today."""
        fix = self._head() if fix is None else fix
        thread = _local_thread_id(class_name, site, fix) if thread is None else thread
        date = _today() if date is None else date
        hit = entries.accepted_hit(LedgerHit(class_name, site, fix, thread, pr, date, summary))
        secrets = self._screen(*hit)
        document, added = _add_hits(self.repository, self.path, [hit])
        if not added:
            old = next(old for old in document.hits if old.thread == thread)
            raise errors.AlreadyRecordedError(
                f"thread {thread} is already recorded; nothing changed",
                path=self.path,
                line=document.line_of(old),
            )
        self._after_writing([])
        return _recorded(self.repository, hit, document, secrets)

    def record_all(self, hits: Iterable[LedgerHit]) -> list[LedgerHit]:
        """Add in one write the hits whose threads are new, and return those. No commit is made.

        If one value is refused, nothing is written.
        """
        checked = [entries.accepted_hit(hit) for hit in hits]
        secrets = self._screen(*(value for hit in checked for value in hit))
        added = _add_hits(self.repository, self.path, checked)[1] if checked else []
        self._after_writing(secrets)
        return added

    def promote(
        self,
        class_name: str,
        rule: str,
        *,
        applies_to: Texts = (),
        forbid: Texts = (),
        forbid_command: Texts = (),
        no_edit: bool = False,
        requires: Texts = (),
        threshold: int | None = None,
        commit: bool = True,
    ) -> Promotion:
        """Give a due class its rule, and commit the ledger alone. See `Store.append` for checks."""
        terms = given_terms(applies_to, forbid, forbid_command, no_edit, requires)
        text = accepted("rule", terms.after(accepted("rule", rule)))
        split_terms(text)[1].validate()
        new = Rule(accepted("class", class_name), text)
        secrets = self._screen(*new)
        needed = self.threshold(threshold)
        require_due(self._document(), new, needed)  # a refusal should leave no folder behind

        def add_rule(document: LedgerDocument) -> bytes:
            require_due(document, new, needed)
            return document.edited(rules=[*document.rules, new])

        document = edit_ledger(
            self.repository, self.path, add_rule, lambda document: new in document.rules
        )
        self._after_writing(secrets)
        hits = [hit for hit in document.hits if hit.class_name == class_name]
        note_as_own(self.repository, [statement_of(new, self.path, [])])
        return Promotion(new, hits, needed, self.commit() if commit else None)

    def retire(self, class_name: str, reason: str, *, commit: bool = True) -> Retirement:
        """Move a rule to the Retired section, and commit the ledger alone."""
        class_name, reason = accepted("class", class_name), accepted("reason", reason)
        secrets = self._screen(reason)
        rule_for(self._document(), class_name)
        today = _today()

        def retirement(document: LedgerDocument) -> Retired:
            threads = sorted(hit.thread for hit in document.hits if hit.class_name == class_name)
            return Retired(*rule_for(document, class_name), tuple(threads), today, reason)

        def move_rule(document: LedgerDocument) -> bytes:
            rule = rule_for(document, class_name)
            rules = [other for other in document.rules if other != rule]
            return document.edited(rules=rules, retired=[*document.retired, retirement(document)])

        def is_gone(document: LedgerDocument) -> bool:
            return all(rule.class_name != class_name for rule in document.rules)

        retired = retirement(edit_ledger(self.repository, self.path, move_rule, is_gone))
        self._after_writing(secrets)
        return Retirement(retired, self.commit() if commit else None)

    def commit_message(self) -> str:
        """What the ledger has gained since HEAD, with the evidence."""
        head = resolve_commit(self.repository, "HEAD")
        old = storage.read_ledger_at(self.repository, head, self.path) if head else None
        return describe_change(grammar.scan(old, self.path), self._document())

    def commit(self, message: str | None = None) -> str | None:
        """Commit the ledger and nothing else. None if it is unchanged, or outside the work tree."""
        if os.path.isabs(self.path):
            return None
        described = self.commit_message()  # which also refuses a malformed ledger
        try:
            return commit_paths(
                self.repository,
                storage.ledger_files(self.repository, self.path),
                message or described,
            )
        except CommitError as error:
            if error.hint and self.path != ledger_path(self.repository):
                command = f"`ADB_PATTERN_LEDGER={shell_word(self.path)} gitthreads commit`"
                error.hint = error.hint.replace("`gitthreads commit`", command)
            raise

    def reclaim(self) -> bool:
        """Remove an abandoned lock, and say whether there was one; or raise LockHeldError."""
        return LedgerLock(self.repository, self.path).reclaim()

    def _screen(self, *values: object) -> list[str]:
        """The warning to give once these values are written, if one looks like a secret."""
        fields = {"the text for the ledger": "\n".join(map(str, values))}
        cause = screen(self.repository, fields, errors.RefusedValueError)
        advice = f"if it is real, revoke it and take it out of {self.path}"
        return [f"{cause}, and is stored; {advice}"] if cause else []

    def _after_writing(self, notices: list[str]) -> None:
        if not os.path.isabs(self.path):
            tell = self.notify if self.notify is not warn else lambda _: None  # it is no warning
            register_driver(self.repository, tell, lambda: Settings(self.repository))
        self._warn(notices)

    def _warn(self, notices: list[str]) -> None:
        for notice in notices:
            self.notify(notice)

    def _read(self) -> LedgerDocument | None:
        data = read_unless_hidden(self.repository, self.path)
        return None if data is None else self._parsed(data)

    def _document(self) -> LedgerDocument:
        return self._parsed(read_unless_hidden(self.repository, self.path))

    def _parsed(self, data: bytes | None) -> LedgerDocument:
        document = grammar.parse(data, self.path)
        if document.doubt:
            self.notify(f"{document.doubt}; {document.doubt.hint}")
        return document

    def _head(self) -> str:
        if head := resolve_commit(self.repository, "HEAD"):
            return head[:12]
        raise UsageError("there is no commit yet", hint="commit the fix, or name it with --fix")


def _today() -> str:
    return times.now().date().isoformat()


def _add_hits(
    repository: Repository, path: str, hits: list[LedgerHit]
) -> tuple[LedgerDocument, list[LedgerHit]]:
    """The ledger as it was before, and the hits whose threads were new to it."""

    def missing(document: LedgerDocument) -> list[LedgerHit]:
        known = {hit.thread for hit in document.hits}
        new: dict[str, LedgerHit] = {}
        for hit in hits:
            if hit.thread not in known:
                new.setdefault(hit.thread, hit)
        return list(new.values())

    def with_hits(document: LedgerDocument) -> bytes | None:
        new = missing(document)
        return document.edited(hits=[*document.hits, *new]) if new else None

    before = edit_ledger(repository, path, with_hits, lambda document: not missing(document))
    return before, missing(before)


def _recorded(
    repository: Repository, hit: LedgerHit, before: LedgerDocument, warnings: list[str]
) -> Recorded:
    name = hit.class_name
    row = counting.count_class(before, name)
    warnings += unexplained_lock(repository)
    known = {old.class_name for old in before.hits} | {old.class_name for old in before.rules}
    if guess := did_you_mean(name, known):
        warnings.append(f"{name} is a new class; {guess}")
    try:
        due = not row.promoted and row.new_hits + 1 >= read_threshold(repository).value
    except SettingsError as error:  # the hit is already saved, so only warn
        due = False
        warnings.append(f"cannot tell whether {name} is due: {error}")
    return Recorded(hit, row.hits + 1, due, warnings)


def _local_thread_id(class_name: str, site: str, fix: str) -> str:
    # Seven digits, so that a commit gives one id however it is abbreviated.
    key = f"{class_name}\n{site}\n{fix[:7]}".encode("utf-8", "replace")
    return f"local-{sha256(key).hexdigest()[:16]}"

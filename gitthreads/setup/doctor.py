"""Running every check, and applying the fixes that are safe."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.recall.commits import history_gap
from gitthreads.setup.checks import (
    clone,
    fragments,
    hooks,
    installed,
    ledger,
    recall,
    threads,
    waits,
)
from gitthreads.setup.checks.finding import Finding, from_error
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.sources.found import Found, found_in
from gitthreads.system.files import file_errors

CHECKS: dict[str, Callable[[Snapshot], Iterable[Finding]]] = {
    "unreadable": threads.unreadable,
    "overlooked": threads.overlooked,
    "packages": threads.packages,
    "formatter": threads.formatters,
    "status": threads.statuses,
    "ids": threads.ids,
    "references": threads.references,
    "citations": threads.citations,
    "sources": recall.unreadable,
    "index": threads.index,
    "meaning": recall.model,
    "fragments": fragments.fragments,
    "ignored": clone.ignored,
    "sparse": clone.sparse,
    "uncommitted": clone.uncommitted,
    "driver": clone.driver,
    "settings": clone.settings,
    "waits": waits.active_waits,
    "ledger": ledger.ledger_file,
    "rules": ledger.rule_checks,
    "agents.toml": ledger.settings,
    "path": installed.on_path,
    "hooks": hooks.hooks,
    "skills": installed.skills,
    "mcp": installed.server,
    "seats": waits.raw_keys,
}


@dataclass(frozen=True)
class DoctorReport:
    """`findings` are the remaining problems, errors first. `fixed` are those that were fixed."""

    findings: list[Finding]
    fixed: list[Finding]
    threads: int
    sources: list[Found] = field(default_factory=list)
    history_gap: str | None = None

    @property
    def ok(self) -> bool:
        return all(finding.level != "error" for finding in self.findings)

    @property
    def exit_code(self) -> int:
        """An unreadable file takes priority, because the checks are then incomplete."""
        unread = any(finding.unread for finding in self.findings)
        return FileError.exit_code if unread else int(not self.ok)

    def to_json(self) -> dict[str, object]:
        return {
            "ok": self.ok,
            "findings": [finding.to_json() for finding in self.findings],
            "fixed": [finding.to_json() for finding in self.fixed],
            "sources": [one.to_json() for one in self.sources],
            "history_gap": self.history_gap,
        }


def examine(repository: Repository, *, fix: bool = False) -> DoctorReport:
    """Run every check. No predicate is run, and none is approved."""
    before = _run_checks(repository)
    fixable = [finding for finding in before.findings if finding.fix] if fix else []
    if not fixable:
        return before
    failures = {finding: why for finding in fixable if (why := _try_to_fix(finding))}
    after = _run_checks(repository)
    remaining = [
        replace(finding, hint=f"could not fix it: {failures[finding]}", fix=None)
        if finding in failures
        else finding
        for finding in after.findings
    ]
    fixed = [each for each in fixable if each not in failures and each not in after.findings]
    return replace(after, findings=remaining, fixed=fixed)


def _run_checks(repository: Repository) -> DoctorReport:
    snapshot = Snapshot(repository)
    findings: list[Finding] = []
    for name, check in CHECKS.items():
        try:
            with file_errors("read"):
                findings.extend(check(snapshot))
        except GitthreadsError as error:  # one check that cannot finish must not hide the others
            findings.append(from_error(name, error))
    by_message: dict[str, Finding] = {}
    for finding in findings:  # several checks may report the same unreadable file
        by_message.setdefault(str(finding), finding)
    ordered = sorted(by_message.values(), key=lambda finding: finding.level)
    return DoctorReport(
        ordered, [], len(snapshot.files), found_in(snapshot.found), history_gap(repository)
    )


def _try_to_fix(finding: Finding) -> str | None:
    try:
        if finding.fix:
            finding.fix()
    except (GitthreadsError, OSError) as error:
        return str(error)
    return None

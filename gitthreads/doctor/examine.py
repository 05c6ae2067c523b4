"""Running every check, and mending what is safe to mend."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from gitthreads.doctor import clone, lessons, threads, waiting, wiring
from gitthreads.doctor.finding import Finding, from_error
from gitthreads.doctor.snapshot import Subject
from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.system.files import failure

CHECKS: dict[str, Callable[[Subject], Iterable[Finding]]] = {
    "unreadable": threads.unreadable,
    "overlooked": threads.overlooked,
    "status": threads.statuses,
    "ids": threads.ids,
    "references": threads.references,
    "index": threads.index,
    "ignored": clone.ignored,
    "sparse": clone.sparse,
    "uncommitted": clone.uncommitted,
    "driver": clone.driver,
    "settings": clone.settings,
    "waits": waiting.waits,
    "ledger": lessons.ledger,
    "agents.toml": lessons.settings,
    "path": wiring.on_path,
    "hooks": wiring.hooks,
    "skills": wiring.skills,
    "mcp": wiring.server,
}


@dataclass(frozen=True)
class Report:
    """`findings` still stand, errors first. `fixed` were there before `fix` mended them."""

    findings: list[Finding]
    fixed: list[Finding]
    threads: int

    @property
    def ok(self) -> bool:
        return all(finding.level != "error" for finding in self.findings)

    @property
    def exit_code(self) -> int:
        """A file that could not be read outranks the rest: the examination is incomplete."""
        unread = any(finding.unread for finding in self.findings)
        return FileError.exit_code if unread else int(not self.ok)

    def to_json(self) -> dict[str, object]:
        return {
            "ok": self.ok,
            "findings": [finding.to_json() for finding in self.findings],
            "fixed": [finding.to_json() for finding in self.fixed],
        }


def examine(repository: Repository, *, fix: bool = False) -> Report:
    """Run every check. No predicate is run, and none is approved."""
    before = _run_checks(repository)
    mendable = [finding for finding in before.findings if finding.mend] if fix else []
    if not mendable:
        return before
    failures = {finding: why for finding in mendable if (why := _try_to_mend(finding))}
    after = _run_checks(repository)
    standing = [
        replace(finding, hint=f"could not fix it: {failures[finding]}", mend=None)
        if finding in failures
        else finding
        for finding in after.findings
    ]
    fixed = [each for each in mendable if each not in failures and each not in after.findings]
    return Report(standing, fixed, after.threads)


def _run_checks(repository: Repository) -> Report:
    subject = Subject(repository)
    findings: list[Finding] = []
    for name, check in CHECKS.items():
        try:
            findings.extend(check(subject))
        except GitthreadsError as error:  # one check that cannot finish must not hide the others
            findings.append(from_error(name, error))
        except OSError as error:
            findings.append(from_error(name, failure("read", error.filename or ".", error)))
    once = {str(finding): finding for finding in reversed(findings)}
    ordered = sorted(
        (finding for finding in findings if once[str(finding)] is finding),
        key=lambda finding: finding.level,
    )
    return Report(ordered, [], len(subject.files))


def _try_to_mend(finding: Finding) -> str | None:
    try:
        if finding.mend:
            finding.mend()
    except (GitthreadsError, OSError) as error:
        return str(error)
    return None

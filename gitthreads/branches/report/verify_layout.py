"""What `verify` found, laid out as a report."""

from gitthreads.branches.report.layout import Detail, ReportItem, ReportLayout
from gitthreads.branches.report.verify import BranchVerification, VerifyFinding
from gitthreads.text import plural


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

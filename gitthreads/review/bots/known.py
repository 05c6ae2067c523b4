"""The review bots that are known, and the words in which each reports. To add one, add a row."""

from typing import NamedTuple


class Bot(NamedTuple):
    """A bot's habits. From `running` on, each is a regular expression; empty matches nothing.

    They ignore case, and `.` matches a line break. A bot's text often describes the change under
    review, which may be about a rate limit, so anchor a pattern or use the bot's own markers.
    """

    logins: tuple[str, ...]
    trigger: str = ""  # the comment that asks for a review
    by_request: bool = False  # it is asked by a review request to its first login
    check: str = ""  # the name of its check run or status
    passing_check: bool = False  # that check succeeds only when the review is clean
    plus_one: bool = False  # its +1 means clean, once that can be tied to a head
    running: str = ""
    failed: str = ""  # it could not review
    findings: str = ""  # those that start no thread
    clean: str = ""
    finished: str = ""  # it is done, and does not say with what result
    ignore: str = ""
    commit: str = ""  # its group is the commit that the text is about
    sections: str = ""  # splits a comment whose parts are about different commits
    in_description: str = ""  # its group is a summary that it keeps in the description


_COMMIT = "([0-9a-f]{7,64})"

KNOWN_BOTS = (
    Bot(
        ("chatgpt-codex-connector",),
        trigger="@codex review",
        plus_one=True,
        running=r"^\|[^\n]*\|\W*(Running|Queued)\b",
        failed=r"\A[^\n]{0,80}(usage limit|Something went wrong|To use Codex here)"
        r"|Code Review\W*\|\W*Failed\b",
        findings=r"automated review suggestions|!\[P\d Badge\]",
        clean=r"Didn.t find any major issues"
        r'|\A(?!.*_findings": ?true).*"code_review": ?\{(?=[^}]*"status": ?"completed")'
        r'[^}]*"has_any_findings": ?false',
        finished=r"^\|[^\n]*\|\W*Completed\b",
        commit=rf"(?:Reviewed commit\W+|Code Review\W*\|[^|\n]*\|\W*){_COMMIT}",
    ),
    Bot(
        ("copilot-pull-request-reviewer", "copilot"),
        by_request=True,
        failed=r"\A\W*Copilot (was unable|wasn.t able|encountered an error)",
        findings=r"generated [1-9]\d* (new )?comment|(Suppressed comments|Previously missed) \("
        r"|Comments suppressed due|^#+\W*(Changes recommended|Needs a closer look)"
        r"|[1-9]\d* open (issue|finding)|\*\*Findings:\*\* [1-9]|>Open \([1-9]",
        clean=r"generated (no|0) (new )?comments|did not comment on any files"
        r"|^#+\W*(Approval recommended|Pull request overview)",
    ),
    Bot(
        ("coderabbitai",),
        trigger="@coderabbitai review",
        check="CodeRabbit",
        running=r"comment: review in progress by coderabbit|^> Currently processing new changes",
        failed=r"comment: (rate limited|failure) by coderabbit(?!.*The head commit changed)"
        r"|^\W*Too many files|(\A|</summary>)\s*Review (rate limited|failed)",
        findings=r"Actionable comments posted: [1-9]"
        r"|(Outside diff range|Nitpick|Duplicate) comments \([1-9]",
        clean=r"No actionable comments were generated|Actionable comments posted: 0",
        ignore=r"\A\Z|auto-generated reply by CodeRabbit|review command invocation"
        r"|Actions? performed|summarize by coderabbit(?!.*(skip review|review paused) by)",
        commit=rf"between \w{{7,64}} and {_COMMIT}",
        sections=r"<!-- (?:end of auto-generated comment|recent_review_|walkthrough_start)",
    ),
    Bot(
        ("cursor",),
        trigger="bugbot run",
        check="Cursor Bugbot",
        passing_check=True,
        failed=r"Bugbot (couldn.t|failed to) run|\A\W*(Skipping Bugbot|Bugbot is not enabled)"
        r"|<!-- BUGBOT_TOO_LARGE_TO_REVIEW|\A\W*This PR is too large",
        findings=r"found [1-9]\d* potential issue",
        clean=r"reviewed your changes and found no (new )?(issues|bugs)",
        ignore=r"\A\W*PR Summary",
        commit=rf"for commit\W+{_COMMIT}",
    ),
    Bot(
        ("greptile-apps", "greptileai"),
        trigger="@greptileai",
        check="Greptile Review",
        failed=r"\A[^\n]{0,120}reached [^\n]{0,40}limit|^\W*Too many files changed for review"
        r"|^\W*(No reviewable files|Greptile (encountered an error|has paused reviews))"
        r"|\A\W*Your trial has ended",
        findings=r"Comments Outside Diff|greptile_failed_comments|>Findings</h|^#+ Issue 1\b"
        r"|Confidence Score: [0-3]/5|reviewed, [1-9]\d* comment",
        clean=r"Confidence Score: [45]/5",
        finished=r"reviewed, (no|0) comments",
        commit=rf"Last reviewed commit:(?:[^\n]*/commit/|\W*){_COMMIT}",
        in_description=r"<!-- greptile_comment -->(.*?)(?:<!-- /greptile_comment -->|\Z)",
    ),
    Bot(
        ("claude", "claude-code"),
        trigger="@claude review",
        check="Claude Code Review",
        running=r"\A\W*(Code review (queued|in progress)|Claude Code is working)",
        failed=r"\A\W*(Code review (failed|timed out|declined|encountered)|Claude encountered)"
        r"|\A[^\n]{0,40}skipped.{0,200}(spend|budget)",
        findings=r"bughunter-severity: \{[^}]*[1-9]|\ACode review not repeated",
        clean=r"\A.{0,40}(found no issues|No issues found)"
        r"|\A(?![^\n]*skipped).*bughunter-severity: \{[^}1-9]*\} -->\s*\Z",
    ),
    Bot(
        ("gemini-code-assist",),
        trigger="/gemini review",
        running=r"I.m currently reviewing this pull request",
        failed=r"\A.{0,80}(reached your daily quota|Gemini is unable to)"
        r"|\A.{0,120}has been sunset",
        clean=r"\bno (\w+ )?feedback\b",
        ignore=r"\A\W*Summary of Changes",
    ),
)


def plain_login(login: str) -> str:
    return login.lower().removesuffix("[bot]")


def known_bot(login: str) -> Bot | None:
    return next((bot for bot in KNOWN_BOTS if plain_login(login) in bot.logins), None)

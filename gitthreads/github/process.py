"""Running gh once, and telling an answer from each kind of failure."""

from __future__ import annotations

import os
import time

from gitthreads.github.failures import GhUnusable, GitHubError, NotFound
from gitthreads.text import one_line
from gitthreads.times import format_span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import CompletedProcess
    from typing import Any

_PLAIN = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
# Each of these puts colour, a pager or a trace into what is parsed.
_DECORATIONS = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")
_NO_TOKEN = 4
_USUAL_LIMIT_SECONDS = 60.0


def run_gh(
    folder: str, arguments: list[str], stdin: bytes, seconds: float
) -> CompletedProcess[bytes]:
    import subprocess

    inherited = {name: value for name, value in os.environ.items() if name not in _DECORATIONS}
    try:
        done = subprocess.run(
            ["gh", *arguments],
            cwd=folder,
            env={**inherited, **_PLAIN},
            input=stdin,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise GitHubError(
            f"GitHub did not answer within {seconds:.3g} s", hint="try again", passing=True
        ) from None
    except OSError as error:
        raise GhUnusable(
            f"cannot run gh: {error.strerror}",
            hint="install the GitHub CLI (https://cli.github.com), then run `gh auth login`",
        ) from error
    if done.returncode == _NO_TOKEN:
        raise _logged_out("gh is not logged in")
    return done


def read_response(done: CompletedProcess[bytes]) -> tuple[Any, dict[str, str]]:
    """The JSON body and the headers (named in lower case) that `gh api --include` printed."""
    import json
    import re

    head, _, text = done.stdout.replace(b"\r\n", b"\n").partition(b"\n\n")
    status_line, *header_lines = head.decode("utf-8", "replace").split("\n")
    found = re.match(r"HTTP/\S+ (\d{3})", status_line)
    if not found:
        raise command_failure(done)
    status = int(found[1])
    pairs = (line.partition(":") for line in header_lines)
    headers = {name.lower(): value.strip() for name, _, value in pairs}
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = None
    if status >= 300 or (isinstance(body, dict) and body.get("errors")):
        raise _refusal(status, headers, body if isinstance(body, dict) else {})
    if done.returncode != 0 or body is None:
        raise malformed()
    return body, headers


def command_failure(done: CompletedProcess[bytes]) -> GitHubError:
    """The failure of a call that shows no HTTP response, only gh's words."""
    said = one_line(done.stderr.decode("utf-8", "replace"), 300) or f"exit {done.returncode}"
    if "git remotes" in said:
        return GhUnusable(
            "no git remote points to a GitHub host that gh is logged in to",
            hint="check `git remote -v` and `gh auth status`, or set GH_REPO=OWNER/NAME",
        )
    if "HTTP 401" in said:
        return _logged_out("GitHub rejected gh's login")
    if "Could not resolve to" in said or "HTTP 404" in said:
        return _not_found(said)
    if "rate limit" in said.lower() or "HTTP 429" in said:
        return _rate_limit({})
    return GitHubError(
        f"gh failed: {said}", hint="check the network and `gh auth status`", passing=True
    )


def malformed() -> GitHubError:
    return GitHubError("GitHub's answer is cut short or malformed", hint="try again", passing=True)


def _refusal(status: int, headers: dict[str, str], body: dict[str, Any]) -> GitHubError:
    listed = body.get("errors")
    errors = [one for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []
    kinds = {str(error.get("type")) for error in errors}
    messages = (str(part["message"]) for part in (body, *errors) if part.get("message"))
    said = one_line("; ".join(dict.fromkeys(messages)), 300) or "no reason given"
    exhausted = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
    if (
        status == 429
        or kinds & {"RATE_LIMITED", "RATE_LIMIT"}
        or "rate limit" in said.lower()
        or (status == 403 and exhausted)
    ):
        return _rate_limit(headers)
    if status == 401:
        return _logged_out("GitHub rejected gh's login")
    if status == 404 or "NOT_FOUND" in kinds:
        return _not_found(said)
    if status == 403 or kinds & {"FORBIDDEN", "INSUFFICIENT_SCOPES"}:
        return GitHubError(f"GitHub refused: {said}", hint="check the rights in `gh auth status`")
    return GitHubError(
        f"GitHub reported an error: {said} (HTTP {status})",
        hint="try again",
        passing=not 400 <= status < 500,
    )


def _rate_limit(headers: dict[str, str]) -> GitHubError:
    after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        seconds = float(after)
    elif headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        seconds = max(1.0, int(reset) - time.time())
    else:
        seconds = _USUAL_LIMIT_SECONDS
    return GitHubError(
        "GitHub's rate limit is reached",
        hint=f"try again in {format_span(seconds)}",
        retry_after=seconds,
    )


def _logged_out(cause: str) -> GhUnusable:
    return GhUnusable(cause, hint="run `gh auth login`, or set GH_TOKEN")


def _not_found(said: str) -> NotFound:
    return NotFound(
        f"not found on GitHub: {said}",
        hint="check the name or number, and that the login in `gh auth status` may see it",
    )

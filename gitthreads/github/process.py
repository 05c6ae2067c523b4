"""Running gh, and turning its output into a response or the right error."""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import CompletedProcess
from typing import Any

from gitthreads.github.errors import GhUnusable, GitHubError, GraphQLRefused, NotFound
from gitthreads.text import one_line
from gitthreads.times import format_span

_PLAIN_OUTPUT = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
# gh's terminal library would build a table of character widths, which doubles its start-up time.
_QUICK_START = {"TCELL_MINIMIZE": "1"}
# Each of these puts colour, a pager or a trace into what is parsed.
_UNSET_VARIABLES = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")
_EXIT_NOT_LOGGED_IN = 4
_DEFAULT_RETRY_SECONDS = 60.0


def run_gh(
    folder: str, arguments: list[str], stdin: bytes, seconds: float
) -> CompletedProcess[bytes]:
    inherited = {name: value for name, value in os.environ.items() if name not in _UNSET_VARIABLES}
    try:
        done = subprocess.run(
            ["gh", *arguments],
            cwd=folder,
            env={**inherited, **_PLAIN_OUTPUT, **_QUICK_START},
            input=stdin,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise GitHubError(
            f"GitHub did not answer within {seconds:.3g} s", hint="try again", transient=True
        ) from None
    except OSError as error:
        raise GhUnusable(
            f"cannot run gh: {error.strerror}",
            hint="install the GitHub CLI (https://cli.github.com), then run `gh auth login`",
        ) from error
    if done.returncode == _EXIT_NOT_LOGGED_IN:
        raise _logged_out("gh is not logged in")
    return done


def ask_gh(folder: str, arguments: list[str], seconds: float) -> str:
    """What a command such as `gh repo view` prints."""
    done = run_gh(folder, arguments, b"", seconds)
    if done.returncode != 0:
        raise command_failure(done)
    return done.stdout.decode("utf-8", "replace").strip()


def read_response(done: CompletedProcess[bytes]) -> tuple[Any, dict[str, str]]:
    """The JSON body and the headers (named in lower case) that `gh api --include` printed."""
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
        raise _response_error(status, headers, body if isinstance(body, dict) else {})
    if done.returncode != 0 or body is None:
        raise malformed()
    return body, headers


def command_failure(done: CompletedProcess[bytes]) -> GitHubError:
    """The error for a call that printed no HTTP response, judged from gh's stderr."""
    reason = one_line(done.stderr.decode("utf-8", "replace"), 300) or f"exit {done.returncode}"
    if "git remotes" in reason:
        return GhUnusable(
            "no git remote points to a GitHub host that gh is logged in to",
            hint="check `git remote -v` and `gh auth status`, or set GH_REPO=OWNER/NAME",
        )
    if "HTTP 401" in reason:
        return _logged_out("GitHub rejected gh's login")
    if "Could not resolve to" in reason or "HTTP 404" in reason:
        return _not_found(reason)
    if "rate limit" in reason.lower() or "HTTP 429" in reason:
        return _rate_limit({})
    if "HTTP 403" in reason and _refuses_graphql(reason):
        return GraphQLRefused(reason)
    return GitHubError(
        f"gh failed: {reason}", hint="check the network and `gh auth status`", transient=True
    )


def malformed() -> GitHubError:
    return GitHubError(
        "GitHub's answer is cut short or malformed", hint="try again", transient=True
    )


@contextmanager
def parsing_response() -> Iterator[None]:
    """Turn a response of the wrong shape into a GitHubError that can be retried."""
    try:
        yield
    except (LookupError, TypeError, AttributeError) as error:
        raise GitHubError(
            f"GitHub's answer lacks a part: {error}", hint="try again", transient=True
        ) from error


def _response_error(status: int, headers: dict[str, str], body: dict[str, Any]) -> GitHubError:
    listed = body.get("errors")
    errors = [one for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []
    kinds = {str(error.get("type")) for error in errors}
    messages = (str(part["message"]) for part in (body, *errors) if part.get("message"))
    reason = one_line("; ".join(dict.fromkeys(messages)), 300) or "no reason given"
    exhausted = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
    if (
        status == 429
        or kinds & {"RATE_LIMITED", "RATE_LIMIT"}
        or "rate limit" in reason.lower()
        or (status == 403 and exhausted)
    ):
        return _rate_limit(headers)
    if status == 401:
        return _logged_out("GitHub rejected gh's login")
    if status == 404 or "NOT_FOUND" in kinds:
        return _not_found(reason)
    if status == 403 and _refuses_graphql(reason):
        return GraphQLRefused(reason)
    if status == 403 or kinds & {"FORBIDDEN", "INSUFFICIENT_SCOPES"}:
        return GitHubError(f"GitHub refused: {reason}", hint="check the rights in `gh auth status`")
    return GitHubError(
        f"GitHub reported an error: {reason} (HTTP {status})",
        hint="try again",
        transient=not 400 <= status < 500,
    )


def _refuses_graphql(reason: str) -> bool:
    """A proxy names what it refuses. GitHub's own refusals do not, though gh adds the URL."""
    return "GraphQL" in reason


def _rate_limit(headers: dict[str, str]) -> GitHubError:
    after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        seconds = float(after)
    elif headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        seconds = max(1.0, int(reset) - time.time())
    else:
        seconds = _DEFAULT_RETRY_SECONDS
    return GitHubError(
        "GitHub's rate limit is reached",
        hint=f"try again in {format_span(seconds)}",
        retry_after=seconds,
    )


def _logged_out(cause: str) -> GhUnusable:
    return GhUnusable(cause, hint="run `gh auth login`, or set GH_TOKEN")


def _not_found(reason: str) -> NotFound:
    return NotFound(
        f"not found on GitHub: {reason}",
        hint="check the name or number, and that the login in `gh auth status` may see it",
    )

"""Where this copy of gitthreads was installed from, so that others can be sent there."""

import json
import re
from contextlib import suppress
from importlib import metadata
from typing import Any
from urllib.parse import unquote, urlsplit

from gitthreads.errors import GitthreadsError, UsageError
from gitthreads.git.process import ask
from gitthreads.git.repository import Repository

# It goes into shell commands, JSON and YAML as it is.
_PLAIN_URL = re.compile(r"(git\+)?(https?|ssh)://[\w.~:/@%+=#&-]+", re.ASCII)


def shareable_url() -> str:
    """What to give pipx for the newest gitthreads. Empty if only this machine could use it."""
    record = _record()
    url = str(record.get("url", ""))
    if "dir_info" in record:
        url = _remote_of(unquote(urlsplit(url).path))
    return _shareable(url if "archive_info" in record else f"git+{url}")


def pinned_requirement(*, mcp: bool) -> str:
    """What to give pipx for this very commit."""
    record, url = _record(), shareable_url()
    if not url or "dir_info" in record:  # whose commit is not recorded
        source = url or "git+URL"
        raise UsageError(
            "this gitthreads was not installed from a URL that a cloud can reach",
            hint=f"run `pipx install --force {source}`, then try again",
        )
    commit = f"@{record['vcs_info']['commit_id']}" if "vcs_info" in record else ""
    return f"gitthreads{'[mcp]' * mcp} @ {url}{commit}"


def _record() -> dict[str, Any]:
    """The installer's direct_url.json. A checkout's own egg-info has none."""
    texts = (
        each.read_text("direct_url.json") for each in metadata.distributions(name="gitthreads")
    )
    record: dict[str, Any] = json.loads(next(filter(None, texts), "{}"))
    return record


def _remote_of(folder: str) -> str:
    with suppress(GitthreadsError):
        if not (clone := Repository.discover(folder)).start:
            url = ask(clone, "config", "remote.origin.url").text
            return re.sub(r"^([^/:]+):(?!//)", r"ssh://\1/", url)
    return ""


def _shareable(url: str) -> str:
    """Without any password or token. ssh needs its user's name."""
    url = re.sub(r"(?<=://)[^/]*@", "git@" if "ssh://" in url else "", url)
    return url if _PLAIN_URL.fullmatch(url) else ""

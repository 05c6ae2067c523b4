"""Getting this gitthreads to others: a teammate, or a cloud where each task has a new machine."""

import json
import re
from contextlib import suppress
from importlib import metadata
from typing import Any
from urllib.parse import unquote, urlsplit

from gitthreads.agents.adapters.base import Adapter
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.errors import GitthreadsError, UsageError
from gitthreads.git.process import ask
from gitthreads.git.repository import Repository

_REQUIREMENT = re.compile(r"gitthreads(\[mcp\])? @ [^\s\\\"']+")
# It goes into shell commands, JSON and YAML as it is.
_PLAIN_URL = re.compile(r"(git\+)?(https?|ssh)://[\w.~:/@%+=#&-]+", re.ASCII)


def cloud_command(agent: Adapter, requirement: str) -> str:
    return requirement and agent.cloud_command.format(f'"{requirement}"')


def add_cloud(plan: InstallPlan, requirement: str) -> None:
    agent = plan.scope.agent
    name, command = agent.cloud_file, cloud_command(agent, requirement)
    if "ssh://" in requirement:
        plan.warnings.append("gitthreads came over ssh, so the cloud needs a key for that host")
    if agent.in_cloud:  # its hook does it
        return
    source = plan.read_text(name) if name else None
    if name and source is None:
        plan.write(name, agent.cloud_text(command).encode(), "install gitthreads in the cloud")
        plan.next_steps += filter(None, [agent.after_cloud])
    elif source and _REQUIREMENT.search(source.text):
        text = _REQUIREMENT.sub(requirement, source.text)
        plan.write(name, source.encode(text), "install this commit of gitthreads")
    else:
        place = name or f"the setup script of the cloud environment for {agent.title}"
        plan.next_steps.append(f"add this command to {place}: {command}")


def remove_cloud(plan: InstallPlan) -> None:
    agent = plan.scope.agent
    source = (
        plan.read_text(agent.cloud_file) if agent.cloud_file and plan.scope.repository else None
    )
    if not source or not (found := _REQUIREMENT.search(source.text)):
        return
    if source.text.split() == agent.cloud_text(cloud_command(agent, found[0])).split():
        plan.write(agent.cloud_file, None)
    else:
        plan.warnings.append(f"{agent.cloud_file}: kept, as it has more than installing gitthreads")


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

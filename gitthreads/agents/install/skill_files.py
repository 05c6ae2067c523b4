"""Copying the skills in and out. A manifest of hashes shows which files are ours, unedited."""

import hashlib
import os
from pathlib import Path

from gitthreads.agents.adapters import ADAPTERS
from gitthreads.agents.adapters.base import ROUTER_SKILL
from gitthreads.agents.install.manifest import record, recorded
from gitthreads.agents.install.permissions import keep_in_list
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scope import Scope

SKILLS = Path(__file__).parent.parent / "skills"


def shipped_files(scope: Scope) -> dict[str, bytes]:
    """Every file that is copied in, by its path under the agent's folder."""
    skills = {
        f"skills/{path.relative_to(SKILLS).as_posix()}": path.read_bytes().decode()
        for path in sorted(SKILLS.glob("*/**/*"))
        if path.is_file() and not path.name.startswith(".") and path.suffix != ".pyc"
    }
    files = scope.agent.files(skills, for_user=not scope.repository)
    return {path: text.encode() for path, text in files.items()}


def installed_files(plan: InstallPlan, scope: Scope | None = None) -> dict[str, str]:
    """The digest that each of our files had when it was written."""
    return recorded(plan, scope or plan.scope, "files")


def add_skills(plan: InstallPlan) -> None:
    _add_unshared(plan, plan.scope)
    if plan.scope.agent.hooks_script and plan.result().changes:
        plan.next_steps.append(plan.scope.agent.after_install)


def remove_skills(plan: InstallPlan) -> None:
    _sync_skills(plan, plan.scope, {})
    _hide(plan, plan.scope, [])


def update_sharers(plan: InstallPlan) -> None:
    """This agent's skills have come or gone, so another that reads them needs fewer or more."""
    for agent in ADAPTERS.values():
        if agent.reads_skills_of == plan.scope.agent.name:
            scope = Scope(agent, plan.scope.repository)
            if installed_files(plan, scope):
                _add_unshared(plan, scope)


def _add_unshared(plan: InstallPlan, scope: Scope) -> None:
    """An agent that reads another's skills too would find each twice."""
    shared: dict[str, str] = {}
    # With a home of its own, it does not look in the user's.
    if scope.agent.reads_skills_of and not scope.custom_home:
        other = Scope(ADAPTERS[scope.agent.reads_skills_of], scope.repository)
        shared = installed_files(plan, other)
    wanted = {path: data for path, data in shipped_files(scope).items() if path not in shared}
    _sync_skills(plan, scope, wanted)
    # The other's `thread` skill would take the name of this one's /thread command.
    _hide(plan, scope, ["thread"] if ROUTER_SKILL in shared else [])


def _hide(plan: InstallPlan, scope: Scope, skills: list[str]) -> None:
    if scope.agent.hidden_skills_key:
        keep_in_list(plan, scope, scope.agent.hidden_skills_key, skills, "hidden skill")


def _sync_skills(plan: InstallPlan, scope: Scope, wanted: dict[str, bytes]) -> None:
    installed, shipped = installed_files(plan, scope), shipped_files(scope)
    listed: dict[str, str] = {}
    for skill in sorted({_skill_of(path) for path in (*shipped, *installed)}):
        paths = sorted(path for path in {*shipped, *installed} if _skill_of(path) == skill)
        was_ours = {path: installed[path] for path in paths if path in installed}
        found = {path: _digest(plan.read(_name(scope, path))) for path in paths}
        if all(found[p] in (None, installed.get(p), _digest(shipped.get(p))) for p in paths):
            for path in paths:
                is_kept = path not in wanted and _is_shared(plan, scope, path)
                if found[path] != _digest(wanted.get(path)) and not is_kept:
                    plan.write(_name(scope, path), wanted.get(path))
            listed |= {path: str(_digest(wanted[path])) for path in paths if path in wanted}
        elif wanted or was_ours:
            why = "it has been edited" if was_ours else "it is not from gitthreads"
            then = "; remove it to get the current one" if wanted else ""
            plan.warnings.append(f"{scope.shown(_name(scope, skill))}: kept, as {why}{then}")
            listed |= was_ours if wanted else {}
    record(plan, scope, "files", listed)


def _is_shared(plan: InstallPlan, scope: Scope, path: str) -> bool:
    """Whether another agent's install has this very file, through a link."""
    location = scope.locate(_name(scope, path))
    for agent in ADAPTERS.values():
        if agent.has_hooks and agent is not scope.agent:
            other = Scope(agent, scope.repository)
            is_same = os.path.realpath(os.path.join(other.root, _name(other, path))) == location
            if is_same and path in installed_files(plan, other):
                return True
    return False


def _name(scope: Scope, path: str) -> str:
    return os.path.join(scope.paths.folder, path)


def _skill_of(path: str) -> str:
    return "/".join(path.split("/")[:2])


def _digest(data: bytes | None) -> str | None:
    """The same whichever line ends git checked the file out with."""
    return None if data is None else hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]

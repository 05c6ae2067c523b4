"""Copying the skills in and out. A manifest of hashes shows which files are ours, unedited."""

import hashlib
import os
from collections.abc import Collection
from pathlib import Path

from gitthreads.agents.adapters import ADAPTERS
from gitthreads.agents.adapters.base import ROUTER_SKILL
from gitthreads.agents.install.hook_entries import has_hook_entries
from gitthreads.agents.install.manifest import (
    FEATURES,
    allowed_with,
    borrowed_files,
    features_of,
    record,
    recorded,
)
from gitthreads.agents.install.permissions import keep_in_list
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scope import Scope

SKILLS = Path(__file__).parent.parent / "skills"


def shipped_files(scope: Scope, features: set[str]) -> dict[str, bytes]:
    """Every file that is copied in with those features, by its path under the agent's folder."""
    skills = {
        f"skills/{path.relative_to(SKILLS).as_posix()}": path.read_bytes().decode()
        for path in sorted(SKILLS.glob("*/**/*"))
        if path.is_file() and not path.name.startswith(".") and path.suffix != ".pyc"
    }
    files = scope.agent.files(skills, allowed_with(features))
    unasked = [skill for name, skill in FEATURES.items() if name not in features]
    return {path: text.encode() for path, text in files.items() if _skill_of(path) not in unasked}


def installed_files(plan: InstallPlan, scope: Scope | None = None) -> dict[str, str]:
    """The digest that each of our files had when it was written."""
    return recorded(plan, scope or plan.scope, "files")


def add_skills(plan: InstallPlan, features: Collection[str] = ()) -> None:
    wanted = sorted({*features, *recorded(plan, plan.scope, "with")})
    record(plan, plan.scope, "with", dict.fromkeys(wanted, True))
    _add_unshared(plan, plan.scope)
    if plan.scope.agent.hooks_script and plan.result().changes:
        plan.next_steps.append(plan.scope.agent.after_install)


def remove_skills(plan: InstallPlan) -> None:
    _sync_skills(plan, plan.scope, {})
    _hide(plan, plan.scope, [])
    record(plan, plan.scope, "with", {})


def keep_one_copy(plan: InstallPlan, project: Scope) -> None:
    """For an agent that objects to finding a skill in both the project and the user's home."""
    home, agent = Scope(project.agent, None), project.agent
    if os.path.realpath(home.root) == project.root or not all(
        _has_skills(InstallPlan(each) if each.root != plan.scope.root else plan, each)
        for each in (project, home)
    ):
        return
    if plan.scope.repository:
        plan.warnings.append(
            f"{agent.title} also has /thread in your home folder, and will rename both copies; "
            f"run `{home.command('install')}` here to remove that copy"
        )
        return
    shipped = shipped_files(home, features_of(plan, home))
    _sync_skills(plan, home, {path: data for path, data in shipped.items() if not _is_skill(path)})
    plan.next_steps.append(
        f"{agent.title} complains of two copies, so your home folder has no skills or /thread; "
        f"run `{project.command('install')}` in each repository that should have them"
    )


def _has_skills(plan: InstallPlan, scope: Scope) -> bool:
    return any(map(_is_skill, installed_files(plan, scope)))


def _is_skill(path: str) -> bool:
    return path.startswith(("skills/", "commands/"))


def update_sharers(plan: InstallPlan) -> None:
    """Add or remove the copies of each agent that also reads this agent's skills."""
    for agent in ADAPTERS.values():
        if plan.scope.agent.name in agent.reads_skills_of:
            scope = Scope(agent, plan.scope.repository)
            if installed_files(plan, scope) or has_hook_entries(plan, scope):
                _add_unshared(plan, scope)


def _add_unshared(plan: InstallPlan, scope: Scope) -> None:
    """Copy in the skills that the agent does not already read in another agent's folder."""
    shared, shipped = borrowed_files(plan, scope), shipped_files(scope, features_of(plan, scope))
    wanted = {path: data for path, data in shipped.items() if path not in shared}
    is_bare = installed_files(plan, scope) and not _has_skills(plan, scope)
    if is_bare and scope.agent.minds_two_copies and not scope.repository:  # see `keep_one_copy`
        wanted = {path: data for path, data in wanted.items() if not _is_skill(path)}
    _sync_skills(plan, scope, wanted)
    # The other's `thread` skill would take the name of this one's /thread command.
    _hide(plan, scope, ["thread"] if ROUTER_SKILL in shared else [])


def _hide(plan: InstallPlan, scope: Scope, skills: list[str]) -> None:
    if scope.agent.hidden_skills_key:
        keep_in_list(plan, scope, scope.agent.hidden_skills_key, skills, "hidden skill")


def _sync_skills(plan: InstallPlan, scope: Scope, wanted: dict[str, bytes]) -> None:
    installed, shipped = installed_files(plan, scope), shipped_files(scope, set(FEATURES))
    listed: dict[str, str] = {}
    for skill in sorted({_skill_of(path) for path in (*shipped, *installed)}):
        paths = sorted(path for path in {*shipped, *installed} if _skill_of(path) == skill)
        was_ours = {path: installed[path] for path in paths if path in installed}
        found = {path: _digest(plan.read(_name(scope, path))) for path in paths}
        if not was_ours and not wanted.keys() & paths and wanted:
            continue  # not asked for, so whatever is there is the user's
        as_shipped = {p: (_digest(shipped.get(p)), _digest(wanted.get(p))) for p in paths}
        if all(found[p] in (None, installed.get(p), *as_shipped[p]) for p in paths):
            for path in paths:
                is_kept = path not in wanted and _is_shared(plan, scope, path)
                if found[path] != _digest(wanted.get(path)) and not is_kept:
                    plan.write(_name(scope, path), wanted.get(path))
            listed |= {path: str(_digest(wanted[path])) for path in paths if path in wanted}
        elif was_ours or wanted.keys() & paths:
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

"""Copying the skills in and out. A manifest of hashes shows which files are ours, unedited."""

import hashlib
import json
import os
from pathlib import Path

from gitthreads.agents.install.manifest import record, recorded
from gitthreads.agents.install.permissions import keep_in_list, policy_file, uses_policy_file
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scopes import AGENTS, Scope

SKILLS = Path(__file__).parent.parent / "skills"
OPENCODE_PLUGIN = "plugins/gitthreads.js"
_SLASH_COMMAND = "skills/thread/SKILL.md"
# Gemini CLI quotes the words and runs this itself. It would ask about a here-document.
_GEMINI_ROUTE = """
The user's words went to `gitthreads route`, which printed:

!{gitthreads route -- {{args}}}

"""


def shipped_files(scope: Scope) -> dict[str, bytes]:
    """Every file that is copied in, by its path under the agent's folder."""
    files = {
        f"skills/{path.relative_to(SKILLS).as_posix()}": path.read_bytes()
        for path in sorted(SKILLS.glob("*/**/*"))
        if path.is_file() and not path.name.startswith(".") and path.suffix != ".pyc"
    }
    if scope.agent.name == "gemini":
        files["commands/thread.toml"] = _as_gemini_command(files.pop(_SLASH_COMMAND).decode())
    if uses_policy_file(scope):
        files["policies/gitthreads.toml"] = policy_file()
    if scope.agent.name == "opencode":
        description, body = _description_and_body(files.pop(_SLASH_COMMAND).decode())
        files["commands/thread.md"] = f"---\ndescription: {description}\n---\n{body}".encode()
        files[OPENCODE_PLUGIN] = Path(__file__).with_name("opencode.js").read_bytes()
    return files


def installed_files(plan: InstallPlan, scope: Scope | None = None) -> dict[str, str]:
    """The digest that each of our files had when it was written."""
    return recorded(plan, scope or plan.scope, "files")


def add_skills(plan: InstallPlan) -> None:
    if plan.scope.agent.name == "gemini":
        _add_for_gemini(plan, plan.scope)
    else:
        _sync_skills(plan, plan.scope, shipped_files(plan.scope))
    if plan.scope.agent.name == "opencode" and plan.result().changes:
        plan.next_steps.append(plan.scope.agent.approval)


def remove_skills(plan: InstallPlan) -> None:
    _sync_skills(plan, plan.scope, {})
    if plan.scope.agent.name == "gemini":
        _hide_from_gemini(plan, plan.scope, [])


def adjust_gemini(plan: InstallPlan) -> None:
    """After Codex's skills have come or gone."""
    gemini = Scope(AGENTS["gemini"], plan.scope.repository)
    if plan.scope.agent.name == "codex" and installed_files(plan, gemini):
        _add_for_gemini(plan, gemini)


def _add_for_gemini(plan: InstallPlan, gemini: Scope) -> None:
    """Gemini CLI reads Codex's skills too, and warns of each that it finds twice."""
    codex = Scope(AGENTS["codex"], gemini.repository)
    # With its own home, it does not look in the user's.
    shared = {} if gemini.custom_home else installed_files(plan, codex)
    wanted = {path: data for path, data in shipped_files(gemini).items() if path not in shared}
    _sync_skills(plan, gemini, wanted)
    _hide_from_gemini(plan, gemini, ["thread"] if _SLASH_COMMAND in shared else [])


def _hide_from_gemini(plan: InstallPlan, gemini: Scope, skills: list[str]) -> None:
    """A skill is also a command there, and Codex's `thread` would take the name of /thread."""
    keep_in_list(plan, gemini, "skills.disabled", skills, "hidden skill")


def _sync_skills(plan: InstallPlan, scope: Scope, wanted: dict[str, bytes]) -> None:
    installed, shipped = installed_files(plan, scope), shipped_files(scope)
    listed: dict[str, str] = {}
    for skill in sorted({_skill_of(path) for path in (*shipped, *installed)}):
        paths = sorted(path for path in {*shipped, *installed} if _skill_of(path) == skill)
        was_ours = {path: installed[path] for path in paths if path in installed}
        found = {path: _digest(plan.read(_name(scope, path))) for path in paths}
        if all(found[p] in (None, installed.get(p), _digest(shipped.get(p))) for p in paths):
            for path in paths:
                if found[path] != _digest(wanted.get(path)):
                    plan.write(_name(scope, path), wanted.get(path))
            listed |= {path: str(_digest(wanted[path])) for path in paths if path in wanted}
        elif wanted or was_ours:
            why = "it has been edited" if was_ours else "it is not from gitthreads"
            then = "; remove it to get the current one" if wanted else ""
            plan.warnings.append(f"{scope.shown(_name(scope, skill))}: kept, as {why}{then}")
            listed |= was_ours if wanted else {}
    record(plan, scope, "files", listed)


def _name(scope: Scope, path: str) -> str:
    return os.path.join(scope.skills_parent, path)


def _skill_of(path: str) -> str:
    return "/".join(path.split("/")[:2])


def _digest(data: bytes | None) -> str | None:
    """The same whichever line ends git checked the file out with."""
    return None if data is None else hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _description_and_body(skill: str) -> tuple[str, str]:
    _, front_matter, body = skill.split("---\n", 2)
    return front_matter.partition("description: ")[2].partition("\n")[0], body


def _as_gemini_command(skill: str) -> bytes:
    description, body = _description_and_body(skill)
    prompt = _GEMINI_ROUTE + body.rpartition("```\n\n")[2]
    return f"description = {json.dumps(description)}\nprompt = '''{prompt}'''\n".encode()

"""Copying the skills in and out. A manifest of hashes shows which files are ours, unedited."""

import hashlib
import json
import os
from pathlib import Path

from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scopes import Agent
from gitthreads.errors import FileError
from gitthreads.formats.json.text import load_json

SKILLS = Path(__file__).parent.parent / "skills"
_MANIFEST = "gitthreads-files.json"
_SLASH_COMMAND = "skills/thread/SKILL.md"


def shipped_files(agent: Agent) -> dict[str, bytes]:
    """Every file of every skill, by its path under the agent's folder."""
    files = {
        f"skills/{path.relative_to(SKILLS).as_posix()}": path.read_bytes()
        for path in sorted(SKILLS.glob("*/**/*"))
        if path.is_file() and not path.name.startswith(".") and path.suffix != ".pyc"
    }
    if agent.name == "gemini":
        files["commands/thread.toml"] = _as_gemini_command(files.pop(_SLASH_COMMAND).decode())
    return files


def installed_files(plan: InstallPlan) -> dict[str, str]:
    """The digest that each of our files had when it was written."""
    name = _name(plan, _MANIFEST)
    source = plan.read_text(name)
    if source is None:
        return {}
    listed = load_json(source.text, plan.scope.shown(name))
    files = listed.get("files") if isinstance(listed, dict) else None
    # The manifest may come from someone else's commit, so it may name only skill files.
    if not isinstance(files, dict) or not all(map(_is_skill_path, files)):
        hint = "remove it, then try again"
        raise FileError("not a list of skill files", path=plan.scope.shown(name), hint=hint)
    return files


def add_skills(plan: InstallPlan) -> None:
    _sync_skills(plan, shipped_files(plan.scope.agent))


def remove_skills(plan: InstallPlan) -> None:
    _sync_skills(plan, {})


def _sync_skills(plan: InstallPlan, wanted: dict[str, bytes]) -> None:
    installed, shipped = installed_files(plan), shipped_files(plan.scope.agent)
    listed: dict[str, str] = {}
    for skill in sorted({_skill_of(path) for path in (*shipped, *installed)}):
        paths = sorted(path for path in {*shipped, *installed} if _skill_of(path) == skill)
        was_ours = {path: installed[path] for path in paths if path in installed}
        found = {path: _digest(plan.read(_name(plan, path))) for path in paths}
        if all(found[p] in (None, installed.get(p), _digest(shipped.get(p))) for p in paths):
            for path in paths:
                if found[path] != _digest(wanted.get(path)):
                    plan.write(_name(plan, path), wanted.get(path))
            listed |= {path: str(_digest(wanted[path])) for path in paths if path in wanted}
        elif wanted or was_ours:
            why = "it has been edited" if was_ours else "it is not from gitthreads"
            then = "; remove it to get the current one" if wanted else ""
            plan.warnings.append(f"{plan.scope.shown(_name(plan, skill))}: kept, as {why}{then}")
            listed |= was_ours if wanted else {}
    if listed != installed:
        manifest = json.dumps({"version": 1, "files": listed}, indent=2) + "\n"
        plan.write(_name(plan, _MANIFEST), manifest.encode() if listed else None)


def _name(plan: InstallPlan, path: str) -> str:
    return os.path.join(plan.scope.skills_parent, path)


def _skill_of(path: str) -> str:
    return "/".join(path.split("/")[:2])


def _is_skill_path(path: str) -> bool:
    top, *rest = path.split("/")
    plain = path.isprintable() and not {"", ".", ".."} & set(rest)
    return top in ("skills", "commands") and bool(rest) and plain


def _digest(data: bytes | None) -> str | None:
    """The same whichever line ends git checked the file out with."""
    return None if data is None else hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _as_gemini_command(skill: str) -> bytes:
    _, front_matter, body = skill.split("---\n", 2)
    description = front_matter.partition("description: ")[2].partition("\n")[0]
    prompt = body.replace("$ARGUMENTS", "{{args}}")
    return f"description = {json.dumps(description)}\nprompt = '''{prompt}'''\n".encode()

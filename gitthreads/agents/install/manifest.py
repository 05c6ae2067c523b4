"""The committed record of what `install` added, by which any clone can take back only that.

It also has the features: the parts that few projects need, which are installed only on request.
"""

import json
import os
from typing import Any

from gitthreads.agents.adapters import ADAPTERS
from gitthreads.agents.adapters.base import (
    ALLOWED_COMMANDS,
    ALLOWED_TOOLS,
    REVIEW_TOOLS,
    WATCH_COMMANDS,
    Allowed,
)
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scope import Scope
from gitthreads.errors import FileError
from gitthreads.formats.json.text import load_json

# Each feature, and its skill.
FEATURES = {"watch": "skills/watch", "review": "skills/resolve-pr-threads"}


def recorded(plan: InstallPlan, scope: Scope, section: str) -> dict[str, Any]:
    """`files` has each file's digest, `settings` our items in each list, `with` the features."""
    values: dict[str, Any] = _read(plan, scope).get(section, {})
    return values


def record(plan: InstallPlan, scope: Scope, section: str, values: dict[str, Any]) -> None:
    manifest = _read(plan, scope)
    if values != manifest.get(section, {}):
        manifest = {"version": 1, "files": {}, **manifest, section: values}
        manifest = {key: value for key, value in manifest.items() if value or key == "files"}
        text = json.dumps(manifest, indent=2) + "\n"
        is_needed = manifest["files"] or manifest.get("settings") or manifest.get("with")
        plan.write(_name(scope), text.encode() if is_needed else None)


def _name(scope: Scope) -> str:
    return os.path.join(scope.paths.folder, "gitthreads-files.json")


def _read(plan: InstallPlan, scope: Scope) -> dict[str, Any]:
    source, shown = plan.read_text(_name(scope)), scope.shown(_name(scope))
    if source is None:
        return {}
    manifest = load_json(source.text, shown)
    if isinstance(manifest, dict):
        files, lists = manifest.get("files"), manifest.get("settings", {})
        # It may come from someone else's commit, so it may name only files of our kind.
        if (
            isinstance(files, dict)
            and all(map(_is_skill_path, files))
            and isinstance(lists, dict)
            and isinstance(manifest.get("with", {}), dict)
            and all(isinstance(items, list) for items in lists.values())
        ):
            return manifest
    raise FileError("not a list of skill files", path=shown, hint="remove it, then try again")


def _is_skill_path(path: str) -> bool:
    top, *rest = path.split("/")
    plain = path.isprintable() and not {"", ".", ".."} & set(rest)
    return top in ("skills", "commands", "plugins", "policies") and bool(rest) and plain


def features_of(plan: InstallPlan, scope: Scope) -> set[str]:
    """Those that were asked for, and those whose skill the agent already has."""
    files = {*recorded(plan, scope, "files"), *borrowed_files(plan, scope)}
    present = {name for name, skill in FEATURES.items() if f"{skill}/SKILL.md" in files}
    return present | (FEATURES.keys() & recorded(plan, scope, "with"))


def borrowed_files(plan: InstallPlan, scope: Scope) -> set[str]:
    """The skills that it reads in other agents' folders, unless it has a home of its own."""
    names = () if scope.custom_home else scope.agent.reads_skills_of
    others = (Scope(ADAPTERS[name], scope.repository) for name in names)
    return {path for other in others for path in recorded(plan, other, "files")}


def allowed_with(features: set[str]) -> Allowed:
    return Allowed(
        ALLOWED_COMMANDS + WATCH_COMMANDS * ("watch" in features),
        ALLOWED_TOOLS + REVIEW_TOOLS * ("review" in features),
    )

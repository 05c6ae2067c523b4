"""The parts that few projects need, and that are installed only on request."""

from gitthreads.agents.adapters import ADAPTERS
from gitthreads.agents.adapters.base import (
    ALLOWED_COMMANDS,
    ALLOWED_TOOLS,
    REVIEW_TOOLS,
    WATCH_COMMANDS,
    Allowed,
)
from gitthreads.agents.install.manifest import recorded
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scope import Scope

# Each feature, and its skill.
FEATURES = {"watch": "skills/watch", "review": "skills/resolve-pr-threads"}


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

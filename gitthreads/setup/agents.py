"""The whole set-up in one step: `init`, and each agent that the repository or the user has."""

import os
import shutil
from collections.abc import Collection

from gitthreads.agents.adapters import ADAPTERS, WITH_HOOKS
from gitthreads.agents.adapters.base import Adapter
from gitthreads.agents.install.installer import Folder, install
from gitthreads.agents.install.plan import InstallResult
from gitthreads.agents.install.scope import Scope
from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.index.time_limit import Progress
from gitthreads.setup.init import InitResult, initialise


def set_up(
    path: Folder = None,
    *,
    user: bool = False,
    mcp: bool = False,
    cloud: bool = False,
    features: Collection[str] = (),
    dry_run: bool = False,
    progress: Progress | None = None,
) -> tuple[dict[str, InstallResult], InitResult | None]:
    """What was done for each agent, and what `init` did, unless `user` or `dry_run` is set."""
    repository = None if user else Repository.discover(path)
    names = [agent.name for agent in WITH_HOOKS if _is_used(agent, repository)]
    if not names and (user or mcp or cloud):
        raise UsageError("found no agent", hint=f"name one of {', '.join(ADAPTERS)}")
    names = names or [agent.name for agent in ADAPTERS.values() if not agent.has_hooks]

    def each(name: str, *, dry_run: bool = False) -> InstallResult:
        in_cloud = cloud and ADAPTERS[name].has_cloud
        return install(
            name, path, user=user, mcp=mcp, cloud=in_cloud, features=features, dry_run=dry_run
        )

    planned = {name: each(name, dry_run=True) for name in names}  # so a refusal changes nothing
    if dry_run:
        return planned, None
    started = initialise(repository, progress=progress) if repository else None
    return {name: each(name) for name in names}, started


def _is_used(agent: Adapter, repository: Repository | None) -> bool:
    own_folder = os.path.dirname(Scope(agent, None).paths.settings).removesuffix("/hooks")
    signs = (*agent.project_signs, agent.project_paths().settings)
    places = [own_folder, *(map(repository.path, signs) if repository else ())]
    return any(map(os.path.exists, places)) or bool(shutil.which(agent.name))

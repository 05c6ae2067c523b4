"""Getting gitthreads into an agent's cloud, where each task has a new machine."""

import re

from gitthreads.agents.adapters.base import Adapter
from gitthreads.agents.install.plan import InstallPlan

_REQUIREMENT = re.compile(r"gitthreads(\[mcp\])? @ [^\s\\\"']+")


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

import json
import re
import shlex

import frontmatter
import pytest

from gitthreads import __version__
from gitthreads.agents.install.installer import install
from gitthreads.agents.install.skill_files import SKILLS
from gitthreads.cli.parser import build_parser
from tests.support.repo import PROJECT


def read(name):
    return json.loads((PROJECT / name).read_text())


def test_the_plugin_ships_this_release_with_its_skills_and_hooks(home):
    plugin = read(".claude-plugin/plugin.json")
    (listed,) = read(".claude-plugin/marketplace.json")["plugins"]
    assert (plugin["name"], plugin["version"]) == (listed["name"], __version__)
    assert (PROJECT / plugin["skills"]).resolve() == PROJECT / "gitthreads/agents/skills"
    install("claude", user=True)
    assert read("hooks/hooks.json")["hooks"] == read(home / ".claude/settings.json")["hooks"]


@pytest.mark.parametrize("folder", sorted(SKILLS.iterdir()), ids=lambda folder: folder.name)
def test_each_skill_names_and_describes_itself(folder):
    page = frontmatter.load(folder / "SKILL.md")
    assert page["name"] == folder.name and 0 < len(page["description"]) <= 1024


def test_every_example_in_the_threads_skill_parses():
    examples = re.findall(r"(?m)^gitthreads (.*)", (SKILLS / "threads/SKILL.md").read_text())
    assert len(examples) > 8
    for example in examples:
        name, *words = shlex.split(example, comments=True)
        assert build_parser(name).parse_args(words).run

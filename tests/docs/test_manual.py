"""The manual is complete, and its examples do what it shows."""

import json
import os
import re
import shlex
import sys

import pytest

from gitthreads.cli.parser import build_parser
from gitthreads.cli.registry import ALIASES, COMMANDS
from tests.support.commands import arguments_of, parsers
from tests.support.repo import PROJECT, Repo

PAGES = {
    str(path.relative_to(PROJECT)): path.read_text("utf-8")
    for pattern in ("*.md", "docs/*.md", "benchmarks/*.md")
    for path in sorted(PROJECT.glob(pattern))
}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", PAGES[page])


def steady(text):
    """Without what differs from run to run: times, and the ids of commits."""
    text = re.sub(r"\d{4}-\d\d-\d\d([ T][\d:]+Z?)?", "DATE", text)
    return re.sub(r"\b[0-9a-f]{7}\b", "COMMIT", text)


def follow(repo, page):
    """Type the page's commands into one shell, and compare. `…` stands for any text."""
    steps = [
        re.fullmatch(r"(?s)((?:[^\n]*\\\n)*[^\n]*)\n(.*)", step).groups()
        for step in re.split(r"(?m)^\$ ", "".join(blocks(page, "console")))[1:]
    ]
    script = "".join(f"{command}\nprintf '\\0%s\\0' $?\n" for command, _ in steps)
    said = repo.call("bash", "-c", f"exec 2>&1\n{script}", env={"BROWSER": "true"}).stdout
    results = re.findall(r"([^\0]*)\0(\d+)\0", said)
    assert len(steps) >= 5
    for (command, shown), (printed, status) in zip(steps, results, strict=True):
        pattern = re.escape(steady(shown)).replace("…\\\n", "…").replace("…", ".*")
        assert status == "0" and re.fullmatch(pattern, steady(printed), re.S), (command, printed)


@pytest.mark.installed
def test_the_readmes_commands_give_an_answer_and_then_a_rule_that_stops_an_edit(repo, home):
    (home / ".claude").mkdir()
    repo.write("src/cache.py", "CACHE = {}\n")
    repo.commit_all("Add a cache")
    repo.git("revert", "--no-commit", "HEAD")
    repo.git("commit", "--message", 'Revert "Add a cache"', "--message", "It served stale prices.")
    (commands,) = blocks("README.md", "sh")
    assert "It served stale prices." in repo.call("bash", "-ec", commands).stdout
    assert "gitthreads hook before-tool" in (repo.path / ".claude/settings.json").read_text()
    edit = {"tool_name": "Write", "tool_input": {"file_path": "src/a.py", "content": "# FIXME"}}
    assert '"deny"' in repo.run("hook", "before-tool", stdin=json.dumps(edit)).stdout


def test_the_tutorial_works_as_typed_with_no_git_settings(home, monkeypatch, shared):
    clone = f'[url "{shared}/history/click.bundle"]\ninsteadOf = https://github.com/pallets/click\n'
    (home / ".gitconfig").write_text(clone)
    for name in [name for name in os.environ if re.match(r"GIT\w*_(AUTHOR|COMMITTER)", name)]:
        monkeypatch.delenv(name)
    follow(Repo(home), "docs/tutorial.md")


def test_the_demo_shows_the_decision_at_a_prompt_a_file_and_a_pull_request(repo):
    said = repo.call(PROJECT / "scripts/demo", env={"VENV": sys.prefix}).stdout
    for moment in ("At a prompt", "At a file", "In a pull request"):
        scene = said.partition(f"# {moment}")[2].partition("\n# ")[0]
        assert "Keep the idle timeout above 90 s" in scene
    assert "Try the job queue" in said.partition("# The next session")[2]
    assert not repo.git("status", "--porcelain")


def test_the_python_example_runs(repo):
    (example,) = blocks("docs/python.md", "python")
    printed = repo.call(sys.executable, "-c", example).stdout
    assert "stored, not rung" in printed and "Load test" in printed


def test_the_reference_is_current(repo):
    assert repo.call(sys.executable, PROJECT / "scripts/reference", "--check").stderr == ""


@pytest.mark.parametrize("name", parsers())
def test_a_command_explains_its_arguments_and_has_an_example(name):
    parser = parsers()[name]
    assert all(action.help for action in arguments_of(parser))
    examples = re.findall(r"(?m)^  gitthreads (.*)", parser.epilog.replace("\\\n", ""))
    assert examples
    for example in examples:
        first, *rest = shlex.split(re.split(r" [<>|&]", example.replace("%L", "7"))[0])
        build_parser(ALIASES.get(first, first)).parse_args(rest)


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_the_manual_exist(page):
    named = re.findall(r"(?m)(?:`|^\$ |^)gitthreads ([a-z][a-z-]*)(?:[ `]|$)", _code_in(page))
    assert set(named) <= {*COMMANDS, *ALIASES, "help"}


def _code_in(page):
    fenced = blocks(page, "(?:sh|console)")
    return "\n".join([*fenced, *re.findall(r"`gitthreads [^`]*`", PAGES[page])])


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", text)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (PROJECT / page).parent / target if target else PROJECT / page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path.read_text("utf-8")), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\((docs/[\w-]+\.md)\)", PAGES["README.md"]))
    assert listed == {page for page in PAGES if page.startswith("docs/")}

"""The manual is complete, and its examples do what it shows."""

import re
import shlex
import sys

import pytest

from gitthreads.cli.parser import build_parser
from gitthreads.cli.registry import ALIASES, COMMANDS
from tests.support.commands import arguments_of, parsers
from tests.support.repo import PROJECT

PAGES = {
    str(path.relative_to(PROJECT)): path.read_text("utf-8")
    for pattern in ("*.md", "docs/*.md", "benchmarks/*.md")
    for path in sorted(PROJECT.glob(pattern))
}
MANUAL = "".join(text for name, text in PAGES.items() if name.startswith("docs/"))


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", PAGES[page])


def steady(text):
    """Without what differs from run to run: times, and the ids of commits."""
    text = re.sub(r"\d{4}-\d\d-\d\d([ T][\d:]+Z?)?", "DATE", text)
    return re.sub(r"\b[0-9a-f]{7}\b", "COMMIT", text)


def test_the_readmes_session_prints_what_it_shows(repo):
    steps = re.split(r"(?m)^\$ ", "".join(blocks("README.md", "console")))[1:]
    assert len(steps) > 5
    for step in steps:
        command, _, shown = step.partition("\n")
        result = repo.call("sh", "-c", f"exec 2>&1; {command}")
        assert steady(result.stdout) == steady(shown), command


def test_the_demo_runs(repo):
    said = repo.call(PROJECT / "scripts/demo", env={"VENV": sys.prefix}).stdout
    assert "The balancer idles out at 30 s" in said.partition("$ gitthreads handoff")[2]
    assert not repo.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("python", "Load test"),
        ("search", "gateway Gateway"),
        ("ledger", "unclosed-file"),
        ("watch", "stored, not rung"),
    ],
)
def test_python_examples_run(repo, store, page, printed):
    store.open("Gateway", context="The idle timeout is too short")
    (example,) = blocks(f"docs/{page}.md", "python")
    assert printed in repo.call(sys.executable, "-c", example).stdout


@pytest.mark.parametrize("name", parsers())
def test_a_command_has_an_example_and_is_documented_with_its_flags(name):
    parser = parsers()[name]
    assert f"gitthreads {name}" in MANUAL
    pages = "".join(text for text in PAGES.values() if f"gitthreads {name}" in text)
    flags = {flag for action in arguments_of(parser) for flag in action.option_strings}
    assert flags - set(re.findall(r"--?[a-z][a-z-]*", pages)) == set()
    examples = re.findall(r"(?m)^  gitthreads (.*)", parser.epilog.replace("\\\n", ""))
    assert examples
    for example in examples:
        first, *rest = shlex.split(re.split(r" [<>|&]", example.replace("%L", "7"))[0])
        build_parser(ALIASES.get(first, first)).parse_args(rest)


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_the_manual_exist(page):
    named = re.findall(r"(?m)(?:`|^\$ |^)gitthreads ([a-z][a-z-]*)(?:[ `]|$)", _code_in(page))
    assert set(named) <= {*COMMANDS, *ALIASES}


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

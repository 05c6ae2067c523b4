"""The learning index: the rules and lessons that a tick prints with its triggers."""

from gitthreads.errors import FileError
from gitthreads.formats.lines import Lines
from gitthreads.formats.markdown.outline import Outline
from gitthreads.git.repository import Repository
from gitthreads.ledger.prompt import for_prompt
from gitthreads.text import one_line
from gitthreads.threads.write.learnings import learnings_path, read_learnings

MOST_LINES = 64


def learning_index(repository: Repository) -> tuple[list[str], list[str]]:
    """The default branch's rules and the newest LEARNINGS.md headings, and any read errors."""
    ledger = for_prompt(repository)
    problems = [ledger.problem] if ledger.problem else []
    lines = [f"rule {name}: {one_line(rule)}" for name, rule in ledger.landed]
    path = learnings_path(repository)
    try:
        headings = Outline(Lines(read_learnings(repository)).lines, range(0), path).headings
    except FileError as error:
        headings = []
        problems.append(str(error))
    if headings and [heading for heading in headings if heading.level == 1] == headings[:1]:
        del headings[0]  # the file's title
    lines += [f"{path}: {one_line(heading.text, 120)}" for heading in reversed(headings)]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 1 :] = [f"and {len(lines) - MOST_LINES + 1} more"]
    return lines, problems

"""Session start: the active threads, and the review rules on the default branch."""

from collections.abc import Callable

from gitthreads.agents.hooks.framing import framed
from gitthreads.briefing.budget import most_that_fit
from gitthreads.briefing.surface import Surface
from gitthreads.git.repository import Repository
from gitthreads.ledger.prompt import for_prompt
from gitthreads.secrets import mask
from gitthreads.store.scan import thread_paths
from gitthreads.store.settings import team_mistakes
from gitthreads.text import one_line
from gitthreads.threads.store import ThreadStore

_TO_SUBAGENT = (
    'Before investigating, try `gitthreads recall "QUESTION"`. '
    "Put your findings and dead ends in your report, so that they can be recorded."
)


def subagent_context(repository: Repository, fits: Callable[[str], bool]) -> str:
    """A subagent gets nothing from session start or the prompt hook."""
    advice = _TO_SUBAGENT if thread_paths(repository) else ""
    return session_context(repository, fits, "", advice)


def session_context(
    repository: Repository, fits: Callable[[str], bool], also_quoted: str, advice: str
) -> str:
    surface = Surface(ThreadStore(repository)).unlabelled
    rules = for_prompt(repository)
    notes = [rules.withheld] if rules.unlanded else []
    notes += [f"Bad setting: {one_line(str(each), 150)}" for each in team_mistakes(repository)[:2]]
    if rules.problem and one_line(rules.problem, 150) not in surface:
        notes.append(f"Unreadable ledger: {one_line(rules.problem, 150)}")

    def text(shown: list[str]) -> str:
        checklist = ["Rules that this repository's reviews have earned:", *shown] if shown else []
        binding = "\n".join(filter(None, [*checklist, rules.not_shown(len(shown))]))
        quoted = "\n".join(filter(None, [surface, *notes, also_quoted]))
        return framed(quoted, rules=binding, advice=advice)

    lines = [mask(f"- `{name}`: {rule}") for name, rule in rules.landed]
    return text(most_that_fit(lines, lambda shown: fits(text(shown))))

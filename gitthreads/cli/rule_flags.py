"""The flags of a rule's scope and checks, and what a writer says about them."""

from collections.abc import Iterable
from typing import Any

from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import say, warn
from gitthreads.knowledge.rule_terms import RuleTerms
from gitthreads.knowledge.statement import Statement
from gitthreads.threads.store import ThreadStore

_FLAGS = {
    "--applies-to": ("GLOB", "the files for which it holds, as in .gitignore"),
    "--forbid": ("PATTERN", "stop an added line that matches"),
    "--forbid-command": ("PATTERN", "stop an agent's shell command that matches"),
    "--requires": ("GLOB", "stop a branch that changes the scope and none of these files"),
}


def add_rule_flags(parser: Parser) -> None:
    for flag, (value, about) in _FLAGS.items():
        about += "; may be repeated"
        parser.add_argument(flag, action="append", default=[], metavar=value, help=about)
    about = "stop an agent from editing the files in scope by hand"
    parser.add_argument("--no-edit", action="store_true", help=about)


def rule_options(arguments: Arguments) -> dict[str, Any]:
    names = ("applies_to", "forbid", "forbid_command", "no_edit", "requires")
    return {name: getattr(arguments, name) for name in names}


def try_on_history(
    store: ThreadStore, rule: Statement, hits: Iterable[tuple[str, str]], *, as_json: bool
) -> dict[str, object]:
    """Print what a rule that was just written would have stopped, or give that for `--json`."""
    if not (terms := RuleTerms(rule.scope, rule.checks)):
        return {}
    from gitthreads.rules.trial import try_rule  # a tenth of the time of an append without one

    trial = try_rule(store, rule, hits)
    if not as_json:
        say("\n".join([str(terms), *trial.lines()]))
    for warning in trial.warnings:
        warn(warning)
    return {"trial": trial.to_json()}

"""The `check` and `wait` commands."""

from gitthreads.briefing.digest import deadline_text, wait_facts
from gitthreads.cli.common import add_ref, open_store, report_problems, say_laid_out, spinner
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say_json
from gitthreads.store.packages import packages_notice
from gitthreads.text import one_line
from gitthreads.times import parse_seconds
from gitthreads.waits.checker import Check, Checks
from gitthreads.waits.waits import TIMEOUT, Waits

_WORST_FIRST = ("orphaned", "broken", "untrusted", "met", "waiting")


def declare_check(parser: Parser) -> None:
    add_ref(parser, "?")
    parser.add_argument("--verbose", action="store_true", help="show predicates and their output")
    _add_timeout(parser)
    parser.add_argument(
        "--everywhere", action="store_true", help="also those in other worktrees and branches"
    )
    parser.add_argument(
        "--trust-all", action="store_true", help="run unapproved ones too: for CI on reviewed code"
    )
    parser.runs(_check, "check", "check pr-118 --verbose")


def declare_wait(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument("--interval", metavar="SPAN", default="10s", help="default: 10s")
    parser.add_argument("--max-secs", metavar="SPAN", default="30m", help="default: 30m")
    _add_timeout(parser)
    parser.runs(_wait, "wait pr-118 --max-secs 600 && gh pr merge 118")


def _add_timeout(parser: Parser) -> None:
    about = f"for each predicate (default: {TIMEOUT:g}s)"
    parser.add_argument("--timeout", metavar="SPAN", default=TIMEOUT, help=about)


def _check(arguments: Arguments) -> int:
    options = {name: getattr(arguments, name) for name in ("timeout", "trust_all", "everywhere")}
    store = open_store()
    with spinner("Checking waits") as show:
        checks = Waits(store).check(
            arguments.ref,
            on_done=lambda done, total: show(f"Checking waits: {done} of {total} answered"),
            **options,
        )
    _print(arguments, checks, arguments.verbose)
    if not checks and not checks.problems and not arguments.json:
        remark("No active thread has a wait.")
    if arguments.ref is None and (packages := packages_notice(store.repository)):
        remark(packages)
    unreadable = report_problems(checks.problems)
    return 1 if any(check.needs_attention for check in checks) else unreadable


def _wait(arguments: Arguments) -> int:
    limits = {name: getattr(arguments, name) for name in ("interval", "max_secs", "timeout")}
    check = Waits(open_store()).wait(arguments.ref, **limits)
    _print(arguments, Checks([check]), verbose=False)
    if check.verdict == "met":
        return 0
    seconds = parse_seconds(arguments.max_secs, "the time limit", allow_zero=True)
    remark(f"not met after {seconds:g} s")
    return 1


def _print(arguments: Arguments, checks: Checks, verbose: bool) -> None:
    if arguments.json:
        say_json(checks.to_json())
    elif checks:
        ordered = sorted(checks, key=lambda check: _WORST_FIRST.index(check.verdict))
        say_laid_out("\n".join(line for one in ordered for line in _lines(one, verbose)))


def _lines(check: Check, verbose: bool) -> list[str]:
    late = ", past deadline" if check.overdue and check.verdict in ("broken", "untrusted") else ""
    where = f" in {one_line(', '.join(check.where), 80)}" if check.where else ""
    details = [wait_facts(check.wait)] if verbose else []
    details.append(one_line(check.why or "", 200))
    if verbose or check.detail not in ("exit 0", "exit 1"):
        details.append(one_line(check.detail))
    if verbose:
        details += [f"$ {line}" for line in (check.wait.predicate or "").split("\n")]
        details += [f"> {line}" for line in check.output.split("\n")[-20:] if line]
    head = f"{check.verdict:<10}{one_line(check.id)} (due {deadline_text(check.wait)}{late}){where}"
    return [head, *(f"{'':<10}{line}" for line in details if line)]

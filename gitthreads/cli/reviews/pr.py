"""The `pr` command and its subcommands."""

import json
import os
from collections.abc import Callable
from functools import partial

from gitthreads.cli.common import spinner
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import (
    on_terminal,
    print_error,
    remark,
    say_json,
    say_result,
    warn,
)
from gitthreads.cli.render.review import late_spinner, show_findings, show_summary
from gitthreads.git.repository import Repository
from gitthreads.review.loop import ReviewLoop
from gitthreads.review.round.plan import Plan
from gitthreads.review.round.replies import ThreadResult
from gitthreads.review.round.settle import Settlement
from gitthreads.review.summary import describe_remaining
from gitthreads.review.verdict import Verdict
from gitthreads.text import plural, without_controls

Step = Callable[[ReviewLoop, Arguments], int]


def declare(parser: Parser) -> None:
    parser.show_examples("pr wait --pr 118", "pr settle --plan /tmp/plan.json")

    infer = parser.subcommand(
        "infer", "print the number of the pull request that is meant", "infer-pr"
    )
    infer.set_defaults(pr=None, ledger=None)
    infer.runs(partial(_run, _infer), "pr infer")

    def step(run: Step, summary: str, example: str, *aliases: str) -> Parser:
        name = run.__name__[1:].replace("_", "-")
        command = parser.subcommand(name, summary, *aliases)
        command.add_argument(
            "--pr",
            metavar="N",
            help="a number or URL (default: the only open one, or this branch's)",
        )
        if name in ("begin", "plan", "settle", "end"):
            command.add_argument("--ledger", metavar="FILE", help="use this ledger file")
        command.set_defaults(ledger=None)
        command.runs(partial(_run, run), f"pr {name} {example}")
        return command

    step(_observe, "print the verdict on the current head", "--pr 118")

    wait = step(_wait, "wait for a verdict on the current head", "--pr 118 --max-secs 600")
    wait.add_argument(
        "--interval", default="30s", metavar="SPAN", help="between checks (default: 30s)"
    )
    wait.add_argument("--max-secs", default="30m", metavar="SPAN", help="in all (default: 30m)")

    step(_begin, "switch to the head branch, remembering this one", "--pr 118")

    threads = step(_threads, "list every review thread", "--unresolved --json", "list")
    threads.add_argument("--unresolved", action="store_true", help="leave out resolved threads")

    step(_remaining, "count the unresolved bot threads", "--pr 118")
    step(_plan, "print a plan for `settle` to fill in", "--pr 118 > /tmp/plan.json")

    settle = step(_settle, "record, push, reply and resolve one round", "--plan /tmp/plan.json")
    settle.add_argument("--plan", required=True, metavar="FILE", help="`-` for standard input")
    settle.add_argument("--dry-run", action="store_true", help="check the plan; change nothing")
    settle.takes_allow_secret()

    request = step(_request_review, "ask for a review, once for each head", "--max-rounds 3")
    request.add_argument(
        "--max-rounds", type=int, metavar="N", help="the cap on requests; 0 for none (default: 6)"
    )

    end = step(_end, "go back to the starting branch, and summarise", '--reason "one round only"')
    end.add_argument("--reason", metavar="TEXT", help="why the loop ends, for the summary")


def _run(step: Step, arguments: Arguments) -> int:
    ledger = arguments.ledger and os.path.abspath(arguments.ledger)
    return step(ReviewLoop(Repository.discover(), arguments.pr, ledger=ledger), arguments)


def _infer(loop: ReviewLoop, arguments: Arguments) -> int:
    number = loop.infer()
    say_result(arguments.json, {"pr": number}, str(number))
    return 0


def _observe(loop: ReviewLoop, arguments: Arguments) -> int:
    return _print_verdict(loop.observe(), arguments)


def _wait(loop: ReviewLoop, arguments: Arguments) -> int:
    with spinner("waiting for a review") as progress:
        verdict = loop.wait(
            interval=arguments.interval, max_secs=arguments.max_secs, progress=progress
        )
    return _print_verdict(verdict, arguments)


def _begin(loop: ReviewLoop, arguments: Arguments) -> int:
    begun = loop.begin()
    for warning in begun.warnings:
        warn(warning)
    back = "" if begun.start == begun.branch else f"; `gitthreads pr end` returns to {begun.start}"
    say_result(arguments.json, begun.to_json(), f"on {begun.branch} for #{begun.pr}{back}")
    return 0


def _threads(loop: ReviewLoop, arguments: Arguments) -> int:
    findings = loop.threads(unresolved=arguments.unresolved)
    if on_terminal() and not arguments.json:
        show_findings(findings)
    else:
        say_json(findings.to_json())
    return 0


def _remaining(loop: ReviewLoop, arguments: Arguments) -> int:
    left = loop.remaining()
    say_result(arguments.json, left.to_json(), str(left.bots))
    if left.others or left.deleted:
        remark(f"unresolved: {describe_remaining(left)}", "note")
    return 0


def _plan(loop: ReviewLoop, arguments: Arguments) -> int:
    fields = loop.plan()
    text = json.dumps(fields, indent=2, ensure_ascii=False)
    # `say` would spell a control character in a way that JSON cannot read.
    say_result(
        arguments.json,
        fields,
        text if without_controls(text) == text else json.dumps(fields, indent=2),
    )
    return 0


def _settle(loop: ReviewLoop, arguments: Arguments) -> int:
    if arguments.plan == "-":
        wanted = Plan.parse(read_text("-"), "standard input")
    else:
        wanted = Plan.read(arguments.plan)
    with late_spinner() as progress:
        done = loop.settle(wanted, dry_run=arguments.dry_run, progress=progress)
    say_result(arguments.json, done.to_json(), "\n".join(_settlement_lines(done)))
    for warning in done.warnings:
        warn(warning)
    for name in done.due:
        warn(f'{name} is due a rule: add one to "rules" in the plan, and settle it again')
    failures = [f"{thread.id}: {thread.failure}" for thread in done.threads if thread.failure]
    for failure in failures:
        remark(failure, "error" if done.exit_code else "warning")
    if failures:
        remark("run this again with the same plan; it does only what is left", "hint")
    return done.exit_code


def _request_review(loop: ReviewLoop, arguments: Arguments) -> int:
    asked = loop.request_review(max_rounds=arguments.max_rounds)
    cap = f" of {asked.max_rounds}" if asked.max_rounds else ""
    line = f"asked for a review of {asked.head[:7]} (request {asked.round}{cap})"
    say_result(arguments.json, asked.to_json(), f"{line}: {', '.join(asked.posted)}")
    if asked.not_asked:
        remark(f"no trigger is known for {', '.join(asked.not_asked)}", "note")
    return 0


def _end(loop: ReviewLoop, arguments: Arguments) -> int:
    summary = loop.end(reason=arguments.reason and read_text(arguments.reason))
    if on_terminal() and not arguments.json:
        show_summary(summary)
    else:
        say_result(arguments.json, summary.to_json(), str(summary))
    for warning in summary.warnings:
        warn(warning)
    for problem in summary.problems:
        print_error(problem)
    return summary.exit_code


def _print_verdict(verdict: Verdict, arguments: Arguments) -> int:
    say_result(arguments.json, verdict.to_json(), f"{verdict.state} {verdict.head}")
    if not arguments.json:
        remark(verdict.reason, "note")
    return verdict.exit_code


def _settlement_lines(done: Settlement) -> list[str]:
    lines = [
        f"{one.disposition:<9} {one.site}: {_what_happened(one, done.dry_run)}"
        for one in done.threads
    ]
    steps = [f"recorded {plural(len(done.recorded), 'hit')}"]
    steps += [f"promoted {name}" for name in done.promoted]
    head = "" if done.dry_run else f" {done.head[:7]}"
    steps.append(f"pushed{head}" if done.pushed else "pushed nothing")
    lead = "dry run; would have" if done.dry_run else f"round {done.round}:"
    left = "would remain" if done.dry_run else "remaining"
    return [*lines, f"{lead} {', '.join(steps)}", f"{left}: {describe_remaining(done.remaining)}"]


def _what_happened(thread: ThreadResult, dry_run: bool) -> str:
    done = ("replied", "resolved", "left open")
    words = ("would reply", "would resolve", "would leave open") if dry_run else done
    facts = zip(words, (thread.replied, thread.resolved, thread.left_open), strict=True)
    return ", ".join(word for word, holds in facts if holds) or "already settled"

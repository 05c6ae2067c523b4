"""Each `gitthreads pr` command: call the library, and print."""

import json

from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments
from gitthreads.cli.render.output import (
    on_terminal,
    print_error,
    remark,
    say_json,
    say_result,
    warn,
)
from gitthreads.cli.render.review import late_spinner, show_findings, show_summary, spinner
from gitthreads.review.loop import ReviewLoop
from gitthreads.review.round.plan import Plan
from gitthreads.review.round.replies import ThreadResult
from gitthreads.review.round.settle import Settlement
from gitthreads.review.summary import describe_remaining
from gitthreads.review.verdict import Verdict
from gitthreads.text import plural, without_controls


def infer(loop: ReviewLoop, arguments: Arguments) -> int:
    number = loop.infer()
    say_result(arguments.json, {"pr": number}, str(number))
    return 0


def observe(loop: ReviewLoop, arguments: Arguments) -> int:
    return _print_verdict(loop.observe(), arguments)


def wait(loop: ReviewLoop, arguments: Arguments) -> int:
    with spinner("waiting for a review") as progress:
        verdict = loop.wait(
            interval=arguments.interval, max_secs=arguments.max_secs, progress=progress
        )
    return _print_verdict(verdict, arguments)


def begin(loop: ReviewLoop, arguments: Arguments) -> int:
    begun = loop.begin()
    for warning in begun.warnings:
        warn(warning)
    back = "" if begun.start == begun.branch else f"; `gitthreads pr end` returns to {begun.start}"
    say_result(arguments.json, begun.to_json(), f"on {begun.branch} for #{begun.pr}{back}")
    return 0


def threads(loop: ReviewLoop, arguments: Arguments) -> int:
    findings = loop.threads(unresolved=arguments.unresolved)
    if on_terminal() and not arguments.json:
        show_findings(findings)
    else:
        say_json(findings.to_json())
    return 0


def remaining(loop: ReviewLoop, arguments: Arguments) -> int:
    left = loop.remaining()
    say_result(arguments.json, left.to_json(), str(left.bots))
    if left.others or left.deleted:
        remark(f"unresolved: {describe_remaining(left)}", "note")
    return 0


def plan(loop: ReviewLoop, arguments: Arguments) -> int:
    fields = loop.plan()
    text = json.dumps(fields, indent=2, ensure_ascii=False)
    # `say` would spell a control character in a way that JSON cannot read.
    say_result(
        arguments.json,
        fields,
        text if without_controls(text) == text else json.dumps(fields, indent=2),
    )
    return 0


def settle(loop: ReviewLoop, arguments: Arguments) -> int:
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


def request_review(loop: ReviewLoop, arguments: Arguments) -> int:
    asked = loop.request_review(max_rounds=arguments.max_rounds)
    cap = f" of {asked.max_rounds}" if asked.max_rounds else ""
    line = f"asked for a review of {asked.head[:7]} (request {asked.round}{cap})"
    say_result(arguments.json, asked.to_json(), f"{line}: {', '.join(asked.posted)}")
    if asked.not_asked:
        remark(f"no trigger is known for {', '.join(asked.not_asked)}", "note")
    return 0


def end(loop: ReviewLoop, arguments: Arguments) -> int:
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

"""`gitthreads pr`: its commands and flags."""

import os
from collections.abc import Callable
from functools import partial

from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.reviews import pr_steps
from gitthreads.git.repository import Repository
from gitthreads.review.loop import ReviewLoop

Step = Callable[[ReviewLoop, Arguments], int]


def declare(parser: Parser) -> None:
    parser.show_examples("pr wait --pr 118", "pr settle --plan /tmp/plan.json")

    infer = parser.subcommand(
        "infer", "print the number of the pull request that is meant", "infer-pr"
    )
    infer.set_defaults(pr=None, ledger=None)
    infer.runs(partial(_run, pr_steps.infer), "pr infer")

    def step(run: Step, summary: str, example: str, *aliases: str) -> Parser:
        name = run.__name__.replace("_", "-")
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

    step(pr_steps.observe, "print the verdict on the current head", "--pr 118")

    wait = step(pr_steps.wait, "wait for a verdict on the current head", "--pr 118 --max-secs 600")
    wait.add_argument(
        "--interval", default="30s", metavar="SPAN", help="between checks (default: 30s)"
    )
    wait.add_argument("--max-secs", default="30m", metavar="SPAN", help="in all (default: 30m)")

    step(pr_steps.begin, "switch to the head branch, remembering this one", "--pr 118")

    threads = step(pr_steps.threads, "list every review thread", "--unresolved --json", "list")
    threads.add_argument("--unresolved", action="store_true", help="leave out resolved threads")

    step(pr_steps.remaining, "count the unresolved bot threads", "--pr 118")
    step(pr_steps.plan, "print a plan for `settle` to fill in", "--pr 118 > /tmp/plan.json")

    settle = step(
        pr_steps.settle, "record, push, reply and resolve one round", "--plan /tmp/plan.json"
    )
    settle.add_argument("--plan", required=True, metavar="FILE", help="`-` for standard input")
    settle.add_argument("--dry-run", action="store_true", help="check the plan; change nothing")
    settle.takes_allow_secret()

    request = step(
        pr_steps.request_review, "ask for a review, once for each head", "--max-rounds 3"
    )
    request.add_argument(
        "--max-rounds", type=int, metavar="N", help="the cap on requests; 0 for none (default: 6)"
    )

    end = step(
        pr_steps.end, "go back to the starting branch, and summarise", '--reason "one round only"'
    )
    end.add_argument("--reason", metavar="TEXT", help="why the loop ends, for the summary")


def _run(step: Step, arguments: Arguments) -> int:
    ledger = arguments.ledger and os.path.abspath(arguments.ledger)
    return step(ReviewLoop(Repository.discover(), arguments.pr, ledger=ledger), arguments)

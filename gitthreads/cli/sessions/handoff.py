"""The `handoff` command."""

from gitthreads.briefing.handoff.prompt import build_handoff
from gitthreads.cli.common import open_store, report_problems, say_laid_out
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say_json


def declare(parser: Parser) -> None:
    parser.add_argument("--output", metavar="FILE", help="write it there rather than print it")
    parser.add_argument("--max-chars", metavar="N", type=int, default=6000, help="default: 6000")
    parser.add_argument("--check", action="store_true", help="run the waits, and give verdicts")
    parser.add_argument("--detail", action="store_true", help="each thread's last three entries")
    parser.add_argument("--private", action="store_true", help="add private and personal threads")
    parser.runs(_handoff, "handoff --output HANDOFF.md")


def _handoff(arguments: Arguments) -> int:
    handoff = build_handoff(
        open_store(),
        max_chars=arguments.max_chars,
        detail=arguments.detail,
        check=arguments.check,
        output=arguments.output,
        private=arguments.private,
    )
    if arguments.json:
        say_json(handoff.to_json())
    elif arguments.output:
        remark(f"wrote {arguments.output} ({len(handoff.text)} characters)")
    else:
        say_laid_out(handoff.text)
    return report_problems(handoff.problems)

"""The `install` and `uninstall` commands."""

from gitthreads.agents.adapters import ADAPTERS
from gitthreads.agents.install.installer import install, uninstall
from gitthreads.agents.install.plan import InstallResult
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say, say_json, warn

_DONE = {"create": "created", "update": "updated", "remove": "removed"}


def declare_install(parser: Parser) -> None:
    _add_arguments(parser, "also register the MCP server")
    parser.runs(_install, "install claude", "install codex --user --mcp --dry-run")


def declare_uninstall(parser: Parser) -> None:
    _add_arguments(parser, "accepted; the MCP server goes either way")
    parser.runs(_uninstall, "uninstall claude", "uninstall gemini --user")


def _add_arguments(parser: Parser, about_mcp: str) -> None:
    parser.add_argument(
        "agent",
        choices=list(ADAPTERS),
        help="agents-md is a block in AGENTS.md, for any other agent",
    )
    parser.add_argument("--user", action="store_true", help="for all your repositories")
    parser.add_argument("--mcp", action="store_true", help=about_mcp)
    parser.add_argument("--dry-run", action="store_true", help="say what would change")


def _install(arguments: Arguments) -> int:
    result = install(
        arguments.agent, user=arguments.user, mcp=arguments.mcp, dry_run=arguments.dry_run
    )
    return _report(arguments, result, "already installed")


def _uninstall(arguments: Arguments) -> int:
    result = uninstall(arguments.agent, user=arguments.user, dry_run=arguments.dry_run)
    where = "for this user" if arguments.user else "in this repository"
    return _report(arguments, result, f"nothing to remove {where}")


def _report(arguments: Arguments, result: InstallResult, unchanged: str) -> int:
    if arguments.json:
        changes = [change._asdict() for change in result.changes]
        say_json({**result._asdict(), "changes": changes, "dry_run": arguments.dry_run})
        return 0
    for path, action, detail in result.changes:
        verb = f"would {action}" if arguments.dry_run else _DONE[action]
        say(f"{verb} {path}" + (f" ({detail})" if detail else ""))
    if not result.changes:
        remark(unchanged)
    for warning in result.warnings:
        warn(warning)
    for step in result.next_steps:
        remark(step, "note")
    return 0

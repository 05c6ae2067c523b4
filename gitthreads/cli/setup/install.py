"""The `install` and `uninstall` commands."""

from gitthreads.agents.adapters import ADAPTERS
from gitthreads.agents.install.installer import install, uninstall
from gitthreads.agents.install.manifest import FEATURES
from gitthreads.agents.install.plan import InstallResult, joined
from gitthreads.cli.common import scan_progress
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say, say_json, warn
from gitthreads.cli.setup.init import report_init
from gitthreads.setup.agents import set_up

_DONE = {"create": "created", "update": "updated", "remove": "removed"}


def declare_install(parser: Parser) -> None:
    about = "by default each that this repository or you use, after `init`"
    parser.add_argument("agent", nargs="?", choices=list(ADAPTERS), help=about)
    _add_arguments(parser, "also register the MCP server")
    parser.add_argument("--cloud", action="store_true", help="also get gitthreads into its cloud")
    parser.add_argument(
        "--with",
        dest="features",
        action="append",
        metavar="FEATURES",
        help=f"also the skills and permissions for these: {','.join(FEATURES)}",
    )
    parser.runs(_install, "install", "install claude --cloud --with watch,review")


def declare_uninstall(parser: Parser) -> None:
    about = "by default all; agents-md is a block in AGENTS.md"
    parser.add_argument("agent", nargs="?", choices=list(ADAPTERS), help=about)
    _add_arguments(parser, "accepted; the MCP server goes either way")
    parser.runs(_uninstall, "uninstall claude", "uninstall gemini --user")


def _add_arguments(parser: Parser, about_mcp: str) -> None:
    parser.add_argument("--user", action="store_true", help="for all your repositories")
    parser.add_argument("--mcp", action="store_true", help=about_mcp)
    parser.add_argument("--dry-run", action="store_true", help="say what would change")


def _install(arguments: Arguments) -> int:
    options = {name: getattr(arguments, name) for name in ("user", "mcp", "cloud", "dry_run")}
    options["features"] = ",".join(arguments.features or ()).replace(",", " ").split()
    if arguments.agent:
        return _report(arguments, install(arguments.agent, **options), "already installed")
    results, started = set_up(**options, progress=scan_progress)
    whole = joined(results.values())
    if arguments.json:
        extra = {"agents": list(results), "init": started and started.to_json()}
        say_json({**_as_json(arguments, whole), **extra})
        return 0
    say(f"Setting up {', '.join(ADAPTERS[name].title for name in results)}.")
    _report(arguments, whole, "already installed")
    if started:  # last, since it ends with the question to try
        report_init(started)
    elif not arguments.user:
        say("would run `gitthreads init`")
    return 0


def _uninstall(arguments: Arguments) -> int:
    user = arguments.user
    result = uninstall(arguments.agent, user=user, dry_run=arguments.dry_run)
    if not (arguments.agent or user):
        result.next_steps.append(
            "your threads stay; to undo `init` as well, run `gitthreads init --undo`"
        )
    where = "for this user" if user else "in this repository"
    return _report(arguments, result, f"nothing to remove {where}")


def _as_json(arguments: Arguments, result: InstallResult) -> dict[str, object]:
    changes = [change._asdict() for change in result.changes]
    return {**result._asdict(), "changes": changes, "dry_run": arguments.dry_run}


def _report(arguments: Arguments, result: InstallResult, unchanged: str) -> int:
    if arguments.json:
        say_json(_as_json(arguments, result))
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

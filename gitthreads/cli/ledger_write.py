"""The `gitthreads ledger` commands that write."""

from __future__ import annotations

import os

from gitthreads.cli import ledger_json
from gitthreads.cli.inputs import read_text
from gitthreads.cli.output import remark, say, say_json, warn
from gitthreads.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.cli.parser import Arguments
    from gitthreads.ledger import Ledger


def record(ledger: Ledger, arguments: Arguments) -> int:
    from gitthreads.ledger.entries import accepted

    result = ledger.record(
        arguments.class_name,
        arguments.site,
        int(accepted("PR number", arguments.pr)),
        fix=arguments.fix,
        thread=arguments.thread,
        summary=arguments.summary and read_text(arguments.summary),
        date=arguments.date,
    )
    name = result.hit.class_name
    if arguments.json:
        say_json({**result._asdict(), "hit": ledger_json.fields(result.hit)})
    else:
        say(f"recorded {name} {result.hit.thread}")
    for warning in result.warnings:
        warn(warning)
    if result.due:
        remark(f"{name} has {plural(result.hits, 'hit')}, and is due a rule", "note")
        remark(f"run `gitthreads ledger promote --class {name} --rule TEXT`", "hint")
    return 0


def promote(ledger: Ledger, arguments: Arguments) -> int:
    rule, hits, needed, commit = ledger.promote(
        arguments.class_name,
        read_text(arguments.rule),
        threshold=arguments.threshold,
        commit=arguments.commit,
    )
    if arguments.json:
        evidence = {"hits": len(hits), **ledger_json.threshold(needed)}
        say_json({"rule": ledger_json.fields(rule), **evidence, "commit": commit})
    else:
        basis = f"{plural(len(hits), 'hit')}, threshold {needed.value} from {needed.source}"
        say(f"promoted {rule.class_name} ({basis})")
    _say_where_it_stands(ledger, commit, arguments)
    return 0


def retire(ledger: Ledger, arguments: Arguments) -> int:
    reason = read_text(arguments.reason)
    retired, commit = ledger.retire(arguments.class_name, reason, commit=arguments.commit)
    if arguments.json:
        say_json({"retired": ledger_json.fields(retired), "commit": commit})
    else:
        say(f"retired {retired.class_name}")
    _say_where_it_stands(ledger, commit, arguments)
    return 0


def reclaim(ledger: Ledger, arguments: Arguments) -> int:
    removed = ledger.reclaim()
    if arguments.json:
        say_json({"reclaimed": removed})
    else:
        say(f"removed {ledger.path}.lock" if removed else "no lock to remove")
    return 0


def _say_where_it_stands(ledger: Ledger, commit: str | None, arguments: Arguments) -> None:
    if os.path.isabs(ledger.path) and arguments.commit:
        warn("not committed: the ledger is outside this repository")
    elif commit and not arguments.json:
        remark(f"committed {commit[:7]}; prompts follow once it is on the default branch", "note")

"""The `gitthreads ledger` commands that write."""

import os

from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments
from gitthreads.cli.render import ledger_json
from gitthreads.cli.render.output import remark, say_result, warn
from gitthreads.errors import CommitError, not_committed
from gitthreads.ledger import Ledger
from gitthreads.ledger.file.entries import accepted
from gitthreads.text import plural


def record(ledger: Ledger, arguments: Arguments) -> int:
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
    fields = {**result._asdict(), "hit": ledger_json.fields(result.hit)}
    say_result(arguments.json, fields, f"recorded {name} {result.hit.thread}")
    for warning in result.warnings:
        warn(warning)
    if result.due:
        remark(f"{name} has {plural(result.hits, 'hit')}, and is due a rule", "note")
        remark(f"run `gitthreads ledger promote --class {name} --rule TEXT`", "hint")
    return 0


def promote(ledger: Ledger, arguments: Arguments) -> int:
    text = read_text(arguments.rule)
    done = ledger.promote(arguments.class_name, text, threshold=arguments.threshold, commit=False)
    hits, needed = len(done.hits), done.threshold
    return _commit_and_report(
        ledger,
        arguments,
        {"rule": ledger_json.fields(done.rule), "hits": hits, **needed.to_json()},
        f"promoted {done.rule.class_name} "
        f"({plural(hits, 'hit')}, threshold {needed.value} from {needed.source})",
    )


def retire(ledger: Ledger, arguments: Arguments) -> int:
    retired = ledger.retire(arguments.class_name, read_text(arguments.reason), commit=False).retired
    fields: dict[str, object] = {"retired": ledger_json.fields(retired)}
    return _commit_and_report(ledger, arguments, fields, f"retired {retired.class_name}")


def reclaim(ledger: Ledger, arguments: Arguments) -> int:
    removed = ledger.reclaim()
    text = f"removed {ledger.path}.lock" if removed else "no lock to remove"
    say_result(arguments.json, {"reclaimed": removed}, text)
    return 0


def _commit_and_report(
    ledger: Ledger, arguments: Arguments, fields: dict[str, object], text: str
) -> int:
    """The result stands, and is printed, even when the commit fails."""
    commit = failure = None
    try:
        commit = ledger.commit() if arguments.commit else None
    except CommitError as error:
        failure = error
    say_result(arguments.json, {**fields, "commit": commit}, text)
    if failure:
        raise failure
    if os.path.isabs(ledger.path) and arguments.commit:
        warn(not_committed("the ledger is outside this repository").message)
    elif commit and not arguments.json:
        remark(f"committed {commit[:7]}; prompts follow once it is on the default branch", "note")
    return 0

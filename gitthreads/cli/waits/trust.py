"""The `trust` command: approving shell predicates, and revoking approvals."""

import re
import sys

from gitthreads.cli.asking import can_prompt, prompt
from gitthreads.cli.common import add_ref, open_store, report_problems
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say, say_json, say_result, say_unmasked
from gitthreads.errors import ThreadError, UsageError
from gitthreads.git.repository import Repository
from gitthreads.model import Summary
from gitthreads.secrets import find_secrets, mask
from gitthreads.text import one_line, plural, visible
from gitthreads.threads.listing import Listing, list_threads
from gitthreads.threads.reading import get_thread
from gitthreads.waits.grants import hash_programs
from gitthreads.waits.waits import Waits

_CAVEAT = (
    "Approval lasts until the wait is closed. It covers this text and the programs named under it, "
    "but not what they call or read. After a pull, it runs again only when you `check` it."
)


def declare(parser: Parser) -> None:
    add_ref(parser, "?")
    parser.add_argument("--yes", action="store_true", help="approve without asking")
    parser.add_argument("--revoke", action="store_true", help="withdraw it; with no REF, all")
    parser.runs(_trust, "trust pr-118", "trust pr-118 --revoke")


def _trust(arguments: Arguments) -> int:
    store = open_store()
    waits = Waits(store)
    named = None if arguments.ref is None else get_thread(store, arguments.ref)
    if named and not _predicate(named).strip():
        cause = (named.wait and named.wait.problem) or "it has no predicate"
        raise ThreadError(f"nothing to approve in {named.id}: {cause}", hint=f"see {named.path}")
    if arguments.revoke:
        count = waits.revoke(_predicate(named) if named else None)
        say_result(arguments.json, {"revoked": count}, f"withdrew {plural(count, 'approval')}")
        return 0
    listing = Listing([named]) if named else list_threads(store)
    threads = [t for t in listing if _predicate(t).strip()]
    pending = [t for t in threads if not waits.is_trusted(_predicate(t), t.path)]
    approved = _approve(waits, store.repository, pending, arguments)
    if arguments.json:
        say_json({"trusted": [{"id": t.id, "predicate": _predicate(t)} for t in approved]})
    elif pending:
        say(f"approved {plural(len(approved), 'predicate')}")
    else:
        remark("already approved" if named else "no predicate is waiting for approval")
    unreadable = report_problems(listing.problems)
    return unreadable or int(len(approved) < len(pending))


def _approve(
    waits: Waits, repository: Repository, pending: list[Summary], arguments: Arguments
) -> list[Summary]:
    show = remark if arguments.json else say
    approved = []
    if pending:
        remark(_CAVEAT)
    for thread in pending:
        # What is approved is the text that was shown, even if the file changes meanwhile.
        predicate = _predicate(thread)
        # A mask may hide a plain word, but nothing that a shell would act on.
        hidden = "".join(predicate[start:end] for start, end, _ in find_secrets(predicate))
        is_inert = not re.search(r"[^\w.+/%=@:-]", hidden)
        lines = visible(mask(predicate) if is_inert else predicate).split("\n")
        text = "\n".join([f"{one_line(thread.id)} runs:", *(f"  | {line}" for line in lines)])
        say_unmasked(text, sys.stderr if arguments.json else sys.stdout)
        programs = hash_programs(repository, predicate)
        for name in programs:
            show(f"  and so the program {one_line(visible(name))}, as it is now")
        size = f"{plural(len(lines), 'line')}, {plural(len(predicate), 'character')}"
        if arguments.yes or prompt(f"Let it run ({size})? [y/N]").lower() in ("y", "yes"):
            if hash_programs(repository, predicate) != programs:
                raise ThreadError(
                    f"a program of {thread.id} has just changed", hint="read it again"
                )
            waits.trust(predicate, thread.path)
            approved.append(thread)
    if pending and not arguments.yes and not can_prompt():
        raise UsageError(
            "nothing was approved: there is no terminal to ask on",
            hint="once a person has read the command, run this again with --yes",
        )
    return approved


def _predicate(thread: Summary) -> str:
    return (thread.wait and thread.wait.predicate) or ""

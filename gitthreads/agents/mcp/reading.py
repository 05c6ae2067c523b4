"""The tools that read threads."""

from typing import Annotated, Literal

from pydantic import Field

from gitthreads.agents.mcp.call import Call, Limit, Paths, Ref, Reply
from gitthreads.agents.mcp.size import MOST_CHARACTERS, size_of
from gitthreads.briefing.full_thread import whole_thread
from gitthreads.store.dates import with_opening_date
from gitthreads.store.packages import packages_notice
from gitthreads.text import one_line
from gitthreads.threads.reading import statements_for

Status = Literal["active", "open", "in_progress", "resolved", "all"]
_PAGE = 30_000  # characters
_ENTRY_CHARACTERS = 700  # so that a full page stays within what clients accept


def list_threads(
    call: Call, status: Status = "active", tags: tuple[str, ...] = (), limit: Limit = 30
) -> Reply:
    """List threads, the most recently active first. `omitted` counts those past the limit."""
    listing = call.store.list(status, tags=tags)
    rows = [thread.to_json() for thread in listing[:limit]]
    call.remarks += filter(None, [packages_notice(call.store.repository)])
    counts = {"omitted": len(listing) - len(rows), "hidden": listing.hidden}
    return call.reply({"threads": rows, **counts}, listing.problems)


def search_threads(
    call: Call,
    query: Annotated[str, Field(description="Words that must all occur; quotes make a phrase")],
    status: Status = "all",
    tags: tuple[str, ...] = (),
    limit: Limit = 10,
) -> Reply:
    """Find the threads that hold every one of some exact words, resolved ones too."""
    hits = call.store.search(query, status, tags=tags, limit=limit)
    return call.reply(hits.to_json(), hits.problems)


def recall(
    call: Call,
    text: Annotated[str, Field(description="A question, a task or an error, of any length")],
    status: Status = "all",
    tags: tuple[str, ...] = (),
    limit: Limit = 5,
) -> Reply:
    """Ask what is already known, in your own words: the best entries, standing decisions and
    resolutions of the nearest threads, ADRs, reverts, commits and review rules. Use it before you
    decide or debug."""
    answers = call.store.recall(text, status, tags=tags, limit=limit)
    return call.reply(answers.to_json(), answers.problems)


def why(
    call: Call,
    paths: Annotated[Paths, Field(description="Each a file, a folder or PATH:LINE", min_length=1)],
    limit: Limit = 20,
) -> Reply:
    """Get the constraints, decisions, rules and commits behind some code, before you change it.
    A note whose `state` is changed or gone may no longer hold."""
    known = call.store.why(call.located(paths))
    notes = [note.to_json() for note in known.notes[:limit]]
    rules = [rule.to_json() for rule in known.rules]
    commits = [commit.to_json() for commit in known.commits]
    counts = {"omitted": len(known.notes) - len(notes), "missing": known.missing}
    return call.reply(
        {"notes": notes, "rules": rules, "commits": commits, **counts}, known.problems
    )


def read_thread(
    call: Call,
    ref: Ref,
    whole: Annotated[bool, Field(description="Every entry, rather than a briefing")] = False,
    offset: Annotated[int, Field(ge=0, description="The `next_offset` of a long result")] = 0,
) -> Reply:
    """Get a briefing to resume a thread from: decisions, open questions, last entries."""
    if whole:
        thread = call.store.get(ref)
        dated = with_opening_date(call.store.repository, thread)
        text = whole_thread(dated, statements_for(call.store, thread))
    else:
        text = call.store.resume(ref)
    end = offset + _PAGE
    while size_of(text[offset:end]) > MOST_CHARACTERS - 5000:  # escapes make a page longer
        end = (offset + end) // 2
    rest = {"next_offset": end} if len(text) > end else {}
    return call.reply({"text": text[offset:end], **rest})


def get_handoff(call: Call, max_chars: int = 6000, detail: bool = False) -> Reply:
    """Get a prompt from which a reader with no context can carry on: the goal, active threads,
    rules and first actions. `detail` adds each thread's last entries."""
    handoff = call.store.handoff(max_chars=max_chars, detail=detail)
    return call.reply({"text": str(handoff)}, handoff.problems)


def read_log(
    call: Call,
    ref: Ref | None = None,
    type: Annotated[str | None, Field(description="As for append_entry, or resolution")] = None,
    since: Annotated[str | None, Field(description="A date, or a span such as 7d")] = None,
    author: str | None = None,
    tags: tuple[str, ...] = (),
    limit: Limit = 30,
) -> Reply:
    """List entries across all threads, newest first, with long ones cut short. The type `decision`
    gives the project's decision record. `more` says that there are older ones."""
    rows = call.store.log(
        ref, type=type or (), since=since, author=author, tags=tags, limit=limit + 1
    )
    entries = [
        row.to_json() | {"content": one_line(row.statement.text, _ENTRY_CHARACTERS)}
        for row in rows[:limit]
    ]
    return call.reply({"entries": entries, "more": len(rows) > limit}, rows.problems)

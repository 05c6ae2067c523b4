"""The tools for `log`, `edit` and `redact`."""

from typing import Annotated

from pydantic import Field

from gitthreads.agents.mcp.call import Limit, Ref, Reply, Worktree, calling
from gitthreads.secrets import mask
from gitthreads.text import one_line

_ENTRY_CHARACTERS = 700  # so that a full page stays within what clients accept


def read_log(
    ref: Ref | None = None,
    type: Annotated[str | None, Field(description="As for append_entry, or resolution")] = None,
    since: Annotated[str | None, Field(description="A date, or a span such as 7d")] = None,
    author: str | None = None,
    tags: tuple[str, ...] = (),
    limit: Limit = 30,
    worktree: Worktree = None,
) -> Reply:
    """List entries across all threads, newest first, with long ones cut short. The type `decision`
    gives the project's decision record. `more` says that there are older ones."""
    with calling(worktree) as call:
        rows = call.store.log(
            ref, type=type or (), since=since, author=author, tags=tags, limit=limit + 1
        )
        entries = [
            row.to_json() | {"content": one_line(mask(row.entry.content), _ENTRY_CHARACTERS)}
            for row in rows[:limit]
        ]
        return call.reply({"entries": entries, "more": len(rows) > limit}, rows.problems)


def edit_thread(
    ref: Ref,
    title: str | None = None,
    tags: Annotated[tuple[str, ...], Field(description="Tags to add")] = (),
    untags: Annotated[tuple[str, ...], Field(description="Tags to remove")] = (),
    worktree: Worktree = None,
) -> Reply:
    """Change a thread's title or tags. Its id stays."""
    with calling(worktree) as call:
        return call.write(lambda: call.store.edit(ref, title=title, tags=tags, untags=untags))


def redact_entry(
    ref: Ref,
    entry: Annotated[
        int | str | None, Field(description="A number or id; by default every secret in the thread")
    ] = None,
    worktree: Worktree = None,
) -> Reply:
    """Remove a secret from an entry, or its whole text if none is recognised. Text that was
    committed is removed by a new commit. For a mere mistake, append a correction instead."""
    with calling(worktree) as call:
        reply = call.write(lambda: call.store.redact(ref, entry).thread)
        call.remarks.append("if it was ever committed, git's history still has it: revoke it")
        return reply | call.reply({})

"""The tools that write threads."""

from typing import Annotated, Literal

from pydantic import Field

from gitthreads.agents.mcp.call import Call, Limit, Paths, Ref, Reply
from gitthreads.audit import settling
from gitthreads.knowledge.standing import as_it_stands, last_statement
from gitthreads.model import Thread
from gitthreads.recall.reminders import same_topic
from gitthreads.threads.names.lookup import load_named
from gitthreads.threads.write.appending import DEFAULT_TYPE
from gitthreads.threads.write.targets import find_question

EntryType = Literal["note", "decision", "finding", "question", "next", "dead-end", "constraint"]
Names = int | str | tuple[int | str, ...] | None


def open_thread(
    call: Call,
    title: str,
    context: Annotated[str, Field(description="Why it exists, for a reader new to it")] = "",
    tags: tuple[str, ...] = (),
    private: Annotated[bool, Field(description="Only for this user; never committed")] = False,
) -> Reply:
    """Start a thread for a question that will outlast this session. A thread is not a task."""
    call.remarks += same_topic(call.store.repository, title)
    return call.write(lambda: call.store.open(title, context=context, tags=tags, private=private))


def append_entry(
    call: Call,
    ref: Ref,
    text: Annotated[str, Field(description="Optional with `done` or `confirms`")] = "",
    type: Annotated[
        EntryType | None, Field(description="Default: note, or the kind that it corrects")
    ] = None,
    corrects: Annotated[Names, Field(description="Entries, by number or id")] = None,
    answers: Annotated[
        int | str | None, Field(description="A question's id or entry number")
    ] = None,
    tags: tuple[str, ...] = (),
    done: Annotated[Names, Field(description="Finished next steps")] = None,
    files: Annotated[Paths, Field(description="The code it is about: PATH[:LINE[-LINE]]")] = (),
    confirms: Annotated[
        Names, Field(description="Entries that still hold, though their code changed")
    ] = None,
    applies_to: Annotated[Paths, Field(description="Where it holds: .gitignore globs")] = (),
    forbid: Annotated[Paths, Field(description="Stop added lines that match (RE2)")] = (),
    forbid_command: Annotated[Paths, Field(description="Stop shell commands that match")] = (),
    no_edit: Annotated[bool, Field(description="Stop edits by hand in `applies_to`")] = False,
    requires: Annotated[Paths, Field(description="Globs that must change with it")] = (),
) -> Reply:
    """Add what you learned or decided, a `next` step, a `dead-end` (tried, and why it failed) or a
    `constraint` (a rule; those two take checks). Entries never change: correct one with another."""
    answered = {}
    if answers is not None:
        asking = as_it_stands(load_named(call.store.repository, ref, strict=True).thread)
        question = find_question(asking, answers)
        answers = question.id
        answered = {"answered": {"id": question.id, "text": question.text}}

    def write() -> Thread:
        thread = call.store.append(
            ref,
            text,
            type=type or DEFAULT_TYPE,
            corrects=corrects,
            answers=answers,
            done=done,
            confirms=confirms,
            files=call.located(files),
            applies_to=applies_to,
            forbid=forbid,
            forbid_command=forbid_command,
            no_edit=no_edit,
            requires=requires,
            tags=tags,
        )
        if any((applies_to, forbid, forbid_command, no_edit, requires)):
            trial = call.store.try_rule(last_statement(thread))
            call.remarks += [*trial.lines(), *trial.warnings]
        return thread

    return call.write(write) | call.reply(answered)


def audit(
    call: Call,
    keep: Annotated[Paths, Field(description="Ids of items that you checked, and that hold")] = (),
    limit: Limit = 20,
) -> Reply:
    """List what may no longer be true, most urgent first, with evidence. Check each against the
    code. Then keep it, or use append_entry (`corrects`, `done`), retire_entries or close_thread."""
    if keep:
        settling.keep(call.store, *keep)
    queue = call.store.audit()
    items = [item.to_json() for item in queue.items[:limit]]
    return call.reply({"items": items, "omitted": len(queue.items[limit:])}, queue.problems)


def retire_entries(
    call: Call,
    ref: Ref,
    entries: Annotated[tuple[int | str, ...], Field(description="Numbers or ids", min_length=1)],
    reason: str = "",
) -> Reply:
    """Say that entries no longer apply, and that nothing replaces them. They stay readable."""
    return call.write(lambda: call.store.retire(ref, entries, reason=reason))


def close_thread(
    call: Call,
    ref: Ref,
    resolution: Annotated[str, Field(description="How it ended; optional for a duplicate")] = "",
    learn: Annotated[bool, Field(description="Copy its lessons to LEARNINGS.md")] = False,
    duplicate_of: Annotated[str | None, Field(description="The thread that carries on")] = None,
) -> Reply:
    """Resolve a thread, saying how it ended. It stays readable and searchable."""
    return call.write(
        lambda: call.store.close(ref, resolution, learn=learn, duplicate_of=duplicate_of)
    )


def reopen_thread(call: Call, ref: Ref, reason: str) -> Reply:
    """Make a resolved thread active again, so that it can be added to."""
    return call.write(lambda: call.store.reopen(ref, reason))


def edit_thread(
    call: Call,
    ref: Ref,
    title: str | None = None,
    tags: Annotated[tuple[str, ...], Field(description="Tags to add")] = (),
    untags: Annotated[tuple[str, ...], Field(description="Tags to remove")] = (),
) -> Reply:
    """Change a thread's title or tags. Its id stays."""
    return call.write(lambda: call.store.edit(ref, title=title, tags=tags, untags=untags))


def redact_entry(
    call: Call,
    ref: Ref,
    entry: Annotated[
        int | str | None, Field(description="A number or id; by default every secret in the thread")
    ] = None,
) -> Reply:
    """Remove a secret from an entry, or its whole text if none is recognised. Text that was
    committed is removed by a new commit. For a mere mistake, append a correction instead."""
    reply = call.write(lambda: call.store.redact(ref, entry).thread)
    call.remarks.append("if it was ever committed, git's history still has it: revoke it")
    return reply | call.reply({})

"""Next steps that may have been done: they are old, or their file has changed."""

from collections.abc import Iterator
from contextlib import suppress

from gitthreads.audit.changed_code import evidence
from gitthreads.audit.idle_threads import idle_threads
from gitthreads.audit.item import Item
from gitthreads.audit.memory import Memory
from gitthreads.citations.baselines import UNCOMMITTED, find_baselines
from gitthreads.citations.causes import find_causes
from gitthreads.citations.citation import CHANGED, CURRENT, Citation
from gitthreads.citations.reference import is_folder
from gitthreads.citations.states import code_at
from gitthreads.errors import FileError
from gitthreads.times import days_since

_OLD_DAYS = 30


def find(memory: Memory) -> Iterator[Item]:
    told = {(one.thread_path, one.id) for one in memory.citations if one.outdated}
    for citation in _in_edited_files(memory):
        if (key := (citation.thread_path, citation.id)) not in told:
            told.add(key)
            summary = "its file has changed since; is it done?"
            yield Item("step", [citation.statement], summary, evidence(memory, citation))
    # An idle thread is one item, and keeping it keeps its steps.
    idle = {thread.path for thread, _ in idle_threads(memory)}
    kept = {one.path: one.date for one in memory.said if one.attributes.get("kept") == "thread"}
    for step in (one for one in memory.live if one.kind == "next" and one.path not in idle):
        day = max(memory.last_word_on(step).date or "", kept.get(step.path) or "")
        if day and days_since(day) >= _OLD_DAYS and (step.path, step.id) not in told:
            yield Item("step", [step], f"open for {days_since(day)} days; is it done?")


def _in_edited_files(memory: Memory) -> list[Citation]:
    """An edit to a whole file outdates nothing else, but it is how a step gets done."""
    whole = [
        Citation(one.statement, one.reference, one.path)
        for one in memory.citations
        if one.kind == "next" and one.state == CURRENT and not (one.lines or is_folder(one.path))
    ]
    if mentions := [one for one in whole if not one.reference.fingerprint]:
        baselines = find_baselines(memory.locator.history, [one.statement for one in mentions])
        pairs = zip(mentions, baselines, strict=True)
        commits = {one: commit for one, commit in pairs if commit and commit != UNCOMMITTED}
        for one, code in code_at(memory.locator, commits).items():
            one.reference = one.reference._replace(fingerprint=code.fingerprint())
    edited = []
    for one in (one for one in whole if one.reference.fingerprint):
        with suppress(FileError):
            if not memory.locator.work_tree.code(one.path).holds(one.reference.fingerprint):
                one.state = CHANGED
                edited.append(one)
    find_causes(memory.locator, edited)
    return [one for one in edited if one.changed_in]

"""What every tool shares: the store, notes for the caller, and readable errors."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from gitthreads.agents.mcp.size import capped, shortened
from gitthreads.api import Store
from gitthreads.errors import CommitError, GitthreadsError, UsageError
from gitthreads.knowledge.selecting import standing
from gitthreads.knowledge.standing import statements_of
from gitthreads.model import Problem, Summary, Thread
from gitthreads.secrets import mask, mask_data
from gitthreads.system.files import file_errors
from gitthreads.text import one_line, plural, printable

Reply = dict[str, Any]
Ref = Annotated[str, Field(description="A thread's id, the start of one, or part of its title")]
_Worktree = Annotated[
    str | None, Field(description="Your folder, if you have moved to another git worktree")
]
Paths = tuple[str, ...]
Limit = Annotated[int, Field(ge=1)]

_PROBLEMS_NAMED = 20


class Call:
    def __init__(self, worktree: str | None) -> None:
        self.remarks: list[str] = []
        self._folder = worktree or ""
        self.store = started_in = Store.discover(notify=self.remarks.append)
        if worktree:
            self.store = Store.discover(worktree, notify=self.remarks.append)
            if self.store.repository.common_dir != started_in.repository.common_dir:
                raise UsageError(f"{worktree} is not a worktree of {started_in.root}")
        self.store.guards_personal = True

    def located(self, paths: Sequence[str]) -> list[str]:
        """A path counts from the caller's folder."""
        return [os.path.abspath(os.path.join(self._folder, path)) if path else "" for path in paths]

    def reply(self, fields: Reply, problems: Sequence[Problem] = ()) -> Reply:
        """The fields, with `remarks` and `problems` (unreadable files) when there are any."""
        named = [problem.to_json() for problem in problems[:_PROBLEMS_NAMED]]
        if len(problems) > len(named):
            more = plural(len(problems) - len(named), "more file")
            self.remarks.append(f"{more} cannot be read; run `gitthreads doctor`")
        extras = {"remarks": list(dict.fromkeys(self.remarks)), "problems": named}
        own = {key: value for key, value in fields.items() if key not in extras}
        reply: Reply = mask_data(
            own | {key: value for key, value in extras.items() if value}, _sendable
        )
        return reply

    def write(self, change: Callable[[], Thread]) -> Reply:
        """A failed commit is a remark: an error would invite a retry, and a doubled entry."""
        try:
            thread = change()
        except CommitError as error:
            thread = next(each for each in error.threads if isinstance(each, Thread))
            self.remarks.append(f"do not repeat this call; it is {_with_hint(error)}")
        questions: Reply = {
            "open_questions": list(thread.open_questions),
            "question_ids": [question.id for question in thread.questions if question.open],
        }
        if steps := standing(statements_of(thread), "next"):
            questions["open_steps"] = [{"id": s.id, "text": one_line(s.text, 200)} for s in steps]
        return self.reply({"thread": {**Summary.to_json(thread), **questions}})


def as_served(tool: Callable[..., Reply]) -> Callable[..., Reply]:
    """The tool as a client sees it: it takes `worktree` in place of its first parameter."""

    @wraps(tool)
    def serve(worktree: str | None = None, **arguments: object) -> Reply:
        try:
            with file_errors("use"):
                return capped(tool(Call(worktree), **arguments))
        except GitthreadsError as error:  # the SDK hides the message of any exception but its own
            raise ToolError(_with_hint(error)) from error

    _, *own = signature(tool).parameters.values()
    worktree = Parameter("worktree", Parameter.KEYWORD_ONLY, default=None, annotation=_Worktree)
    vars(serve)["__signature__"] = signature(tool).replace(parameters=[*own, worktree])
    return serve


def _with_hint(error: GitthreadsError) -> str:
    cause = shortened(printable(str(error)), 10_000)
    return f"{cause}\nhint: {shortened(printable(error.hint), 10_000)}" if error.hint else cause


def _sendable(text: str) -> str:
    """Without secrets, or lone surrogates (from a file name), which JSON text cannot hold."""
    return mask(text).encode("utf-8", "backslashreplace").decode()

"""The tools for the ledger."""

from typing import Annotated

from pydantic import Field

from gitthreads.agents.adapters import WITH_HOOKS
from gitthreads.agents.install.manifest import features_of
from gitthreads.agents.install.plan import InstallPlan
from gitthreads.agents.install.scope import Scope
from gitthreads.agents.mcp.call import Call, Reply
from gitthreads.errors import GitthreadsError
from gitthreads.ledger import Ledger
from gitthreads.ledger.prompt import count_unlanded, due_classes
from gitthreads.model import Problem
from gitthreads.rules.rulebook import read_rulebook
from gitthreads.store.ledger_location import has_ledger, ledger_path
from gitthreads.store.project import find_project
from gitthreads.text import shell_word


def is_in_use() -> bool:
    """Whether the project has a ledger, or an agent has the review loop's skill."""
    try:
        repository = find_project()
        scopes = (Scope(agent, place) for agent in WITH_HOOKS for place in (repository, None))
        return has_ledger(repository, ledger_path(repository)) or any(
            "review" in features_of(InstallPlan(scope), scope) for scope in scopes
        )
    except GitthreadsError:  # a call will say what is wrong
        return True


def read_ledger(call: Call) -> Reply:
    """Get this project's review rules, to check a change against, with the classes of defect that
    reviews have found and those that are due a rule."""
    repository = call.store.repository
    classes, book = Ledger(repository).classes(), read_rulebook(call.store.index())
    due, problem = due_classes(repository)
    call.remarks += filter(None, [problem, *(str(Problem(*one)) for one in book.troubles[:2])])
    return call.reply(
        {
            "rules": [{"class": name, "text": text} for name, text in book.promoted],
            "rules_not_landed": count_unlanded(repository),
            "classes": {row.class_name: row.hits for row in classes},
            "due": [name for name, _ in due],
        }
    )


def record_finding(
    call: Call,
    class_name: Annotated[str, Field(description="The kind of defect; reuse a known class")],
    site: Annotated[str, Field(description="FILE or FILE:LINE")],
    pr: Annotated[int, Field(description="The pull request's number")],
    fix: Annotated[str | None, Field(description="The fixing commit; HEAD by default")] = None,
    thread: Annotated[str | None, Field(description="The review thread's id, if any")] = None,
    summary: str | None = None,
) -> Reply:
    """Record in the ledger a review finding that has been fixed. It makes no commit."""
    hit, hits, due, warnings = Ledger(call.store.repository).record(
        class_name, site, pr, fix=fix, thread=thread, summary=summary
    )
    call.remarks += warnings
    if due:
        command = f"gitthreads ledger promote --class {shell_word(class_name)} --rule TEXT"
        call.remarks.append(f"{class_name} is due a rule: `{command}`")
    return call.reply({"thread": hit.thread, "fix": hit.fix, "hits": hits, "due": due})

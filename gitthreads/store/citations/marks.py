"""The mark that a briefing puts on an entry whose code has changed or gone."""

from __future__ import annotations

from gitthreads.git.repository import Repository
from gitthreads.store.citations.mentions import may_hold_a_path
from gitthreads.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gitthreads.model import Thread
    from gitthreads.store.citations.citation import Citation

_PLACES_NAMED = 2


def marks(
    repository: Repository, threads: Iterable[Thread], seconds: float | None = None
) -> dict[tuple[str, int], str]:
    """By thread path and entry number. Text outside the entries has the number 0."""
    citing = [thread for thread in threads if _may_cite(thread)]
    if not citing:
        return {}
    from gitthreads.store.citations.states import citations_of

    outdated: dict[tuple[str, int], list[Citation]] = {}
    for citation in citations_of(repository, citing, seconds):
        if citation.outdated:
            outdated.setdefault((citation.thread_path, citation.entry or 0), []).append(citation)
    return {key: _mark(citations) for key, citations in outdated.items()}


def _may_cite(thread: Thread) -> bool:
    texts = [thread.title, thread.context, thread.next_steps, thread.resolution or ""]
    texts += [*thread.open_questions, *(text for _, text in thread.sections)]
    texts += [f"{entry.content} {' '.join(entry.attributes)}" for entry in thread.entries]
    return may_hold_a_path("\n".join(texts))


def _mark(citations: list[Citation]) -> str:
    parts = []
    for state in ("gone", "changed"):
        places = list(dict.fromkeys(one.place for one in citations if one.state == state))
        named = ", ".join(one_line(place, 100) for place in places[:_PLACES_NAMED])
        more = f" and {len(places) - _PLACES_NAMED} more" if places[_PLACES_NAMED:] else ""
        parts += [f"code {state}: {named}{more}"] if places else []
    return f"[{'; '.join(parts)}]"

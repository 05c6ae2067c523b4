"""The mark that briefings and recall put on an entry whose code has changed or gone."""

from __future__ import annotations

from functools import cached_property

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.store.paths import is_thread_path
from gitthreads.system.files import read_file
from gitthreads.text import bare_words, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.citations.citation import Citation
    from gitthreads.citations.locator import Locator

_PLACES_NAMED = 2
_WORDS_COMPARED = 30


class Marks:
    """A thread is looked at when first asked about. What takes over `seconds` goes unmarked."""

    def __init__(self, repository: Repository, seconds: float | None = None) -> None:
        self._repository = repository
        self._seconds = seconds
        self._outdated: dict[str, list[Citation]] = {}

    def of(self, thread_path: str, entry: int | None, text: str) -> str:
        """Empty, or a space and the mark. Typed text is known by its words, having no number."""
        if thread_path not in self._outdated:
            self._outdated[thread_path] = self._find_outdated(thread_path)
        citations = [one for one in self._outdated[thread_path] if _is_in(one, entry, text)]
        parts = []
        for state in ("gone", "changed"):
            places = list(dict.fromkeys(one.place for one in citations if one.state == state))
            named = ", ".join(one_line(place, 100) for place in places[:_PLACES_NAMED])
            more = f" and {len(places) - _PLACES_NAMED} more" if places[_PLACES_NAMED:] else ""
            parts += [f"code {state}: {named}{more}"] if places else []
        return f" [{'; '.join(parts)}]" if parts else ""

    def _find_outdated(self, path: str) -> list[Citation]:
        if not self._may_cite(path):
            return []
        from gitthreads.citations.states import located, with_states
        from gitthreads.store.reading import load_threads

        citations = located(self._locator, load_threads(self._repository, [path]))
        return [one for one in with_states(self._locator, citations) if one.outdated]

    def _may_cite(self, path: str) -> bool:
        """Most threads name no code, and the prompt hook should not parse one to learn that."""
        from gitthreads.citations.mentions import may_hold_a_path
        from gitthreads.formats.limits import THREAD_BYTES

        try:
            data = is_thread_path(path) and read_file(self._repository.path(path), THREAD_BYTES)
        except FileError:
            return False
        return may_hold_a_path((data or b"").replace(b"\0", b"").decode("latin-1"))

    @cached_property
    def _locator(self) -> Locator:
        from gitthreads.citations.locator import Locator
        from gitthreads.git.timed import TimedGit

        return Locator(TimedGit(self._repository, self._seconds))


def _is_in(citation: Citation, entry: int | None, text: str) -> bool:
    if entry and citation.entry:
        return citation.entry == entry
    if (written := citation._statement.entry) and not written.prose:
        return citation.content == text
    said, quoted = bare_words(citation.content), bare_words(text)
    name = bare_words(citation._reference.name.rstrip("/").rpartition("/")[2])
    return name in quoted and (said[:_WORDS_COMPARED] in quoted or quoted[:_WORDS_COMPARED] in said)

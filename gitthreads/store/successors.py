"""Which thread supersedes which. Hooks ask, so this loads no model."""

from __future__ import annotations

from gitthreads.store.paths import id_of
from gitthreads.text import one_line


class Successors:
    """Made from the names that each thread's path claims, as in the catalog's `supersedes` view."""

    def __init__(self, claimed: dict[str, list[str]]) -> None:
        self._claims: dict[str, list[str]] = {}
        for path, names in sorted(claimed.items()):
            for name in names:
                self._claims.setdefault(name.casefold(), []).append(id_of(path))

    def __bool__(self) -> bool:
        return bool(self._claims)

    def of(self, thread_id: str, created: str | None) -> str | None:
        """The id of the thread that says that this one is superseded: perhaps its own."""
        name = thread_id.casefold()
        names = (copy_name(name, created), name, name.rpartition("/")[2])
        others = (by for one in names for by in self._claims.get(one, ()) if by != thread_id)
        return next(others, thread_id if thread_id in self._claims.get(name, ()) else None)


def copy_name(thread_id: str, created: str | None) -> str:
    """What a closed copy claims. The date tells its original from a new thread of that name."""
    return f"{thread_id} {created}".casefold()


def caveat(thread_id: str, superseded_by: str | None) -> str:
    """What follows a thread's status or date wherever it is quoted."""
    if not superseded_by:
        return ""
    by = f" by {one_line(superseded_by, 80)}" if superseded_by != thread_id else ""
    return f", superseded{by}"

"""Which thread supersedes which."""

from collections.abc import Iterable


class Successors:
    """Made from each thread's id and the names that it claims to supersede."""

    def __init__(self, claimed: Iterable[tuple[str, list[str]]]) -> None:
        self._claims: dict[str, list[str]] = {}
        for thread_id, names in sorted(claimed):
            for name in names:
                self._claims.setdefault(name.casefold(), []).append(thread_id)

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

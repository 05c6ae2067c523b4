"""Which thread, or which record, supersedes which."""

from collections.abc import Iterable

from gitthreads.knowledge.statement import Statement

SUPERSEDED, PARTLY_SUPERSEDED = "superseded", "partly superseded"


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


def with_status(one: Statement, status: str, successor: str | None, stands: bool) -> Statement:
    """A statement of a record that has this status."""
    is_replaced = status == SUPERSEDED or (successor and not stands)
    return one._replace(
        status=status + f" by {successor}" * bool(successor and SUPERSEDED in status),
        state="standing" if stands else "lapsed",
        superseded_by=(successor or one.thread) if is_replaced else None,
    )


def as_replaced(statements: list[Statement], in_part: bool, by: str) -> list[Statement]:
    """Those of a record that another says it supersedes. Its own word on that comes first."""
    first = statements[0]
    in_part |= first.status.startswith(PARTLY_SUPERSEDED)
    if " by " in first.status or (in_part and not first.stands):
        return statements
    status = PARTLY_SUPERSEDED if in_part else SUPERSEDED
    return [with_status(one, status, by, in_part) for one in statements]


def copy_name(thread_id: str, created: str | None) -> str:
    """What a closed copy claims. The date tells its original from a new thread of that name."""
    return f"{thread_id} {created}".casefold()

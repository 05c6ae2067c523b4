"""The words of every commit message, in a table of their own so that they outrank no thread."""

import re
from collections.abc import Iterable

from gitthreads.git.history_key import head_key, history_key
from gitthreads.git.messages import Commit, read_move
from gitthreads.git.timed import TimedGit
from gitthreads.index.full_text import FullText, Match
from gitthreads.index.index import Index
from gitthreads.index.source import digest_of
from gitthreads.index.terms import TOKENIZER, split_text
from gitthreads.index.time_limit import TimeLimit

_HEAD, _SEEN, _SHAPE = "messages head", "messages seen", "messages shape"
_TABLES = (
    "CREATE TABLE commits (number INTEGER PRIMARY KEY, id)",
    f"CREATE VIRTUAL TABLE messages USING fts5(subject, body, content='', tokenize='{TOKENIZER}')",
)
# A merge repeats its branch, and gitthreads' own commits repeat a thread or the ledger.
_NOT_NEWS = re.compile(
    r"Merge |threads: |Promote \S+ to a rule|Retire the rule for |\w+ \d+ review (?:rule|finding)"
)
_BODY_CHARACTERS = 4000


class Messages(FullText):
    """A match has a commit's id in place of a status. Only new commits are read."""

    def __init__(self, index: Index) -> None:
        super().__init__(index, "messages")

    def ranked(self, expression: str, limit: int = -1) -> list[Match]:
        return self._database.read(
            "SELECT number, id FROM messages JOIN commits ON number = messages.rowid "
            "WHERE messages MATCH ? ORDER BY bm25(messages, 3, 1), number DESC LIMIT ?",
            expression,
            limit,
        )

    def prepare(self, limit: TimeLimit | None = None, fill: bool = True) -> None:
        database, repository = self._database, self.index.repository
        seen, shape = head_key(repository), digest_of(b"\0".join(history_key(repository)))
        if (database.get_state(_SEEN), database.get_state(_SHAPE)) != (seen, shape):
            with database.writing():
                old = database.get_state(_HEAD) if database.get_state(_SHAPE) == shape else None
                move = read_move(TimedGit(repository), old)
                if move.is_whole:
                    drops = (f"DROP TABLE IF EXISTS {name}" for name in ("commits", "messages"))
                    for statement in (*drops, *_TABLES):
                        database.write(statement)
                self._remove(move.lost)
                self._add(move.gained[::-1])
                for name, value in ((_HEAD, move.head), (_SEEN, seen), (_SHAPE, shape)):
                    database.set_state(name, value)
        [(self.size,)] = database.read("SELECT ifnull(max(number), 0) FROM commits")

    def _add(self, commits: list[Commit]) -> None:
        [(last,)] = self._database.read("SELECT ifnull(max(number), 0) FROM commits")
        news = {one.id: one for one in commits if not _NOT_NEWS.match(one.subject)}
        self._database.write_many("INSERT INTO commits VALUES (?, ?)", enumerate(news, last + 1))
        ids = (self.index.progress or iter)(list(news))
        self._write_words(None, ((number, news[id]) for number, id in enumerate(ids, last + 1)))

    def _remove(self, commits: list[Commit]) -> None:
        lost = {one.id: one for one in commits}
        every = self._database.read("SELECT number, id FROM commits") if lost else []
        gone = [(number, lost[id]) for number, id in every if id in lost]
        self._write_words("delete", gone)
        self._database.write_many("DELETE FROM commits WHERE number = ?", [g[:1] for g in gone])

    def _write_words(self, command: str | None, commits: Iterable[tuple[int, Commit]]) -> None:
        self._database.write_many(
            "INSERT INTO messages (messages, rowid, subject, body) VALUES (?, ?, ?, ?)",
            (
                (command, number, split_text(one.subject), _folded(one.explanation))
                for number, one in commits
            ),
        )


def _folded(body: str) -> str:
    """SQLite splits ASCII well enough, in a fraction of the time."""
    return body[:_BODY_CHARACTERS] if body.isascii() else split_text(body[:_BODY_CHARACTERS])

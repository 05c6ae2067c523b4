"""The ledger's fragments: hits, a promotion or a retirement, as the ledger's own lines."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gitthreads.errors import FileError, recast
from gitthreads.formats.encoding import decode
from gitthreads.formats.fragments.text import Fragment
from gitthreads.formats.lines import Lines
from gitthreads.git.repository import Repository
from gitthreads.ledger.errors import MalformedLedgerError
from gitthreads.ledger.file import grammar
from gitthreads.ledger.file.entries import LedgerHit, Retired, Rule
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.ledger.file.markers import TEMPLATE
from gitthreads.ledger.file.syntax import BadLine, read_hit, read_retired, read_rule
from gitthreads.store.fragments.folder import fragment_paths
from gitthreads.store.fragments.storage import Files, new_fragment, parse_files, write_fragment

_READERS: dict[str, Callable[[str], LedgerHit | Rule | Retired]] = {
    "hit": read_hit,
    "new rule": read_rule,
    "retired rule": read_retired,
}


class LedgerChange(NamedTuple):
    """`retirements` is how many times this class had been retired when the line was written."""

    fragment: Fragment
    lines: list[LedgerHit | Rule | Retired]
    retirements: int


def write_difference(repository: Repository, path: str, old: bytes | None, new: bytes) -> None:
    """Write what one write adds to the ledger as a fragment. The caller holds the ledger's lock."""
    before, after = (grammar.parse(data, path) for data in (old, new))
    added: dict[str, Sequence[LedgerHit | Rule | Retired]] = {
        "hit": after.hits[len(before.hits) :],
        "new rule": after.rules[len(before.rules) :],
        "retired rule": after.retired[len(before.retired) :],
    }
    [(kind, lines)] = [pair for pair in added.items() if pair[1]]
    values: dict[str, object] = {"ledger": path, "change": kind}
    if kind != "hit" and (seen := _retirements(before.retired, lines[0].class_name)):
        values["retirements"] = str(len(seen))
    earlier = fragment_paths(repository, path, ledger=True)
    write_fragment(repository, new_fragment(values, "\n".join(map(str, lines)), earlier))


def read_change(fragment: Fragment) -> LedgerChange:
    read = _READERS.get(str(fragment.values.get("change")))
    seen = str(fragment.values.get("retirements", "0"))
    if read is None or not (seen.isascii() and seen.isdigit() and len(seen) < 9):
        raise fragment.error(f"`change` must be one of {', '.join(_READERS)}, with its count")
    lines = []
    for number, line in enumerate(fragment.body.split("\n"), len(fragment.values) + 2):
        try:
            lines.append(read(line.strip()))
        except BadLine as cause:
            raise fragment.error(str(cause), number) from None
    return LedgerChange(fragment, lines, int(seen))


def with_fragments(data: bytes | None, files: Files, path: str) -> bytes:
    """The ledger as a fold would write it. A malformed one is left for its reader to report."""
    data = TEMPLATE if data is None else data
    try:
        fragments, errors = parse_files(files)
        if errors:
            raise errors[0]
        changes = list(map(read_change, fragments))
        document = grammar.scan(data, path)
        return data if document.problems else _Replay(document, data, path).of(changes)
    except FileError as error:
        raise recast(error, MalformedLedgerError) from error


class _Replay:
    def __init__(self, document: LedgerDocument, data: bytes, path: str) -> None:
        self._document, self._path = document, path
        self._text = decode(data, path).text
        self._hits = {hit.thread: hit for hit in document.hits}
        self._rules = {rule.class_name: rule for rule in document.rules}
        self._retired = list(document.retired)
        self._second_wordings: list[Rule] = []

    def of(self, changes: list[LedgerChange]) -> bytes:
        marks = []
        for change in changes:
            mark = grammar.FOLDED.format(change.fragment.mark)
            for line in change.lines:
                if isinstance(line, LedgerHit):
                    self._hits.setdefault(line.thread, line)
                elif not self._document.has_folded(change.fragment.mark):
                    marks.append(mark)
                    unseen = _retirements(self._retired, line.class_name)[change.retirements :]
                    self._apply(line, any(one.text == line.text for one in unseen))
        hits, rules = list(self._hits.values()), list(self._rules.values())
        data = self._document.edited(hits=hits, rules=rules, retired=self._retired)
        if not marks:
            return data
        lines = Lines(decode(data, self._path))
        remarks = [line for rule in self._second_wordings for line in ("", _remark(rule))]
        follows_mark = lines.lines[-1].startswith(grammar.FOLDED.partition(" {}")[0])
        gap = [] if follows_mark and not remarks else [""]
        lines.insert(len(lines.lines), [*remarks, *gap, *marks])
        return lines.encode()

    def _apply(self, line: Rule | Retired, is_retired_already: bool) -> None:
        rule = Rule(line.class_name, line.text)
        if isinstance(line, Rule):
            if not is_retired_already and self._rules.setdefault(rule.class_name, rule) != rule:
                self._second_wordings.append(rule)
            return
        if line not in self._retired:
            self._retired.append(line)
        # A branch that retired its own wording has not retired another branch's.
        if rule in self._second_wordings:
            self._second_wordings.remove(rule)
        elif not is_retired_already and _remark(rule) not in self._text:
            self._rules.pop(rule.class_name, None)


def _remark(rule: Rule) -> str:
    return f"{grammar.PROMOTED_TWICE} `{rule.class_name}`. The wording not used was: {rule.text}"


def _retirements(retired: list[Retired], class_name: str) -> list[Retired]:
    return [one for one in retired if one.class_name == class_name]

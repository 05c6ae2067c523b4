"""Two decisions or constraints on one subject, whose writers had not seen each other's."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import combinations

from gitthreads.audit.item import Item
from gitthreads.audit.memory import Memory
from gitthreads.citations.baselines import UNCOMMITTED, find_baselines
from gitthreads.citations.reference import is_folder
from gitthreads.config.folders import uses_meaning
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.knowledge.statement import Span, Statement
from gitthreads.model import short_hash
from gitthreads.recall.meaning.installed import COMMAND_SECONDS, ModelError
from gitthreads.recall.meaning.loading import open_vectors
from gitthreads.recall.ranking.vocabulary import EVERYDAY_WORDS, STOP_WORDS
from gitthreads.secrets import mask
from gitthreads.store.reading import load
from gitthreads.text import first_line, one_line
from gitthreads.times import instant

# A term that more statements than this share is too common to be their subject.
_COMMON = 12
_PLAIN = STOP_WORDS | {*EVERYDAY_WORDS, "always", "everywhere", "must"}
# Such as `shell=True`, `--no-cache`, `retry_limit` or `os.fork()`.
_CODE = r"(?<![\w./-])(?:--\w[\w-]+|[\w.]+=\w+|[\w.]+\(\)|[a-zA-Z]\w*_\w+(?![\w/]|\.\w))"
_MEMO = "alike statements"
_ALIKE = 0.55
_AT_ONCE = 256


def find(memory: Memory) -> Iterator[Item]:
    said = [one for one in memory.live if one.kind in ("decision", "constraint") and not one.store]
    if not (pairs := _on_one_subject(memory, said)):
        return
    places = sorted({at for pair in pairs for at in pair})
    written = cache(partial(_timestamps, memory))
    times, marked = {}, []
    for at in places:  # whoever confirms one has seen what was there by then
        last = memory.last_word_on(said[at])
        times[at] = written(last.path).get(last.entry, "")
        start = first_line(last.markdown or last.text)
        marked.append(last._replace(cited_with=(times[at], start)))
    baselines = zip(places, find_baselines(memory.locator.history, marked), strict=True)
    commits = {at: commit for at, commit in baselines if commit and commit != UNCOMMITTED}
    ancestry = _Ancestry(memory, set(commits.values()))

    def saw(later: int, earlier: int) -> bool:
        # A squash or a rebase puts one after the other, but only once both were written.
        is_after = ancestry.reaches(commits[later], commits[earlier])
        is_too_soon = times[later] and instant(times[later]) < ancestry.times[commits[earlier]]
        return is_after and not is_too_soon

    for (one, other), subject in pairs.items():
        if one not in commits or other not in commits or commits[one] == commits[other]:
            continue
        if not (saw(one, other) or saw(other, one)):
            summary = f"two branches each decided on {one_line(subject, 80)}; do both hold?"
            evidence = [f"they came in {commits[one][:7]} and {commits[other][:7]}"]
            yield Item("conflict", [said[one], said[other]], summary, evidence)


def _on_one_subject(memory: Memory, said: list[Statement]) -> dict[tuple[int, int], str]:
    """The subject of each pair, by their places in the list."""
    every = [set(re.findall(r"[^\W\d_]{3,}", one.words)) - STOP_WORDS for one in said]
    words = [each - _PLAIN for each in every]
    places = {(one.path, one.id): at for at, one in enumerate(said)}
    files: dict[str, list[tuple[Span, int]]] = {}
    having: dict[str, list[int]] = {}
    for cited in memory.citations:
        at = places.get((cited.thread_path, cited.id))
        if at is not None and not is_folder(cited.path):
            files.setdefault(cited.path, []).append((cited.lines or (0, 0), at))
    for at, statement in enumerate(said):
        for term in sorted({*re.findall(_CODE, statement.text), *words[at]}):
            having.setdefault(term, []).append(at)
    found = {}
    for term, own in having.items():
        for one, other in combinations(own, 2) if len(own) <= _COMMON else ():
            if not term.isalpha():
                found[one, other] = term
            # Everyday words can tip it, as in "Use Redis for the job queue" and "Use Postgres…".
            elif any(_is_half_shared(each[one], each[other]) for each in (words, every)):
                found.setdefault((one, other), " ".join(sorted(words[one] & words[other])))
    for path, spans in files.items():
        spans.sort()
        for start, ((_, last), one) in enumerate(spans, 1):
            for (first, _), other in spans[start : start + _COMMON]:
                # A whole file holds many subjects.
                if first <= last if last else words[one] & words[other]:
                    found.setdefault((min(one, other), max(one, other)), path)
    for pair in alike(memory, said, _COMMON):
        found.setdefault(pair, "what reads like one subject")
    return {(a, b): subject for (a, b), subject in found.items() if said[a].words != said[b].words}


def _is_half_shared(these: set[str], those: set[str]) -> bool:
    return len(these & those) >= max(2, len(these | those) / 2)


def _timestamps(memory: Memory, path: str) -> dict[int | None, str]:
    memory.git.check_time()
    document = load(memory.repository, path)
    return {one.number: one.timestamp or "" for one in document.thread.entries} if document else {}


class _Ancestry:
    """Which of some commits come after which, from one walk."""

    def __init__(self, memory: Memory, commits: set[str]) -> None:
        self._bits = {commit: 1 << at for at, commit in enumerate(commits)}
        self._reached: dict[str, int] = {}
        self.times: dict[str, int] = {}
        order = ("--topo-order", "--reverse", "--parents", "--timestamp")
        rows = memory.git.ask("rev-list", *order, "HEAD", "--").text if len(commits) > 1 else ""
        for time, commit, *parents in map(str.split, rows.splitlines()):
            self.times[commit], self._reached[commit] = int(time), self._bits.get(commit, 0)
            for parent in parents:
                self._reached[commit] |= self._reached.get(parent, 0)

    def reaches(self, commit: str, older: str) -> bool:
        return bool(self._reached[commit] & self._bits[older])


def alike(memory: Memory, said: list[Statement], at_most: int) -> list[tuple[int, int]]:
    """Pairs of places in the list. One that is like more than `at_most` others has no subject."""
    if len(said) < 2 or not uses_meaning():
        return []
    names = [short_hash(f"{one.path} {one.id} {one.text}") for one in said]
    if memory.limit:  # a hook has no time for the model, and goes by the last command
        places = {name: at for at, name in enumerate(names)}
        saved = read_memo(memory.repository, _MEMO) or []
        return [(places[a], places[b]) for a, b in saved if a in places and b in places]
    try:
        vectors = open_vectors(memory.index)
        done, each = vectors.of_texts((mask(one.text) for one in said), COMMAND_SECONDS)
    except ModelError as error:
        memory.notices.append(error.as_notice())
        return []
    if left := len(said) - len(done):
        memory.notices.append(f"compared {left:,} statements by words only; run it again for more")
    pairs = []
    for start in range(0, len(done), _AT_ONCE):
        rows = vectors.model.similarity(each[start : start + _AT_ONCE], each) >= _ALIKE
        for at, row in enumerate(rows, start):
            if 1 < len(others := row.nonzero()[0]) <= at_most:
                pairs += [(done[at], done[other]) for other in others if other > at]
    foreign = {at for pair in pairs for at in pair if not vectors.model.reads(said[at].text)}
    pairs = [pair for pair in pairs if foreign.isdisjoint(pair)]
    write_memo(memory.repository, _MEMO, None, [(names[a], names[b]) for a, b in pairs])
    return pairs

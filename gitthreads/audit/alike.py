"""Statements that are on one subject by their meaning, for a user who turned that on."""

from gitthreads.audit.memory import Memory
from gitthreads.config.folders import uses_meaning
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.knowledge.statement import Statement
from gitthreads.model import short_hash
from gitthreads.recall.meaning.installed import COMMAND_SECONDS, ModelError
from gitthreads.recall.meaning.loading import open_vectors
from gitthreads.secrets import mask

_MEMO = "alike statements"
_ALIKE = 0.55
_AT_ONCE = 256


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

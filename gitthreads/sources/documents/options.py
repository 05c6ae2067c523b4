"""The options that a record says were turned down."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from gitthreads.sources.documents.passages import Passage, plain

_CONSIDERED = r"(?:considered |candidate )?options(?: considered)?|considered alternatives"
_TURNED_DOWN = (
    r"(?:rejected|discarded)(?: \w+)?|(?:other )?alternatives?(?: considered| rejected)?"
    r"|other options(?: considered)?|what did(?: not|n['’]t) work|dead ends"
)
_AGAINST = r"(?i)bad\b|cons?\b|rejected\b"
# How alike an option and the choice must be, or the choice may be one that is not listed.
_ALIKE = 0.5


def turned_down(passages: list[Passage], decision: str) -> Iterator[tuple[list[Passage], str]]:
    """For each option, the passages that it is read from and what they say."""
    prose = [one for one in passages if not one.is_code]
    chosen = re.search(r"(?i)chosen (?:option|alternative)s?\W+(.+?)(?:,? because|$)", decision)
    named = list(_options(prose, f"{_CONSIDERED}|{_TURNED_DOWN}" if chosen else _TURNED_DOWN))
    if chosen and named:
        likeness = [_likeness(name, chosen[1]) for _, name, _ in named]
        is_listed = any(one.is_about(_CONSIDERED) for one in prose)
        if is_listed and max(likeness) < _ALIKE:
            return
        best = max(likeness) if is_listed else 1
        named = [
            option
            for option, alike in zip(named, likeness, strict=True)
            if alike < best and not _is_part_of(option[1], chosen[1], best)
        ]
    objections: dict[tuple[str, ...], list[Passage]] = {}
    for one in (one for one in prose if named and re.match(_AGAINST, plain(one.text))):
        for heading in one.under[1:]:
            objections.setdefault(tuple(_words(heading.text)), []).append(one)
    for own, name, said in named:
        if not re.search(r"(?i)[(\[](?:chosen|selected|accepted)|✅|^(?:none|n/a)\W*$", name):
            against = [one for one in objections.get(tuple(_words(name)), ()) if one not in own]
            reasons = [plain(one.text).rstrip(".") for one in against]
            yield [*own, *against], ". ".join(filter(None, [name.rstrip("."), said, *reasons]))


def _options(prose: list[Passage], section: str) -> Iterator[tuple[list[Passage], str, str]]:
    """Each is a subsection, an item, or a field such as `Rejected: X`."""
    inside = [one for one in prose if one.is_about(section)]
    subsections: dict[str, list[Passage]] = {}
    for one in inside:
        at = next((at for at, h in enumerate(one.under) if re.fullmatch(section, h.name)), None)
        if at is not None and one.under[at + 1 :]:
            subsections.setdefault(one.under[at + 1].text, []).append(one)
        elif re.fullmatch(section, one.field):
            yield from [([one], plain(one.value), "")] * bool(one.value)
        elif one.is_item:
            yield [one], plain(one.text), ""
    for name, own in subsections.items():
        yield own, plain(name), " ".join(plain(one.text) for one in own)


def _likeness(option: str, chosen: str) -> float:
    """Above 1 for the very same words. An option may go on with a description."""
    ours, theirs = _words(option), _words(chosen)
    numbers = [re.match(r"(?i)\W*option (\w+)", text) for text in (option, chosen)]
    if ours == theirs or (numbers[0] and numbers[1] and numbers[0][1] == numbers[1][1]):
        return 2
    whole, start = (
        SequenceMatcher(None, one, theirs).ratio() for one in (ours, ours[: len(theirs)])
    )
    return max(whole, start * 0.99, 0.6 * bool(theirs and set(theirs) <= set(ours)))


def _is_part_of(option: str, chosen: str, best: float) -> bool:
    """As when two options are combined."""
    return best < 0.9 and set(_words(option)) <= set(_words(chosen))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub(r"^\W*option \w+", "", plain(text).lower()))

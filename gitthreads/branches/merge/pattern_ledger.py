"""Merging ledgers: hits by review thread, rules by class, and the text around them as prose."""

from gitthreads.branches.merge.text import encode_merged
from gitthreads.branches.merge.three_way import Chooser, merge_order, survivors
from gitthreads.formats.encoding import decode
from gitthreads.formats.lines import Lines
from gitthreads.ledger.file import grammar
from gitthreads.ledger.file.entries import LedgerHit, Rule
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.ledger.file.markers import TEMPLATE
from gitthreads.ledger.file.syntax import LineProblem


def merge_ledger(base: bytes, ours: bytes, theirs: bytes, path: str, chooser: Chooser) -> bytes:
    """Raises MalformedLedgerError if a version, or the result, does not parse."""
    # Two branches that each start a ledger both start from the template.
    files = (base or TEMPLATE, ours, theirs)
    versions = [grammar.parse(data, path) for data in files]
    hits, rules = _merge_hits(versions, chooser), _merge_rules(versions, chooser)
    retired = merge_order(*(list(dict.fromkeys(version.retired)) for version in versions))
    texts = [Lines(decode(version.prose(), path)).lines for version in versions]
    prose = chooser.lines("the text outside the markers", *texts)
    # A side that has exactly this text also keeps the blank lines among its entries.
    whole = next((files[at] for at in (1, 2) if texts[at] == prose), None)
    lines = prose if whole is None else Lines(decode(whole, path)).lines
    sources = [decode(data, path) for data in files]
    template = encode_merged(sources[0] if base else None, sources[1], sources[2], lines)
    merged = grammar.parse(template, path).edited(hits=hits, rules=rules, retired=retired)
    result = grammar.parse(merged, path)
    if (result.hits, result.rules, result.retired) != (hits, rules, retired):
        raise grammar.malformed([LineProblem(1, "the merge does not read back")], path)
    return merged


def _merge_hits(versions: list[LedgerDocument], chooser: Chooser) -> list[LedgerHit]:
    base, ours, theirs = ({hit.thread: hit for hit in version.hits} for version in versions)
    kept = survivors(base, ours, theirs)
    return [
        # One finding that both sides recorded is one hit, however each worded it.
        chooser.value(f"the hit {thread}", base[thread], ours[thread], theirs[thread])
        if thread in base
        else ours.get(thread, hit)
        for thread, hit in (ours | theirs).items()
        if thread in kept
    ]


def _merge_rules(versions: list[LedgerDocument], chooser: Chooser) -> list[Rule]:
    by_class = [{rule.class_name: rule for rule in version.rules} for version in versions]
    base, ours, theirs = by_class
    # One side may have both promoted and retired a rule that the other only promoted.
    for rules, own, other in ((ours, versions[1], versions[2]), (theirs, versions[2], versions[1])):
        for retired in set(other.retired) - {*own.retired, *versions[0].retired}:
            rule = Rule(retired.class_name, retired.text)
            if rules.get(rule.class_name) == rule:
                base.setdefault(rule.class_name, rule)
    names = merge_order(*map(list, by_class), keep={*ours, *theirs})
    merged = (
        chooser.value(f"the rule for {name}", base.get(name), ours.get(name), theirs.get(name))
        for name in names
    )
    return [rule for rule in merged if rule]

"""The commit message for a change to the ledger: what changed, and the hits behind it."""

from gitthreads.ledger.file.entries import LedgerHit
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.text import one_line, plural

_HITS_SHOWN = 50
_BODY_LIMIT = 60_000  # bytes; the message is one argument of a command


def describe_change(old: LedgerDocument, new: LedgerDocument) -> str:
    retired = [entry for entry in new.retired if entry not in old.retired]
    had_rule = {rule.class_name for rule in old.rules} - {entry.class_name for entry in retired}
    promoted = [rule for rule in new.rules if rule.class_name not in had_rule]
    known = {hit.thread for hit in old.hits}
    recorded = [hit for hit in new.hits if hit.thread not in known]

    actions, paragraphs = [], []
    for entry in retired:
        hits = [hit for hit in new.hits if hit.class_name == entry.class_name]
        actions.append(f"retire the rule for {entry.class_name}")
        paragraphs.append(f"Rule for {entry.class_name}: {entry.text}\nRetired: {entry.reason}")
        paragraphs.append(_evidence("The class has", hits))
    for rule in promoted:
        hits = [hit for hit in new.hits if hit.class_name == rule.class_name]
        actions.append(f"promote {rule.class_name} to a rule")
        paragraphs.append(f"Rule for {rule.class_name}: {rule.text}")
        paragraphs.append(_evidence("Earned by", hits))
    if len(actions) > 1:
        counts = (("retire", len(retired)), ("promote", len(promoted)))
        actions = [f"{verb} {plural(count, 'review rule')}" for verb, count in counts if count]
    explained = {rule.class_name for rule in promoted} | {entry.class_name for entry in retired}
    if others := [hit for hit in recorded if hit.class_name not in explained]:
        paragraphs.append(_evidence("Also records" if actions else "Records", others))
    if recorded and not actions:
        actions.append(f"record {plural(len(recorded), 'review finding')}")

    subject = " and ".join(actions).capitalize() or "Update the pattern ledger"
    body = "\n\n".join(paragraphs)
    if len(body.encode()) > _BODY_LIMIT:
        kept = body.encode()[:_BODY_LIMIT].rpartition(b"\n")[0].decode()
        body = f"{kept}\n\nThe rest is in the ledger."
    return f"{subject}\n\n{body}".rstrip()


def _evidence(lead: str, hits: list[LedgerHit]) -> str:
    # No summaries: agents read the log, and GitHub acts on words such as "fixes #1" in it.
    lines = [
        str(hit._replace(site=one_line(hit.site, 200), summary=None)) for hit in hits[-_HITS_SHOWN:]
    ]
    cut = f", the last {_HITS_SHOWN} being" if len(hits) > _HITS_SHOWN else ""
    return "\n".join([f"{lead} {plural(len(hits), 'hit')}{cut}{':' if hits else '.'}", *lines])

"""Cross-references in a thread's text: phase:3, TD-042, SEED-007, KT-001, #118 and [[slug]]."""

import re

# Each begins with a literal, which lets the regex engine skip through text many times faster.
_PATTERNS = (
    ("-", r"-(?<=[DT]-)(?:(?<=\bTD-)|(?<=\bKT-)|(?<=\bSEED-))[0-9]+\b"),
    ("#", r"#(?<![\w&/#]#)[1-9][0-9]{0,8}\b"),
    ("[[", r"\[\[(?![\s\[:])[^\[\]\n]{1,200}(?<!\s)\]\]"),
    (":", r"(?i):(?<=\bphase:) ?[0-9]+(?:\.[0-9]+)*\b"),
)


def find_references(text: str, own_id: str) -> tuple[str, ...]:
    """Each reference once, in the order of first mention."""
    found: list[tuple[int, str]] = []
    for lead, pattern in _PATTERNS:
        if lead not in text:
            continue
        for match in re.finditer(pattern, text):
            start, reference = match.start(), match[0]
            if lead == "-":
                prefix = "SEED" if text.endswith("SEED", 0, start) else text[start - 2 : start]
                reference = prefix + reference
            elif lead == ":":
                reference = "phase" + reference.replace(" ", "")
            found.append((start, reference))
    mentioned = dict.fromkeys(reference for _, reference in sorted(found))
    return tuple(name for name in mentioned if name != own_id)


def reference_key(reference: str) -> str:
    """What two spellings of one reference share: no letter case, brackets or leading zeros."""
    key = reference.strip().casefold().removeprefix("[[").removesuffix("]]").partition("|")[0]
    key = re.sub(r"^(phase:|td-|kt-|seed-|#) ?0*(?=[0-9])", r"\1", key)
    return key.removeprefix("#")

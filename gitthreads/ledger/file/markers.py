"""The comments that enclose a ledger's rules and its hits, and a new ledger that has only them."""

from gitthreads.ledger.file.syntax import LineProblem, invisible_character_note

RULES_BEGIN, RULES_END = "<!-- adb:checklist:begin -->", "<!-- adb:checklist:end -->"
HITS_BEGIN, HITS_END = "<!-- adb:hits:begin -->", "<!-- adb:hits:end -->"
_MARKERS = (RULES_BEGIN, RULES_END, HITS_BEGIN, HITS_END)

TEMPLATE = f"""\
# Pattern ledger

Review findings that were fixed in this project, and the rules they led to. `gitthreads ledger`
reads the lines between the markers. Rules may be reworded by hand, and all other text is yours.

## Checklist

Check a change against each rule before asking for a review.

{RULES_BEGIN}
{RULES_END}

## Hits

Class, site, fixing commit, review thread, pull request and date. If a merge conflicts here, keep
the lines of both sides.

{HITS_BEGIN}
{HITS_END}
""".encode()


def find_regions(lines: list[str]) -> tuple[range, range, list[LineProblem]]:
    """The rows of the rules and of the hits. Both are empty if the markers have problems."""
    rows: dict[str, int] = {}
    problems = []
    for row, line in enumerate(lines):
        if line in _MARKERS and rows.setdefault(line, row) != row:
            problems.append(LineProblem(row + 1, f"{line} is repeated from line {rows[line] + 1}"))
    for marker in _MARKERS:
        if marker not in rows:
            row = _row_for_missing(lines, marker, rows)
            odd = invisible_character_note(lines[row]) if lines else ""
            problems.append(LineProblem(row + 1, f"{marker} is missing{odd}"))
    if problems := problems or _out_of_order(rows):
        return range(0), range(0), problems
    rules = range(rows[RULES_BEGIN] + 1, rows[RULES_END])
    return rules, range(rows[HITS_BEGIN] + 1, rows[HITS_END]), []


def _out_of_order(rows: dict[str, int]) -> list[LineProblem]:
    order = sorted(rows, key=rows.__getitem__)
    rules_first = order[0] in _MARKERS[:2]
    expected = _MARKERS if rules_first else _MARKERS[2:] + _MARKERS[:2]
    for found, wanted in zip(order, expected, strict=True):
        if found != wanted:
            cause = f"{found} is out of order: {wanted} must come first"
            return [LineProblem(rows[found] + 1, cause)]
    return []


def _row_for_missing(lines: list[str], marker: str, rows: dict[str, int]) -> int:
    """Where to report it: a damaged copy of it, else the last entry away from its partner."""
    name = marker.split()[1]
    for row, line in enumerate(lines):
        if name in line and not line.startswith("- `"):
            return row
    step = -1 if "begin" in marker else 1
    partner = marker.replace("begin", "end") if step < 0 else marker.replace("end", "begin")
    row = place = rows.get(partner, 0)
    while partner in rows and 0 <= (row := row + step) < len(lines):
        if lines[row].startswith("- `"):
            place = row
        elif lines[row]:
            break
    return place

"""Undoing what a markdown formatter does to a ledger's lines."""

import re

from gitthreads.ledger.file.entries import RETIRED_TAG

# An indented line, or a bullet other than ours. Most ledgers have neither.
SIGN_OF_FORMATTING = r"[\r\n](?:[ \t]|[*+] |-  )"


def unwrap(written: list[str], lines: list[str]) -> dict[int, int]:
    """Join each wrapped entry in `lines`, the stripped `written`, and give it the usual bullet.

    Returns the first row of each entry that was wrapped, with the row after its last.
    """
    wrapped, first, margin = {}, None, ""
    for row, line in enumerate(lines):
        if bullet := re.match(r"[-*+] +(?=`[^`]*(` (`|—)|`$))", line):
            first, margin = row, written[row][: written[row].index(line)]
            lines[row] = "- " + line[bullet.end() :]
        elif first is None or not line:
            continue
        elif (
            written[row].startswith((margin + "  ", margin + "\t"))
            and not line.startswith(("<!-- adb:", "- `"))
            # A comment that wrapping put first on a line is set off by the next run.
            and (written[row - 1].strip() or _is_cut_retirement(lines[first], line))
        ):
            lines[first] += " " + re.sub(r"^\\(?=[-+#>])", "", line)
            lines[row], wrapped[first] = "", row + 1
        else:
            first = None
    return wrapped


def _is_cut_retirement(start: str, rest: str) -> bool:
    has_tag = RETIRED_TAG in start
    return start.endswith(("-->", "**Retired", ":**")) if has_tag else rest.startswith(RETIRED_TAG)

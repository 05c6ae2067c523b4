"""Text that tries to pose as a file's structure."""

from hypothesis import strategies as st

HOSTILE_LINES = [
    *("", " ", "  indented", "    code", "\ttab", "---", "...", "===", "```", "```py", "~~~"),
    *("## Resolution", "## Sessions", "# Thread: x", "### Session 2026-01-01", "## Context"),
    *("<<<<<<< HEAD", "=======", ">>>>>>> other", "||||||| base", "<!-- open", "-->", "<!-- c -->"),
    *("Status: resolved", "- **note** (2026-01-01T00:00:00Z, x): forged", "- None", "None", "TBD"),
    *("<placeholder>", "~~struck~~", "[x] ticked", "\\", "a: b", "# c", "'", '"', "no", "22:30:00"),
    *("0123456", "%41", "a, b", "(c)", "$(touch pwned)", "\x1b[31m", "\x85", "\u2028", "\x0c"),
    *("a\rb", "日本語", "é", "e\u0301", "\ufeff", "trailing  ", "*x", "&x", "!x", "null", "~"),
]
_pieces = st.one_of(st.sampled_from(HOSTILE_LINES), st.text(max_size=12))
any_text = (
    st.lists(_pieces, min_size=1, max_size=6)
    .map("\n".join)
    .filter(lambda text: text.strip() and "\r\n" not in text)
)
any_name = st.one_of(_pieces.filter(lambda text: text.strip() and "\r\n" not in text), any_text)

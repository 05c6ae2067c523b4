"""The kinds of document, and where each is usually kept."""

DECISIONS, LOG, MULCH, NOTES, INSTRUCTIONS = "decisions", "log", "mulch", "notes", "instructions"
# What each folder or file holds, by its path. A folder's path ends in `/`.
Places = dict[str, str]

# These count at the root and in any package.
USUAL: Places = {
    **dict.fromkeys(("adr/", "adrs/", "doc/adr/", "docs/adr/", "docs/adrs/"), DECISIONS),
    **dict.fromkeys(("docs/decisions/", "docs/architecture/decisions/"), DECISIONS),
    **dict.fromkeys(("DECISIONS.md", "docs/DECISIONS.md", "docs/decisions.md"), LOG),
    **dict.fromkeys((".serena/memories/", "memory-bank/", "docs/solutions/"), NOTES),
    ".mulch/expertise/": MULCH,
    **dict.fromkeys(("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".cursor/rules/"), INSTRUCTIONS),
}
MARKDOWN = (".md", ".mdx", ".mdc", ".markdown")

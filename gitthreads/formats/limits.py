"""Sizes past which a file is refused."""

THREAD_BYTES = 8 << 20
ENTRY_BYTES = 1 << 20
FRONT_MATTER_BYTES = 64 << 10
NESTING = 64
ALIAS_EXPANSION = 100_000
LINE_WIDTH = 80  # prettier breaks up a longer list

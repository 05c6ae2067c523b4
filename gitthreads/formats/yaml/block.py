"""A parsed YAML block, as plain data that can be cached and used without a YAML library."""

# A value, then the offsets of its key, its start and its end.
Member = tuple[object, int, int, int]
# The members by key and, if the block is not valid YAML, what is wrong with it.
Block = tuple[dict[str, Member], str | None]

FREE_TEXT_KEYS = {"title", "what", "why"}

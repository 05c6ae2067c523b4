"""Telling the kind of a file from its name."""

_NOT_THREADS = {
    "readme.md",
    "index.md",
    "template.md",
    "_template.md",
    "thread-template.md",
    "thread_template.md",
}


# Instructions for agents. They are upper case, and a thread called `agents` is a thread.
_FOR_AGENTS = ("CLAUDE", "AGENTS", "AGENT", "GEMINI", "QWEN", "SKILL", "copilot-instructions")
_INSTRUCTIONS = {f"{name}{kind}.md" for name in _FOR_AGENTS for kind in ("", ".local", ".override")}


def is_thread_name(name: str, kt: bool) -> bool:
    lower = name.lower()
    if kt:
        return lower[:3] == "kt-" and lower[-5:] == ".json"
    # Not every `…-template.md`: a thread may well be about one.
    return (
        lower[-3:] == ".md"
        and name[0] != "."
        and lower not in _NOT_THREADS
        and name not in _INSTRUCTIONS
        and not ("template" in lower and name.endswith((".template.md", "TEMPLATE.md")))
    )


def is_same_kind(path: str, target: str) -> bool:
    """Whether the file that a link leads to could itself stand where the link does."""
    (*above, name), (*folders, other) = path.split("/"), target.split("/")
    if name == other and "threads" not in above:
        return True
    # Hidden folders hold other programs' settings and instructions.
    if {part for part in folders if part[0] == "."} - {*above, ".planning", ".aether"}:
        return False
    if name.lower()[-3:] == other.lower()[-3:] == ".md":
        return is_thread_name(name, kt=False) == is_thread_name(other, kt=False)
    return name == other or (is_thread_name(name, kt=True) and is_thread_name(other, kt=True))

"""The two lists of commands: the first screen, and all of them for `--help`."""

from gitthreads.cli.registry import COMMANDS, SECTIONS

_USAGE = "usage: gitthreads [-C PATH] COMMAND [ARGUMENTS]"
# The first screen must fit a terminal of 24 lines, with the prompt that follows it.
_EVERYDAY = {
    "Set up": ["init", "install"],
    "Write it down": ["open", "append", "close", "commit"],
    "Get it back": ["list", "resume", "recall", "why", "browse"],
}


def first_screen() -> str:
    return "\n".join(
        [
            "Keeps decisions, findings and next steps in git, and brings them back.",
            _USAGE,
            *_rows(_EVERYDAY),
            "",
            'Start with `gitthreads open "What you are working on"`.',
            "`gitthreads --help` lists every command; `COMMAND --help` gives an example.",
        ]
    )


def all_commands() -> str:
    sections = {section: list(commands) for section, commands in SECTIONS.items()}
    footer = "`gitthreads COMMAND --help` gives a command's flags and an example."
    return "\n".join([_USAGE, *_rows(sections), "", footer])


def _rows(sections: dict[str, list[str]]) -> list[str]:
    width = 2 + max(len(name) for names in sections.values() for name in names)
    rows = []
    for section, names in sections.items():
        rows += ["", f"{section}:"]
        rows += [f"  {name:<{width}}{COMMANDS[name][2]}" for name in names]
    return rows

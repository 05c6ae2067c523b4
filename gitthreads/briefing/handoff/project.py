"""What the handoff can learn about the project from its own files."""

import os
import re

from gitthreads.briefing.excerpts import gist
from gitthreads.errors import FileError
from gitthreads.formats.encoding import decode
from gitthreads.formats.limits import THREAD_BYTES
from gitthreads.formats.markdown.header import labelled_values
from gitthreads.formats.markdown.prose import is_placeholder
from gitthreads.git.repository import Repository, confined
from gitthreads.system.files import read_file
from gitthreads.text import one_line

_READMES = ("README.md", "readme.md", "Readme.md", "README.rst", "README.txt", "README")
_WORKSTREAM = ".planning/active-workstream"
# Pages that are known by name: where they may be, and for each kind its usual names.
_PAGE_FOLDERS = ("", "docs", "doc", "guides", ".planning", ".planning/codebase", ".github")
_PAGE_ENDINGS = ("", ".md", ".rst", ".txt", ".adoc", ".org", ".mdx")
_PAGES = (
    ("architecture", "design"),
    ("testing", "tests"),
    ("changelog", "changes", "history", "news"),
)
_BACKLOGS = (("todo", "todos"), ("backlog",))
_PAST = r"(?i)\b(?:archive[ds]?|histor|previous|superseded|(?:completed|shipped|past) milestone)"
_GUIDES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "CONTRIBUTING.md", "LEARNINGS.md")
_GOAL_LABELS = ("goal", "current goal", "current focus", "focus", "milestone", "current milestone")
_POSITION_LABELS = ("milestone name", "phase", "current phase", "plan", "status", "stopped at")


class ProjectFacts:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        name = "".join(self._first((_WORKSTREAM,))[1][:1]).strip()
        folder = f".planning/workstreams/{name}"
        follows = re.fullmatch(r"\w[\w.-]*", name) and os.path.isdir(repository.path(folder))
        self._workstream = [f"Workstream: {name}"] if follows else []
        planning = folder if follows else ".planning"
        self._states = (f"{planning}/STATE.md",)
        self._roadmaps = (
            f"{planning}/ROADMAP.md",
            "ROADMAP.md",
            "docs/ROADMAP.md",
            "docs/roadmap.md",
        )

    def identity(self) -> list[str]:
        _, lines = self._first(_READMES)
        title = next((line.lstrip("# ") for line in lines if line.startswith("# ")), "")
        name = gist(re.sub(r"\[?!\[.*|<[^<>]*>", "", title[:300]), 80)
        folder = os.path.basename(self._repository.root)
        about = _first_paragraph(lines) or "unknown"
        return [f"{name or one_line(folder)}: {about}"]

    def goal(self) -> list[str]:
        sources = ((self._states, _state), (self._roadmaps, _roadmap), (_READMES, _goal_section))
        for names, read in sources:
            path, lines = self._first(names)
            if found := read(_without_archives(lines)):
                return [*(f"- {line}" for line in (*found, *self._workstream)), f"(from {path})"]
        return self._workstream or ["unknown"]

    def guides(self) -> list[str]:
        groups = (_READMES, self._states, self._roadmaps, *((name,) for name in _GUIDES))
        return [*filter(None, map(self._first_path, groups)), *self._pages(_PAGES)]

    def backlogs(self) -> list[str]:
        return self._pages(_BACKLOGS)

    def _pages(self, kinds: tuple[tuple[str, ...], ...]) -> list[str]:
        """The first page or folder of each kind. At the root, `tests/` or `design/` is code."""
        found: dict[str, str] = {}
        for folder in _PAGE_FOLDERS:
            try:
                entries = sorted(os.scandir(self._repository.path(folder)), key=lambda e: e.name)
            except OSError:
                continue
            for entry in entries:
                stem, ending = os.path.splitext(entry.name.lower())
                is_folder = os.path.isdir(entry.path)
                if ending in _PAGE_ENDINGS and (folder or not is_folder or stem == "backlog"):
                    found.setdefault(stem, os.path.join(folder, entry.name) + "/" * is_folder)
        named = ([found[name] for name in names if name in found] for names in kinds)
        return [pages[0] for pages in named if pages]

    def _first_path(self, names: tuple[str, ...]) -> str | None:
        return next((name for name in names if os.path.isfile(self._repository.path(name))), None)

    def _first(self, names: tuple[str, ...]) -> tuple[str | None, list[str]]:
        if path := self._first_path(names):
            try:
                data = read_file(confined(self._repository, path), THREAD_BYTES, path)
                return path, decode(data or b"", path).text.splitlines()[:2000]
            except FileError:
                pass  # what cannot be read is reported as unknown
        return None, []


def _without_archives(lines: list[str]) -> list[str]:
    """Without what is under a heading such as "Archive", or folded away as GSD folds the past."""
    kept: list[str] = []
    skipping = folded = 0  # the level of the heading, and the depth of <details>
    for line in lines:
        level = len(line) - len(line.lstrip("#")) if re.match("#+ ", line) else 0
        if level and (not skipping or level <= skipping):
            is_title = level == 1 and not any(text.startswith("#") for text in kept)
            skipping = level if re.search(_PAST, line[:40]) and not is_title else 0
        folded += line.count("<details>")
        kept += [] if skipping or folded > 0 else [line]
        folded -= line.count("</details>")
    return kept


def _first_paragraph(lines: list[str]) -> str:
    for paragraph in re.split(r"\n\s*\n", "\n".join(line for line in lines if line[:1] != "#")):
        text = paragraph.strip().lstrip("> ")
        decoration = text.startswith(("<", "[!", "![", "---", "```", "|", ".. ")) or "\n===" in text
        if text and not decoration:
            return gist(text, 300)
    return ""


def _state(lines: list[str]) -> list[str]:
    values: dict[str, str] = {}
    for at, line in enumerate(lines):
        for label, place in labelled_values(at, line):
            if label in (*_GOAL_LABELS, *_POSITION_LABELS) and not is_placeholder(place.value):
                values.setdefault(label, gist(place.value.strip("\"'"), 160))
    ordered = [label for label in (*_GOAL_LABELS, *_POSITION_LABELS) if label in values]
    found = [f"{label.capitalize()}: {values[label]}" for label in ordered[:5]]
    return found or _goal_section(lines) or [text for text in [_first_paragraph(lines)] if text]


def _roadmap(lines: list[str]) -> list[str]:
    unfinished = (re.match(r"\s*[-*] (?:\[ \]|🚧) *(.+)", line) for line in lines)
    first = next((gist(found[1], 200) for found in unfinished if found), None)
    return [f"First unfinished item: {first}"] if first else _state(lines)


def _goal_section(lines: list[str]) -> list[str]:
    for at, line in enumerate(lines):
        if re.match(r"(?i)#+ .{0,20}\b(goals?|milestones?|roadmap|status|current)\b", line):
            body = lines[at + 1 :]
            end = next((n for n, text in enumerate(body) if text.startswith("#")), len(body))
            if text := _first_paragraph(body[:end]):
                return [f"{gist(line, 60)}: {text}"]
    return []

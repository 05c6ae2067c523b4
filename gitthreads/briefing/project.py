"""What the handoff can learn about the project from its own files and from git."""

import os
import re

from gitthreads.briefing.digest import gist
from gitthreads.errors import FileError, GitthreadsError
from gitthreads.formats.encoding import decode
from gitthreads.formats.limits import THREAD_BYTES
from gitthreads.formats.markdown.labels import labelled_values
from gitthreads.formats.markdown.prose import is_placeholder
from gitthreads.git.process import ask
from gitthreads.git.refs import current_branch, operation_in_progress
from gitthreads.git.repository import Repository, confined
from gitthreads.git.status import changed_paths
from gitthreads.system.files import read_file
from gitthreads.text import one_line, plural

_READMES = ("README.md", "readme.md", "Readme.md", "README.rst", "README.txt", "README")
_STATES = (".planning/STATE.md",)
_ROADMAPS = (".planning/ROADMAP.md", "ROADMAP.md")
_GUIDES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "CONTRIBUTING.md", "LEARNINGS.md")
_GOAL_LABELS = ("goal", "current goal", "current focus", "focus", "milestone", "current milestone")
_POSITION_LABELS = ("milestone name", "phase", "current phase", "plan", "status", "stopped at")


class ProjectFacts:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def identity(self) -> list[str]:
        _, lines = self._first(_READMES)
        title = next((line.lstrip("# ") for line in lines if line.startswith("# ")), "")
        name = gist(re.sub(r"\[?!\[.*|<[^<>]*>", "", title[:300]), 80)
        folder = os.path.basename(self._repository.root)
        about = _first_paragraph(lines) or "unknown"
        return [f"{name or one_line(folder)}: {about}"]

    def goal(self) -> list[str]:
        for names, read in ((_STATES, _state), (_ROADMAPS, _roadmap), (_READMES, _goal_section)):
            path, lines = self._first(names)
            if found := read(lines):
                return [*(f"- {line}" for line in found), f"(from {path})"]
        return ["unknown"]

    def guides(self) -> list[str]:
        present = (self._first_path(names) for names in (_READMES, _STATES, _ROADMAPS))
        return [path for path in (*present, *(self._first_path((g,)) for g in _GUIDES)) if path]

    def git_state(self, leave_out: str | None) -> list[str]:
        try:
            return self._git_state(leave_out)
        except GitthreadsError as error:
            return [f"unknown: {one_line(str(error), 160)}"]

    def _git_state(self, leave_out: str | None) -> list[str]:
        repository = self._repository
        dirty = [path for path in changed_paths(repository) if path != leave_out]
        named = ", ".join(one_line(path, 80) for path in dirty[:5]) + (", …" if dirty[5:] else "")
        operation = operation_in_progress(repository)
        branch = one_line(current_branch(repository) or "none (detached HEAD)", 100)
        tag = ask(repository, "describe", "--tags", "--abbrev=0")
        log = ask(repository, "log", "-3", "--no-show-signature", "--format=%h %s")
        commits = [one_line(line, 72) for line in log.text.split("\n")] if log.ok else ["none"]
        return [
            f"- Branch: {branch}" + (f", with a {operation} in progress" if operation else ""),
            f"- Uncommitted: {plural(len(dirty), 'file')}" + (f" ({named})" if dirty else ""),
            f"- Last tag: {one_line(tag.text, 60) if tag.ok else 'none'}",
            f"- Last commits: {'; '.join(commits)}",
            "- Tests: unknown (none were run for this handoff)",
        ]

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

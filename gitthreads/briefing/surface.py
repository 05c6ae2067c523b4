"""What a session should know as it starts. No predicate is run."""

from gitthreads import times
from gitthreads.briefing.digest import overdue_first, wait_state
from gitthreads.errors import GitthreadsError
from gitthreads.git.process import Process
from gitthreads.git.status import read_changes, start_status
from gitthreads.ledger.prompt import due_classes
from gitthreads.model import Summary
from gitthreads.store import paths
from gitthreads.store.elsewhere.worktrees import only_in_other_worktrees
from gitthreads.store.sparse import hidden_notice
from gitthreads.store.store import ThreadStore
from gitthreads.text import one_line, plural, shell_word

_THREADS = 10
_WAITS = 5
# In characters. This text enters every session, so with long names it lists fewer threads.
_BUDGET = 1300


class Surface:
    """`str()` is the text. It is empty, and the object false, when nothing needs saying."""

    def __init__(self, store: ThreadStore) -> None:
        self._repository = store.repository
        quiet = ThreadStore(store.repository, lambda _: None)
        quiet.progress = store.progress
        try:  # start `git status` first, so that it runs while the threads are listed
            status = start_status(store.repository, *paths.FOLDERS, ignored=True)
        except GitthreadsError:
            status = None
        self.threads = quiet.list()
        self.problems = self.threads.problems
        self._notes = self._gather_notes(status)

    def __bool__(self) -> bool:
        return bool(self.threads or self._notes)

    def __str__(self) -> str:
        waits = overdue_first([thread for thread in self.threads if thread.wait])
        for threads_named, waits_named, why_length in (
            (_THREADS, _WAITS, 100),
            (_THREADS, _WAITS, 50),
            (7, _WAITS, 50),
            (5, 3, 50),
            (3, 2, 40),
            (1, 1, 40),
        ):
            lines = [
                *self._active_line(threads_named),
                *_wait_lines(waits, waits_named, why_length),
                *self._notes,
            ]
            if len(text := "\n".join(lines)) <= _BUDGET:
                break
        return text

    def to_json(self) -> dict[str, object]:
        return {
            "text": str(self),
            "threads": [thread.to_json() for thread in self.threads],
            "problems": [problem.to_json() for problem in self.problems],
        }

    def _active_line(self, count: int) -> list[str]:
        if not self.threads:
            return []
        names = [f"{one_line(t.id, 80)} ({t.status}, {_age(t)})" for t in self.threads[:count]]
        listed = _and_the_rest(names, len(self.threads))
        return [f"Active threads: {listed}. Resume one with `gitthreads resume <name>`."]

    def _gather_notes(self, status: Process | None) -> list[str]:
        notes = []
        if problems := self.problems:
            files = _and_the_rest([one_line(str(p), 150) for p in problems[:2]], len(problems))
            notes.append(f"Unreadable: {files}. Run `gitthreads doctor`.")
        if hidden := hidden_notice(self._repository):
            notes.append(f"Not shown: {hidden}.")
        try:
            changed = read_changes(status) if status else None
            notes += _uncommitted(changed) if self.threads else []
            notes += self._elsewhere()
        except GitthreadsError as error:
            notes.append(f"Could not ask git: {one_line(str(error), 120)}")
        due, problem = due_classes(self._repository)
        if due:
            classes = _and_the_rest([f"{name} ({hits} hits)" for name, hits in due[:3]], len(due))
            notes.append(f"Due a rule: {classes}. See `gitthreads ledger due`.")
        if problem:
            notes.append(f"Unreadable ledger: {one_line(problem, 150)}")
        return notes

    def _elsewhere(self) -> list[str]:
        found = only_in_other_worktrees(self._repository)
        if not found:
            return []
        names = _and_the_rest([one_line(name, 60) for name, _ in found[:2]], len(found))
        return [f"Only in other worktrees: {names}. See `gitthreads list --everywhere`."]


def _uncommitted(changed: dict[str, str] | None) -> list[str]:
    if changed is None:
        return ["Could not run git, so uncommitted threads are not counted."]
    states = [state for path, state in changed.items() if paths.is_thread_path(path)]
    if ignored := states.count("!!"):
        return [f"Uncommitted: git ignores {plural(ignored, 'thread')}. Run `gitthreads init`."]
    if not states:
        return []
    return [f"Uncommitted changes in {plural(len(states), 'thread')}. Run `gitthreads commit`."]


def _wait_lines(waits: list[Summary], count: int, why_length: int) -> list[str]:
    lines = []
    for thread in waits[:count]:
        why = one_line((thread.wait and thread.wait.why) or thread.title, why_length)
        name = one_line(shell_word(thread.id), 80)
        lines.append(f"Waiting: {name}: {why} ({one_line(wait_state(thread), 100)})")
    if len(waits) > count:
        lines.append(f"And {plural(len(waits) - count, 'more wait')}: `gitthreads check`.")
    return lines


def _and_the_rest(names: list[str], total: int) -> str:
    return ", ".join(names) + (f", and {total - len(names)} more" if total > len(names) else "")


def _age(thread: Summary) -> str:
    day = thread.last_active_on
    return f"{times.days_since(day)}d" if day else "undated"

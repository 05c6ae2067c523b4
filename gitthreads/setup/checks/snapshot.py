"""The state of the repository, read once for all the checks."""

from collections.abc import Callable

from gitthreads.agents.adapters import WITH_HOOKS
from gitthreads.agents.install.survey import Survey
from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.model import Status, Thread
from gitthreads.sources import registry
from gitthreads.store.fragments.folder import is_fragment_path
from gitthreads.store.ledger_location import has_ledger, ledger_path
from gitthreads.store.reading import load
from gitthreads.store.scan import Scan
from gitthreads.system.lock import WriteLock
from gitthreads.threads.store import ThreadStore


class Snapshot:
    """Threads come from their files, not the cache: the files are what is checked."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.store = ThreadStore(repository, lambda _: None)
        self.surveys = [Survey(agent, repository) for agent in WITH_HOOKS]
        self.ledger = ledger_path(repository)
        self.has_ledger = has_ledger(repository, self.ledger)
        self.found = self.store.index(*registry.FOUND)
        scan = Scan(repository)
        self.files = sorted(scan.stamps)
        self.errors = [error for error in scan.errors if not is_fragment_path(error.path or "")]
        self.fragment_errors = [error for error in scan.errors if error not in self.errors]
        self.threads: list[Thread] = []
        self.doubts: list[FileError] = []
        self.flattened: list[str] = []
        self.declared_ids: dict[str, object] = {}
        self.status_conflicts: dict[str, tuple[int, Status, Status]] = {}
        for path in self.files:
            try:
                document = load(repository, path)
            except FileError as error:
                self.errors.append(error)
                continue
            if document is None:
                continue
            self.threads.append(document.thread)
            self.fragment_errors += document.skipped
            document = document.unfolded or document
            self.doubts += filter(None, [document.source.doubt])
            if document.restored():
                self.flattened.append(path)
            if document.states_id:
                self.declared_ids[path] = document.values["id"]
            if overruled := document.overruled_status():
                line, typed = overruled
                self.status_conflicts[path] = (line, document.summary.status, typed)

    @property
    def in_use(self) -> bool:
        return bool(self.files) or self.has_ledger

    def locked(self, change: Callable[..., object], *arguments: object) -> Callable[[], None]:
        """A fix that calls `change(repository, *arguments)` under the writers' lock."""

        def fix() -> None:
            with WriteLock(self.repository.root):
                change(self.repository, *arguments)

        return fix

"""The state of the repository, read once for all the checks."""

import os

from gitthreads.agents.install.scopes import AGENTS
from gitthreads.agents.install.survey import Survey
from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.ledger.file.location import ledger_path
from gitthreads.model import Status, Thread
from gitthreads.store.reading import load
from gitthreads.store.scan import Scan
from gitthreads.store.store import ThreadStore


class Snapshot:
    """Threads come from their files, not the cache: the files are what is checked."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.store = ThreadStore(repository, lambda _: None)
        self.surveys = [Survey(agent, repository) for agent in AGENTS.values()]
        self.ledger = ledger_path(repository)
        self.has_ledger = os.path.lexists(repository.path(self.ledger))
        scan = Scan(repository)
        self.files = sorted(scan.stamps)
        self.errors = scan.errors
        self.threads: list[Thread] = []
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

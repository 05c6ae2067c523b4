"""The decisions whose code a branch changes."""

from dataclasses import dataclass

from gitthreads.citations.citation import CHANGED, CURRENT, GONE, Citation
from gitthreads.citations.fingerprint import Code
from gitthreads.citations.locator import Locator
from gitthreads.citations.lookup import CitedNames, scoped
from gitthreads.citations.reference import ROOT, is_folder
from gitthreads.citations.states import (
    by_importance,
    code_at,
    located,
    with_states,
)
from gitthreads.citations.work_tree import is_code_in
from gitthreads.errors import FileError
from gitthreads.git.changes import IN_WORK_TREE, changed_blobs
from gitthreads.git.objects import read_objects
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.index.index import Index
from gitthreads.knowledge.statement import BINDING
from gitthreads.sources import registry, threads
from gitthreads.store.dates import Dates


@dataclass(frozen=True)
class CodeChange:
    """`path` and `line` say where the branch changes the code that `citation` is about."""

    citation: Citation
    path: str
    line: int | None

    @property
    def nearby(self) -> bool:
        """The note applies to a file that the branch edits, and cites none of its lines."""
        return not self.citation.reference.lines and self.citation.state != GONE

    def to_json(self) -> dict[str, object]:
        place = {"changed_path": self.path, "changed_line": self.line, "nearby": self.nearby}
        return {**self.citation.to_json(), **place}


def changed_code(repository: Repository, base: str | None) -> list[CodeChange]:
    """Code that had changed before the branch counts only if the branch changes it again."""
    if base is None:
        return []
    changes = changed_blobs(repository, base, IN_WORK_TREE, [])
    touched = sorted(path for path in changes if is_code_in(ROOT, path))
    if not touched:
        return []
    index = Index(repository, threads, registry.documents)
    names, locator = CitedNames(index), Locator(TimedGit(repository))
    names.refresh(locator.find, everything=True)
    statements = Dates(repository).fill_in(index.statements(names.threads_about(touched)))
    candidates = [
        citation
        for citation in located(locator, statements)
        if _concerns_a_reviewer(citation) and (is_folder(citation.path) or citation.path in changes)
    ]
    # A partial clone fetches these now. The rest of history is only read if it is here.
    cited = {one.path for one in candidates if not is_folder(one.path) and one.path in changes}
    names_in_git = (blob for path in cited for blob in changes[path] if blob)
    blobs = read_objects(repository, (blob for blob in names_in_git if blob != IN_WORK_TREE))
    judged = with_states(locator, candidates)
    suspects = [one for one in judged if one.state != CURRENT or not one.reference.lines]
    versions = {
        path: [Code(blobs[blob]) if blob in blobs else None for blob in changes[path]]
        for path in {one.path for one in suspects} & cited
    }
    renamed = {one: base for one in suspects if one.path in cited and not versions[one.path][0]}
    former = (f"{base}:{name}" for one in renamed for name in _former_names(locator, one))
    read_objects(repository, (name for name in former if "\n" not in name))
    before = code_at(locator, renamed)
    found = []
    for citation in by_importance(suspects, touched):
        if citation.state == GONE and not citation.outdated:
            continue
        if not is_folder(citation.path):
            old, new = versions.get(citation.path, (None, None))
            found.append(_in_file(locator, citation, old or before.get(citation), new))
        elif path := next((path for path in touched if is_code_in(citation.path, path)), None):
            found.append(CodeChange(citation, path, None))
    told = {change.citation.origin for change in found if change}
    for citation in scoped(index, {path: [path] for path in touched}):
        if citation.origin and citation.origin not in told:
            told.add(citation.origin)
            found.append(CodeChange(citation, citation.path, None))
    return list(filter(None, found))


def _concerns_a_reviewer(citation: Citation) -> bool:
    """Typed text has no type to mark a decision by, so there it is enough to name lines."""
    is_typed = not (citation.statement.entry or citation.origin)
    return citation.statement.rank <= BINDING or (is_typed and citation.reference.lines is not None)


def _former_names(locator: Locator, citation: Citation) -> list[str]:
    return [citation.reference.name, *locator.former_paths(citation.path)]


def _in_file(
    locator: Locator, citation: Citation, old: Code | None, new: Code | None
) -> CodeChange | None:
    """`new` is given for a file outside the sparse checkout."""
    path, lines = citation.path, citation.lines
    if citation.state == GONE:
        return CodeChange(citation, path, None)
    cited, fingerprint = citation.reference.lines, citation.reference.fingerprint
    if not cited:
        return CodeChange(citation, path, None) if old else None
    if old is None:  # the branch added the file, cited it, and then changed it
        return CodeChange(citation, path, lines[0] if lines else 1) if citation.outdated else None
    try:
        new = new or locator.work_tree.code(path)
    except FileError:
        return None
    if was := old.find(fingerprint or old.fingerprint(cited), cited):
        own = old.with_nesting(path, was)
        now = new.find(own, was)
        is_lost = citation.state == CHANGED and not new.holds(fingerprint)
        is_changed = is_lost or not now or not new.is_nested_as(own, path, now)
        lines = old.trace(was, new) or lines
    else:
        is_changed = lines is not None and not old.holds(new.fingerprint(lines))
    return CodeChange(citation, path, old.first_difference(new, lines)) if is_changed else None

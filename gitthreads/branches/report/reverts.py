"""Reverts that came too late: once a fragment is folded, git cannot take it back."""

import re
from collections.abc import Iterator
from contextlib import suppress

from gitthreads.errors import GitthreadsError
from gitthreads.formats.fragments.change import Change
from gitthreads.formats.fragments.replay import Held
from gitthreads.formats.fragments.text import Fragment
from gitthreads.git.changes import changed_blobs
from gitthreads.git.objects import read_objects
from gitthreads.git.process import ask
from gitthreads.git.refs import resolve_commit
from gitthreads.git.repository import Repository
from gitthreads.knowledge.standing import statements_of
from gitthreads.ledger.file import grammar
from gitthreads.ledger.file.fragments import read_change
from gitthreads.ledger.file.storage import read_ledger
from gitthreads.store import paths
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.storage import files_among, parse_files
from gitthreads.store.ledger_location import ledger_path
from gitthreads.store.reading import load
from gitthreads.text import shell_word

_REVERTS = "This reverts commit "
_NEWEST = 50


def unreverted(repository: Repository, *revisions: str) -> Iterator[tuple[str, str, str]]:
    """(path, cause, next step) for what stands though a commit in the range reverted its commit."""
    if not (revisions and folder.is_on(repository)):
        return
    options = ("--no-show-signature", "-z", "--format=%H %B", f"-{_NEWEST}", f"--grep={_REVERTS}")
    reverted: list[str] = []
    for record in ask(repository, "log", *options, *revisions, "--").checked().fields:
        if not record.startswith(tuple(reverted)):  # a revert that was itself reverted
            reverted += re.findall(rf"{_REVERTS}([0-9a-f]{{7,64}})", record)
    for commit in dict.fromkeys(reverted):
        for fragment in _added_by(repository, commit):
            with suppress(GitthreadsError):  # other checks name what cannot be read
                for what, step in _still_standing(repository, fragment):
                    cause = (
                        f"{what} still stands, though {commit[:7]}, which added it, was reverted"
                    )
                    yield fragment.target, cause, step


def _added_by(repository: Repository, commit: str) -> list[Fragment]:
    if not (parent := resolve_commit(repository, f"{commit}^")):
        return []
    changed = changed_blobs(repository, parent, commit, [folder.FOLDER])
    blobs = {path: new for path, (old, new) in changed.items() if new and not old}
    return parse_files(files_among(blobs, read_objects(repository, blobs.values())))[0]


def _still_standing(repository: Repository, fragment: Fragment) -> Iterator[tuple[str, str]]:
    path = fragment.target
    if path == ledger_path(repository):
        lines = read_change(fragment).lines
        for rule in grammar.scan(read_ledger(repository, path), path).rules:
            if rule in lines:
                step = f"run `gitthreads ledger retire --class {rule.class_name} --reason reverted`"
                yield f"the rule for {rule.class_name}", step
    elif paths.is_thread_path(path) and (document := load(repository, path)):
        number = Held(document).number_of(Change(fragment))
        statements = statements_of(document.thread)
        confirmed = " ".join(one.attributes.get("confirms", "") for one in statements)
        for one in statements:
            is_open = one.stands and one.kind != "note" and one.id not in confirmed
            if number and one.entry == number and is_open and not one.is_repeat:
                name = shell_word(document.summary.id)
                undo = f"reopen {name}" if one.kind == "resolution" else f"retire {name} {number}"
                yield f"entry {number} ({one.kind})", f"run `gitthreads {undo} --reason reverted`"
